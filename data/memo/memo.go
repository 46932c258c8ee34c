// Package memo remembers the code of each distinct value in a column, so that what a
// value means is worked out once, however many rows repeat it.
package memo

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Transient marks a code that must be worked out anew each time.
const Transient = 1 << 30

const (
	inline     = 16      // bytes of a key that fit in a slot
	number     = 1 << 16 // in place of a key's length
	firstSlots = 256
)

// Coder works out a value's code. Null is empty text.
type Coder interface {
	CodeText(text []byte) uint32
	CodeNumber(v float64) uint32
}

type slot struct {
	low, high uint64
	length    uint32 // plus one, so that 0 is a free slot
	code      uint32
}

// Memo is an open-addressing table that holds short keys in its slots: a lookup is a few
// instructions and one cache line, several times quicker than a map. It serves one goroutine.
type Memo struct {
	coder Coder
	slots []slot
	used  int
	limit int
	long  map[string]uint32
}

// New returns a memo that remembers up to limit values.
func New(coder Coder, limit int) *Memo {
	return &Memo{coder: coder, slots: make([]slot, firstSlots), limit: limit, long: map[string]uint32{}}
}

var masks = func() (m [inline + 1][2]uint64) {
	for n := range m {
		m[n] = [2]uint64{1<<(8*min(n, 8)) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return m
}()

func (m *Memo) home(low, high uint64) int {
	a, b := bits.Mul64(low^0x9e3779b97f4a7c15, high^0xd6e8feb86659fd93)
	return int(a^b) & (len(m.slots) - 1)
}

// find returns the slot that holds a key, or the free one where it belongs.
func (m *Memo) find(low, high uint64, length uint32) *slot {
	for i := m.home(low, high); ; i = (i + 1) & (len(m.slots) - 1) {
		if s := &m.slots[i]; s.low == low && s.high == high && s.length == length || s.length == 0 {
			return s
		}
	}
}

// Span is a piece of a text.
type Span struct{ From, To int32 }

// Spans codes pieces of one text.
func (m *Memo) Spans(text []byte, spans []Span, codes []uint32) {
	codes = codes[:len(spans)]
	for i, span := range spans {
		from, n := int(span.From), uint(span.To-span.From)
		if n <= inline && from+inline <= len(text) {
			key := (*[inline]byte)(text[from:])
			low, high := binary.LittleEndian.Uint64(key[:])&masks[n][0], binary.LittleEndian.Uint64(key[8:])&masks[n][1]
			if s := m.find(low, high, uint32(n)+1); s.length != 0 {
				codes[i] = s.code
				continue
			}
		}
		codes[i] = m.Text(text[span.From:span.To])
	}
}

// Text codes one value.
func (m *Memo) Text(text []byte) uint32 {
	if len(text) > inline {
		code, known := m.long[string(text)]
		if !known {
			if code = m.coder.CodeText(text); code&Transient == 0 && len(m.long) < m.limit && len(text) <= 256 {
				m.long[string(text)] = code
			}
		}
		return code
	}
	var key [inline]byte
	copy(key[:], text)
	want := slot{low: binary.LittleEndian.Uint64(key[:]), high: binary.LittleEndian.Uint64(key[8:]), length: uint32(len(text)) + 1}
	if s := m.find(want.low, want.high, want.length); s.length != 0 {
		return s.code
	}
	want.code = m.coder.CodeText(text)
	return m.keep(want)
}

// Number codes one value.
func (m *Memo) Number(v float64) uint32 {
	if s := m.find(math.Float64bits(v), 0, number); s.length != 0 {
		return s.code
	}
	return m.keep(slot{low: math.Float64bits(v), length: number, code: m.coder.CodeNumber(v)})
}

func (m *Memo) keep(s slot) uint32 {
	if s.code&Transient != 0 || m.used >= m.limit {
		return s.code
	}
	// A small table is kept nearly empty, since a collision costs a mispredicted branch.
	if m.used++; 2*m.used > len(m.slots) || 16*m.used > len(m.slots) && len(m.slots) < 1<<12 {
		old := m.slots
		m.slots = make([]slot, 2*len(old))
		for _, o := range old {
			if o.length != 0 {
				*m.find(o.low, o.high, o.length) = o
			}
		}
	}
	*m.find(s.low, s.high, s.length) = s
	return s.code
}
