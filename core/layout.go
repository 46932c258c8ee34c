package core

import (
	"encoding/binary"
	"slices"
)

// layout is a pool's design, rearranged for computing margins many times. A cell's weight depends
// only on its level, and most of a pattern's models share one level, so wwᵀ is a constant plus a
// few odd rows and columns. The level after the pool's last stands for no ratings, and weighs 0.
type layout struct {
	kinds   []kind
	cellsOf []float64 // by model and level

	kindOf  []int32  // per pattern
	groupOf []uint16 // per pattern and cell: the place of its level among its kind's
}

// kind is the patterns that differ only in which model has which level. They share their
// shrinkage, and there are few kinds even where every word has a pattern of its own.
type kind struct {
	usual  int32   // the commonest level
	odd    []int32 // the other models' levels, ascending
	levels []int32 // the distinct levels that have ratings, ascending
	cells  []float64

	total  float64   // of words
	words  []float64 // per pattern
	models []uint16  // per pattern, its odd ones
}

func newLayout(p *pool) *layout {
	none := int32(len(p.counts))
	l := &layout{cellsOf: make([]float64, p.models*len(p.counts)), kindOf: make([]int32, len(p.patterns))}
	ids, tally := map[string]int32{}, make([]int, none+1)
	var key []byte
	var odd []oddModel
	for i := range p.patterns {
		pat, usual := &p.patterns[i], none
		tally[none] = p.models - len(pat.models)
		for j, level := range pat.level {
			l.cellsOf[int(pat.models[j])*len(p.counts)+int(level)] += pat.words
			if tally[level]++; tally[level] > tally[usual] || tally[level] == tally[usual] && level > usual {
				usual = level
			}
		}
		odd = pat.oddModels(odd[:0], p.models, usual, none)
		key = binary.AppendUvarint(key[:0], uint64(usual))
		for _, o := range odd {
			key = binary.AppendUvarint(key, uint64(o.level()))
		}
		id, known := ids[string(key)]
		if !known {
			id = int32(len(l.kinds))
			ids[string(key)], l.kinds = id, append(l.kinds, newKind(pat, usual, odd, tally))
		}
		k := &l.kinds[id]
		l.kindOf[i], k.total, k.words = id, k.total+pat.words, append(k.words, pat.words)
		for _, o := range odd {
			k.models = append(k.models, uint16(o))
		}
		for group, level := range k.levels {
			tally[level] = group
		}
		for _, level := range pat.level {
			l.groupOf = append(l.groupOf, uint16(tally[level]))
		}
		for _, level := range k.levels {
			tally[level] = 0
		}
	}
	return l
}

func newKind(pat *pattern, usual int32, odd []oddModel, tally []int) kind {
	k := kind{usual: usual, levels: slices.Compact(slices.Sorted(slices.Values(pat.level)))}
	for _, level := range k.levels {
		k.cells = append(k.cells, float64(tally[level]))
	}
	for _, o := range odd {
		k.odd = append(k.odd, o.level())
	}
	return k
}

// oddModel holds a level above a model's 16 bits.
type oddModel int32

func (o oddModel) level() int32 { return int32(o >> 16) }

// oddModels appends the models whose level is not the usual one, by level.
func (pat *pattern) oddModels(to []oddModel, models int, usual, none int32) []oddModel {
	next := int32(0)
	absentUpTo := func(end int32) {
		for ; usual != none && next < end; next++ {
			to = append(to, oddModel(none<<16|next))
		}
		next = end + 1
	}
	for j, model := range pat.models {
		if absentUpTo(int32(model)); pat.level[j] != usual {
			to = append(to, oddModel(pat.level[j]<<16|int32(model)))
		}
	}
	absentUpTo(int32(models))
	slices.Sort(to)
	return to
}
