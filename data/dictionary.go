package data

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"slices"
	"strings"
	"sync"
)

// dictionary numbers names as workers meet them. The numbers vary from run to run, so
// nothing that is sealed depends on them. Until it is ordered it has no pointer for each
// name, which the collector would follow again and again while a large vocabulary is read.
type dictionary struct {
	mu   sync.Mutex
	text strings.Builder
	ends []int
	ids  map[uint64]uint32 // by hash; a name whose hash is taken has the next that is free

	sorted []string
	ranks  []uint32
}

var nameSeed = maphash.MakeSeed()

func (d *dictionary) id(name string, limit int) (id uint32, ok bool) {
	hash := maphash.String(nameSeed, name)
	d.mu.Lock()
	defer d.mu.Unlock()
	for id, ok = d.ids[hash]; ok && d.at(id) != name; id, ok = d.ids[hash] {
		hash++
	}
	if ok || len(d.ends) == limit {
		return id, ok
	}
	if d.ids == nil {
		d.ids = map[uint64]uint32{}
	}
	id = uint32(len(d.ends))
	d.text.WriteString(name)
	d.ids[hash], d.ends = id, append(d.ends, d.text.Len())
	return id, true
}

func (d *dictionary) at(id uint32) string {
	if id == 0 {
		return d.text.String()[:d.ends[0]]
	}
	return d.text.String()[d.ends[id-1]:d.ends[id]]
}

func (d *dictionary) name(id uint32) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.at(id)
}

// order returns the names so far, sorted bytewise, and each id's place among them.
func (d *dictionary) order() (sorted []string, ranks []uint32) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.sorted) < len(d.ends) {
		type key struct {
			start uint64 // the first bytes, which settle most comparisons without a visit to the text
			id    uint32
		}
		keys := make([]key, len(d.ends))
		for id := range uint32(len(keys)) {
			var start [8]byte
			copy(start[:], d.at(id))
			keys[id] = key{binary.BigEndian.Uint64(start[:]), id}
		}
		slices.SortFunc(keys, func(a, b key) int {
			if a.start != b.start {
				return cmp.Compare(a.start, b.start)
			}
			return strings.Compare(d.at(a.id), d.at(b.id))
		})
		d.sorted, d.ranks = make([]string, len(keys)), make([]uint32, len(keys))
		for rank, k := range keys {
			d.sorted[rank], d.ranks[k.id] = d.at(k.id), uint32(rank)
		}
	}
	return d.sorted, d.ranks
}
