package data

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"idio/data/norms"
)

// A cached norm is a series of arrays as they lie in memory, each after its length and
// padded to eight bytes, so that reading it back is one read and no decoding.

// normHeader is the first array, as JSON.
type normHeader struct {
	Norm    norms.Norm
	Ratings [2]struct {
		Models    []string
		Tallies   []Tally
		WordsSeen int
	}
}

func writeNorm(path string, n *Norm) (sum uint32, err error) {
	f, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	hash := crc32.New(castagnoli)
	put := func(arrays ...[]byte) {
		for _, array := range arrays {
			for _, piece := range [][]byte{binary.LittleEndian.AppendUint64(nil, uint64(len(array))), array, make([]byte, -len(array)&7)} {
				_, failure := io.MultiWriter(f, hash).Write(piece)
				err = errors.Join(err, failure)
			}
		}
	}
	header := normHeader{Norm: n.Norm}
	for c, r := range n.Ratings {
		header.Ratings[c].Models, header.Ratings[c].Tallies, header.Ratings[c].WordsSeen = r.Models, r.Tallies, r.WordsSeen
	}
	text, _ := json.Marshal(header) // plain data always marshal
	put(text)
	for _, r := range n.Ratings {
		lengths := make([]uint32, len(r.Words))
		for i, word := range r.Words {
			lengths[i] = uint32(len(word))
		}
		put([]byte(strings.Join(r.Words, "")), arrow.GetBytes(lengths), arrow.GetBytes(r.Start), arrow.GetBytes(r.Model),
			arrow.GetBytes(r.First), arrow.GetBytes(r.Reps), arrow.GetBytes(r.Whole), arrow.GetBytes(r.Exact))
	}
	return hash.Sum32(), errors.Join(err, f.Close())
}

func readNorm(path string, sum uint32) (*Norm, error) {
	rest, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if crc32.Checksum(rest, castagnoli) != sum {
		return nil, errors.New("damaged")
	}
	next := func() []byte {
		n := int(binary.LittleEndian.Uint64(rest))
		array := rest[8 : 8+n : 8+n]
		rest = rest[8+n+(-n&7):]
		return array
	}
	var header normHeader
	if err := json.Unmarshal(next(), &header); err != nil {
		return nil, err
	}
	n := &Norm{Norm: header.Norm}
	for c, h := range header.Ratings {
		r := &Ratings{Models: h.Models, Tallies: h.Tallies, WordsSeen: h.WordsSeen}
		words, lengths := string(next()), arrayOf[uint32](next())
		r.Words = make([]string, len(lengths))
		for i, length := range lengths {
			r.Words[i], words = words[:length], words[length:]
		}
		r.NumModels, r.Start, r.Model, r.First = len(h.Models), arrayOf[uint32](next()), arrayOf[uint16](next()), arrayOf[uint32](next())
		r.Reps, r.Whole, r.Exact = arrayOf[uint16](next()), arrayOf[int8](next()), arrayOf[float64](next())
		n.Ratings[c] = r
	}
	return n, nil
}

func arrayOf[T int8 | uint16 | uint32 | float64](array []byte) []T {
	if len(array) == 0 {
		return nil
	}
	return arrow.GetData[T](array)
}
