package sheet

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
)

// Block is a run of whole records.
type Block struct {
	Text []byte
	Line int // of the first record, from 1
	// Last marks a final record that had no line ending, and so may be cut short.
	Last bool

	// After Split, field k is Text[Ends[k]+1 : Ends[k+1]], still quoted, and record r has
	// the fields Records[r] to Records[r+1].
	Ends    []int32
	Records []int32

	separator, newline byte
}

// Len is the number of records, once split.
func (b *Block) Len() int { return len(b.Records) - 1 }

// Field returns field k as it stands in the file.
func (b *Block) Field(k int32) []byte { return b.Text[b.Ends[k]+1 : b.Ends[k+1]] }

// LineOf is the line on which a record starts.
func (b *Block) LineOf(record int) int {
	return b.Line + bytes.Count(b.Text[:b.Ends[b.Records[record]]+1], []byte{b.newline})
}

// Strings returns a record's fields as text, reusing to.
func (b *Block) Strings(record int, to []string) []string {
	to = to[:0]
	for k := b.Records[record]; k < b.Records[record+1]; k++ {
		to = append(to, string(Unquote(b.Field(k))))
	}
	return to
}

// Blank reports whether the fields from..to hold nothing.
func (b *Block) Blank(from, to int32) bool {
	for k := from; k < to; k++ {
		if len(Unquote(b.Field(k))) > 0 {
			return false
		}
	}
	return true
}

// Split finds the fields, if that is not done yet. A quote opens only at the start of a
// field, as spreadsheets read it. Whatever follows the last whole record is left out.
func (b *Block) Split() {
	if len(b.Records) > 0 {
		return
	}
	text, quotes := b.Text, bytes.IndexByte(b.Text, '"') >= 0
	ends, records := append(b.Ends[:0], -1), append(b.Records, 0)
	var quoted, inside bool
	var padded [64]byte
	for at := 0; at < len(text); at += 64 {
		window := &padded
		if len(text)-at >= 64 {
			window = (*[64]byte)(text[at:])
		} else {
			copy(padded[:], text[at:])
		}
		lines := find(window, b.newline)
		marks := lines | find(window, b.separator)
		if quotes {
			// Keep only the marks outside quotes.
			start, found := int(ends[len(ends)-1])+1, find(window, '"')
			for rest := marks | found; rest != 0; rest &= rest - 1 {
				bit, i := rest&-rest, at+bits.TrailingZeros64(rest)
				switch {
				case found&bit != 0:
					quoted = quoted || i == start || i == start+1 && text[start] == ' '
					inside = quoted && !inside
				case inside:
					marks &^= bit
				default:
					start, quoted = i+1, false
				}
			}
		}
		n := len(ends)
		for rest := lines & marks; rest != 0; rest &= rest - 1 {
			records = append(records, int32(n+bits.OnesCount64(marks&(rest&-rest-1))))
		}
		ends = slices.Grow(ends, 64)[:n+bits.OnesCount64(marks)]
		for k := range ends[n:] {
			ends[n+k] = int32(at + bits.TrailingZeros64(marks))
			marks &= marks - 1
		}
	}
	b.Ends, b.Records = ends[:records[len(records)-1]+1], records
}

// find returns a bit for each byte of the window that equals c, testing eight at a time.
func find(window *[64]byte, c byte) uint64 {
	const low, ones, gather = 0x7f7f7f7f7f7f7f7f, 0x0101010101010101, 0x0002040810204081
	pattern := ones * uint64(c)
	eight := func(b []byte) uint64 {
		x := binary.LittleEndian.Uint64(b) ^ pattern
		return ^((x&low + low) | x | low) * gather >> 56
	}
	return eight(window[0:]) | eight(window[8:])<<8 | eight(window[16:])<<16 | eight(window[24:])<<24 |
		eight(window[32:])<<32 | eight(window[40:])<<40 | eight(window[48:])<<48 | eight(window[56:])<<56
}

// Unquote returns a field's text, without the padding and quotes around it.
func Unquote(field []byte) []byte {
	field = bytes.TrimSpace(field)
	if len(field) < 2 || field[0] != '"' || field[len(field)-1] != '"' {
		return field
	}
	field = field[1 : len(field)-1]
	if bytes.IndexByte(field, '"') < 0 {
		return field
	}
	return bytes.ReplaceAll(field, []byte(`""`), []byte(`"`))
}
