package data

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

// seal sorts a norm's rows into cells.
func (w *worker) seal(id string, segments []segment, all votes) (*Norm, error) {
	slices.SortStableFunc(segments, func(a, b segment) int {
		return cmp.Or(cmp.Compare(a.condition, b.condition), cmp.Compare(a.order, b.order), cmp.Compare(a.seq, b.seq))
	})
	n := &Norm{Norm: w.catalogue.Get(id)}
	for c := range n.Ratings {
		s := sealer{session: w.session, sorted: &w.sorted, mirror: n.Min + n.Max}
		own := slices.DeleteFunc(slices.Clone(segments), func(g segment) bool { return g.condition != Condition(c) })
		var err error
		if n.Ratings[c], err = s.seal(own, all); err != nil {
			if clash := (*conflict)(nil); errors.As(err, &clash) {
				return nil, w.locate(clash, id, Condition(c))
			}
			return nil, fmt.Errorf("%s: %w", id, err)
		}
	}
	for _, g := range segments {
		if g.chunk != nil && !w.keeps {
			chunks.Put(g.chunk)
		}
	}
	return n, nil
}

// sealer seals one condition of one norm.
type sealer struct {
	*session
	sorted *[]row // the worker's scratch
	*builder
	mirror float64 // a reflected rating is this less the answer

	wordNames, modelNames []string
	tallies               []Tally
	exact                 []float64 // beside the rows of the word in hand, in their first order
	entries               []entry
}

func (s *sealer) seal(segments []segment, all votes) (*Ratings, error) {
	var wordRanks, modelRanks []uint32
	s.wordNames, wordRanks = s.words.order()
	s.modelNames, modelRanks = s.models.order()
	total, anyExact := 0, false
	for _, g := range segments {
		total, anyExact = total+len(g.rows), anyExact || g.floats != nil
	}
	if total == 0 {
		return newBuilder(0, 0, false).finish(nil), nil
	}
	if total > maxRows {
		return nil, errors.New("one norm has over 4 billion rows, which is the limit")
	}

	// A counting sort by word. The word's bits then number the row within its word.
	next, ends := make([]uint32, len(wordRanks)), make([]uint32, len(wordRanks))
	for _, g := range segments {
		for _, r := range g.rows {
			next[r.word()]++
		}
	}
	for id, n := range next {
		ends[wordRanks[id]] = n
	}
	cells, widest, sum := 0, uint32(0), uint32(0)
	for rank, n := range ends {
		cells, widest, sum = cells+min(int(n), len(modelRanks)), max(widest, n), sum+n
		ends[rank] = sum
	}
	if widest > MaxWords {
		return nil, errors.New("one word has over 16 million rows, which is the limit")
	}
	for id, n := range next {
		next[id] = ends[wordRanks[id]] - n
	}
	if len(*s.sorted) < total { // slices.Grow would hold up the collector while it clears
		*s.sorted = make([]row, total+total/16)
	}
	sorted := (*s.sorted)[:total]
	var floats []float64
	if anyExact {
		floats = make([]float64, total)
	}
	for _, g := range segments {
		keep := ^(wordBits | (MaxModels-1)<<modelShift)
		if !g.votes.reflected(all) {
			keep &^= stored
		}
		own := g.floats
		for _, r := range g.rows {
			at := &next[r.word()]
			sorted[*at] = r&keep | row(modelRanks[r.model()])<<modelShift
			if r&exact != 0 {
				floats[*at], own = own[0], own[1:]
			}
			*at++
		}
	}

	s.builder, s.tallies = newBuilder(total, cells, anyExact), make([]Tally, len(modelRanks))
	s.Words, s.Start = make([]string, 0, min(len(ends), total)), slices.Grow(s.Start, min(len(ends), total))
	byModel, starts := make([]row, widest), make([]uint32, len(modelRanks)+1)
	from := uint32(0)
	for rank, to := range ends {
		if to > from {
			if anyExact {
				s.exact = floats[from:to]
			}
			if err := s.word(s.wordNames[rank], sorted[from:to], byModel, starts); err != nil {
				return nil, err
			}
		}
		from = to
	}
	for j, tally := range s.tallies {
		if tally.Model = s.modelNames[j]; tally.Total() > 0 {
			s.Tallies = append(s.Tallies, tally)
		}
	}
	if len(s.Words) == len(s.wordNames) {
		s.Words = s.wordNames // one copy serves every norm
	}
	return s.finish(s.modelNames), nil
}

// word sorts one word's rows by model, keeping their order, and settles each cell.
func (s *sealer) word(name string, rows, byModel []row, starts []uint32) error {
	s.WordsSeen++
	byModel = byModel[:len(rows)]
	if len(starts) > 8*len(rows) { // few of many raters
		for i, r := range rows {
			byModel[i] = r | row(i)<<wordShift
		}
		slices.Sort(byModel)
		for len(byModel) > 0 {
			n := 1
			for n < len(byModel) && byModel[n].model() == byModel[0].model() {
				n++
			}
			if err := s.cell(name, byModel[:n]); err != nil {
				return err
			}
			byModel = byModel[n:]
		}
	} else {
		clear(starts)
		for _, r := range rows {
			starts[r.model()+1]++
		}
		for j := range starts[1:] {
			starts[j+1] += starts[j]
		}
		for i, r := range rows {
			at := &starts[r.model()]
			byModel[*at] = r | row(i)<<wordShift
			*at++
		}
		from := uint32(0)
		for _, to := range starts[:len(starts)-1] {
			if to > from {
				if err := s.cell(name, byModel[from:to]); err != nil {
					return err
				}
			}
			from = to
		}
	}
	s.endWord(name)
	return nil
}

// cell adds a cell whose rows are plain whole ratings with distinct small repetitions, or
// none, and leaves any other to settle.
func (s *sealer) cell(word string, rows []row) error {
	var marks row
	var reps uint64 // bit 0 stands for no repetition
	for _, r := range rows {
		marks |= r
		reps |= 1 << (r >> repShift & 63)
	}
	numbered := reps&1 == 0 && bits.OnesCount64(reps) == len(rows)
	if marks&(flagBits|repBits&^(63<<repShift)) != 0 || !numbered && (reps != 1 || len(rows) > MaxRep) || s.Exact != nil {
		return s.settle(word, rows)
	}
	model, n := rows[0].model(), len(s.Reps)
	s.Reps, s.Whole = s.Reps[:n+len(rows)], s.Whole[:n+len(rows)]
	numbers, values := s.Reps[n:], s.Whole[n:]
	for i, r := range rows {
		rep := i + 1
		if numbered {
			i, rep = bits.OnesCount64(reps&(1<<(r>>repShift&63)-1)), r.rep()
		}
		numbers[i], values[i] = uint16(rep), int8(r)
	}
	s.tallies[model].Rows[Valid] += len(rows)
	s.endCell(uint16(model))
	return nil
}
