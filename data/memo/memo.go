// Package memo remembers the code of each distinct value in a column, so that what a
// value means is worked out once, however many rows repeat it.
package memo

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
)

// Transient marks a code that must be worked out anew each time.
const Transient = 1 << 30

const (
	inline     = 27   // bytes of text that fit in a key
	number     = 0xff // in place of a key's length
	firstSlots = 256
	cached     = 1 << 12 // entries that stay in the processor's cache
	run        = 128     // lookups that are made together
	maxLong    = 256     // bytes of the longest text that is remembered
)

// Coder works out a value's code. Null is empty text.
type Coder interface {
	CodeText(text []byte) uint32
	CodeNumber(v float64) uint32
}

// key is a text padded with zeros, with its length plus one in the last byte; so it is never all zero.
type key struct {
	a, b, c uint64
	d       uint32
}

// entry is half a cache line.
type entry struct {
	a, b, c uint64
	d, code uint32
}

func (e *entry) is(k key) bool { return (e.a^k.a)|(e.b^k.b)|(e.c^k.c)|uint64(e.d^k.d) == 0 }

// Memo is a hash table made for a column's values: several times quicker than a map, since it
// compares short keys without a loop and is sparing with the cache. It serves one goroutine.
type Memo struct {
	coder   Coder
	limit   int
	entries []entry  // in the order they came; the first stands for none
	slots   []uint32 // open addressing, into entries
	long    map[string]uint32

	last    uint32 // the entry found last
	inOrder bool   // values have lately come in the order of the entries
	sink    uint32 // keeps the loads that only warm the cache
}

// New returns a memo that remembers up to limit values.
func New(coder Coder, limit int) *Memo {
	return &Memo{coder: coder, limit: min(limit, indexBits), entries: make([]entry, 1), slots: make([]uint32, firstSlots), long: map[string]uint32{}}
}

var masks = func() (m [32]key) {
	for n := range inline + 1 {
		m[n] = key{1<<(8*min(n, 8)) - 1, 1<<(8*min(max(n-8, 0), 8)) - 1, 1<<(8*min(max(n-16, 0), 8)) - 1, 1<<(8*max(n-24, 0)) - 1}
	}
	return m
}()

// keyOf makes the key of the first n bytes.
func keyOf(text *[inline + 1]byte, n uint32) key {
	mask, load := &masks[n%32], binary.LittleEndian
	return key{load.Uint64(text[:]) & mask.a, load.Uint64(text[8:]) & mask.b, load.Uint64(text[16:]) & mask.c, load.Uint32(text[24:])&mask.d | (n+1)<<24}
}

func (k key) hash() int {
	high, low := bits.Mul64(k.a^0x9e3779b97f4a7c15+k.c*0xbf58476d1ce4e5b9, k.b^0xd6e8feb86659fd93+uint64(k.d))
	return int(high ^ low)
}

// A slot holds an entry's index, under eight bits of its hash that spare most visits to wrong entries.
const indexBits = 1<<24 - 1

func tag(hash int) uint32 { return uint32(hash>>32) &^ indexBits }

// find returns a key's entry, or 0 and the free slot where it belongs.
func (m *Memo) find(k key) (at uint32, slot *uint32) {
	hash := k.hash()
	for i := hash; ; i++ {
		slot = &m.slots[i&(len(m.slots)-1)]
		if at = *slot ^ tag(hash); *slot == 0 {
			return 0, slot
		} else if at <= indexBits && m.entries[at].is(k) {
			return at, slot
		}
	}
}

// Span is a piece of a text.
type Span struct{ From, To int32 }

// keyAt returns the bytes from which a span's key is cut, if it is short and not at the text's end.
func keyAt(text []byte, s Span) (*[inline + 1]byte, bool) {
	if uint32(s.To-s.From) > inline || int(s.From)+inline >= len(text) {
		return nil, false
	}
	return (*[inline + 1]byte)(text[s.From:]), true
}

// Spans codes pieces of one text.
func (m *Memo) Spans(text []byte, spans []Span, codes []uint32) {
	if len(m.entries) > cached {
		for part := range slices.Chunk(spans, run) {
			m.many(text, part, codes)
			codes = codes[len(part):]
		}
		return
	}
	codes = codes[:len(spans)]
	for i, span := range spans {
		if bytes, ok := keyAt(text, span); ok {
			k := keyOf(bytes, uint32(span.To-span.From))
			if e := &m.entries[m.slots[k.hash()&(len(m.slots)-1)]&indexBits]; e.is(k) {
				codes[i] = e.code
				continue
			}
		}
		codes[i] = m.Text(text[span.From:span.To])
	}
}

// many codes a run of spans with a table too large for the cache. In a sorted file each value
// is the last one or the next, which needs no hashing. Otherwise each step of the lookup is a
// loop without surprises, so that the processor waits for many cache misses at once.
func (m *Memo) many(text []byte, spans []Span, codes []uint32) {
	var keys [run]key
	var guesses [run]uint32
	for i, span := range spans {
		if bytes, ok := keyAt(text, span); ok {
			keys[i] = keyOf(bytes, uint32(span.To-span.From))
		} else {
			keys[i].d = 1 // matches nothing
		}
	}
	if !m.inOrder {
		slots, entries, sink := m.slots, m.entries, uint32(0)
		var hashes [run]int
		for i := range spans {
			hashes[i] = keys[i].hash()
			sink += slots[hashes[i]&(len(slots)-1)]
		}
		for i, hash := range hashes[:len(spans)] {
			slot := slots[hash&(len(slots)-1)]
			for next := hash + 1; slot^tag(hash) > indexBits && slot != 0; next++ {
				slot = slots[next&(len(slots)-1)]
			}
			guesses[i] = slot & indexBits
		}
		for _, at := range guesses[:len(spans)] {
			sink += entries[at].code
		}
		m.sink = sink
	}
	last, steps := m.last, 0
	for i, span := range spans {
		at, k := guesses[i], keys[i]
		if m.inOrder {
			if at = last; !m.entries[at].is(k) && int(at)+1 < len(m.entries) {
				at++
			}
		}
		if !m.entries[at].is(k) {
			at, _ = m.find(k)
		}
		if codes[i] = m.entries[at].code; at == 0 {
			codes[i] = m.Text(text[span.From:span.To])
			continue
		}
		if at-last < 2 {
			steps++
		}
		last = at
	}
	m.last, m.inOrder = last, 4*steps > 3*len(spans)
}

// Text codes one value.
func (m *Memo) Text(text []byte) uint32 {
	if len(text) > maxLong {
		return m.coder.CodeText(text)
	}
	if len(text) > inline {
		code, known := m.long[string(text)]
		if !known {
			if code = m.coder.CodeText(text); code&Transient == 0 && len(m.long) < m.limit {
				m.long[string(text)] = code
			}
		}
		return code
	}
	var padded [inline + 1]byte
	copy(padded[:], text)
	k := keyOf(&padded, uint32(len(text)))
	if at, _ := m.find(k); at != 0 {
		return m.entries[at].code
	}
	return m.keep(k, m.coder.CodeText(text))
}

// Number codes one value.
func (m *Memo) Number(v float64) uint32 {
	k := key{a: math.Float64bits(v), d: number << 24}
	if at, _ := m.find(k); at != 0 {
		return m.entries[at].code
	}
	return m.keep(k, m.coder.CodeNumber(v))
}

func (m *Memo) keep(k key, code uint32) uint32 {
	if code&Transient != 0 || len(m.entries) > m.limit {
		return code
	}
	from := len(m.entries)
	m.entries = append(m.entries, entry{k.a, k.b, k.c, k.d, code})
	// A small table is kept nearly empty, since a collision costs a mispredicted branch.
	if 2*from > len(m.slots) || 64*from > len(m.slots) && len(m.slots) < 4*cached {
		m.slots, from = make([]uint32, 2*len(m.slots)), 1
	}
	for at := from; at < len(m.entries); at++ {
		e := m.entries[at]
		k := key{e.a, e.b, e.c, e.d}
		_, slot := m.find(k)
		*slot = tag(k.hash()) | uint32(at)
	}
	return code
}
