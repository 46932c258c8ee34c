package data

import (
	"slices"
	"strings"
	"sync"
)

// Limits on one study, set by the bits of a row.
const (
	MaxModels = 1 << 11
	MaxWords  = 1 << 24
	MaxNorms  = 1 << 10
	MaxRep    = 1<<13 - 2

	maxName = 1 << 16 // bytes of a word or name
	maxRows = 1<<32 - 1
)

// row is one input row in eight bytes. From the top: model (11 bits), word (24),
// repetition plus one or 0 for none (13), flags (8), and the rating as an int8.
type row uint64

const (
	modelShift = 53
	wordShift  = 29
	repShift   = 16

	wordBits row = (MaxWords - 1) << wordShift
	repBits  row = (1<<13 - 1) << repShift
	flagBits row = 0xff00
)

const (
	excluded     row = 1 << (8 + iota) // the rating's byte holds an Outcome
	exact                              // the rating is a float64 kept beside the row
	positivePole                       // of valence
	negativePole                       // of valence
	protocol                           // collected by the paper's protocol: capped, and the first answer stands
	retried                            // takes the place of an earlier failure
	stored                             // an arousal rating that its file may hold reflected
	differs                            // from the rating stored beside its reply
)

func (r row) model() int { return int(r >> modelShift) }
func (r row) word() int  { return int(r & wordBits >> wordShift) }
func (r row) rep() int   { return int(r&repBits>>repShift) - 1 }

// dictionary numbers names as workers meet them. The numbers vary from run to run, so
// nothing that is sealed depends on them.
type dictionary struct {
	mu     sync.Mutex
	ids    map[string]uint32
	names  []string
	sorted []string
	ranks  []uint32
}

func (d *dictionary) id(name string, limit int) (id uint32, ok bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if id, ok = d.ids[name]; ok || len(d.names) == limit {
		return id, ok
	}
	if d.ids == nil {
		d.ids = map[string]uint32{}
	}
	id = uint32(len(d.names))
	d.ids[name], d.names = id, append(d.names, name)
	return id, true
}

func (d *dictionary) name(id uint32) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.names[id]
}

// order returns the names so far, sorted bytewise, and each id's place among them.
func (d *dictionary) order() (sorted []string, ranks []uint32) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.sorted) < len(d.names) {
		ids := make([]uint32, len(d.names))
		for i := range ids {
			ids[i] = uint32(i)
		}
		slices.SortFunc(ids, func(a, b uint32) int { return strings.Compare(d.names[a], d.names[b]) })
		d.sorted, d.ranks = make([]string, len(ids)), make([]uint32, len(ids))
		for rank, id := range ids {
			d.sorted[rank], d.ranks[id] = d.names[id], uint32(rank)
		}
	}
	return d.sorted, d.ranks
}
