package columnar

import (
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/pierrec/lz4/v4"
)

// lz4Raw is Parquet's LZ4_RAW codec, which Arrow v17 lacks. It only decodes.
type lz4Raw struct{ compress.Codec }

func init() { compress.RegisterCodec(compress.Compression(7), lz4Raw{}) }

func (lz4Raw) Decode(dst, src []byte) []byte {
	n, err := lz4.UncompressBlock(src, dst)
	if err != nil {
		panic(err) // as Arrow's codecs do
	}
	return dst[:n]
}
