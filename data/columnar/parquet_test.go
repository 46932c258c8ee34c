package columnar

import (
	"bytes"
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow/go/v17/parquet/file"
)

func TestAColumnLongerThanItsFileIsRefused(t *testing.T) {
	whole, err := file.OpenParquetFile("../testdata/writers/pyarrow-none.parquet", false)
	if err != nil {
		t.Fatal(err)
	}
	defer whole.Close()
	whole.MetaData().RowGroups[0].Columns[0].MetaData.TotalCompressedSize = 1 << 41
	content := bytes.NewBufferString("PAR1")
	footer, err := whole.MetaData().WriteTo(content, nil)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "a.parquet")
	if err := os.WriteFile(path, append(binary.LittleEndian.AppendUint32(content.Bytes(), uint32(footer)), "PAR1"...), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "longer than the file") {
		t.Errorf("got %v", err)
	}
}
