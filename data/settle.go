package data

import (
	"fmt"
	"slices"
)

// protocolReps is the cap on a cell's repetitions in the authors' files (S4.2).
const protocolReps = 5

// entry is a valid answer with its repetition.
type entry struct {
	rep   int
	value float64
	rows  int // 2 for a valence made of its poles
}

// conflict is a repetition that has two different ratings.
type conflict struct {
	model, word   string
	rep           int
	first, second float64
}

func (c *conflict) Error() string {
	return fmt.Sprintf("model %s rated %q both %g and %g as rep %d", c.model, c.word, c.first, c.second, c.rep)
}

// settle applies the input rules to one cell's rows, which are in the order they were read.
func (s *sealer) settle(word string, rows []row) error {
	model := rows[0].model()
	tally := &s.tallies[model]
	var marks row
	for _, r := range rows {
		marks |= r
		tally.Retried += btoi(r&retried != 0)
		tally.Differ += btoi(r&differs != 0)
	}
	s.entries = s.entries[:0]
	var ends [3]int
	for i, pole := range [...]row{0, positivePole, negativePole} {
		if pole&marks == pole {
			if err := s.answers(word, rows, pole); err != nil {
				return err
			}
		}
		ends[i] = len(s.entries)
	}
	// Valence is positive minus negative, within a repetition. Pairs take the places of their poles.
	entries, positives, negatives := s.entries[:ends[0]], s.entries[ends[0]:ends[1]], s.entries[ends[1]:]
	tally.Rows[Unpaired] += len(positives) + len(negatives)
	for _, p := range positives {
		if at, ok := slices.BinarySearchFunc(negatives, p, byRep); ok {
			entries = append(entries, entry{p.rep, p.value - negatives[at].value, 2})
			tally.Rows[Unpaired] -= 2
		}
	}
	for i, e := range entries {
		if marks&protocol != 0 && marks&repBits == 0 && i >= protocolReps {
			tally.Rows[Surplus] += e.rows
			continue
		}
		tally.Rows[Valid] += e.rows
		s.add(uint16(e.rep), e.value)
	}
	s.endCell(uint16(model))
	return nil
}

func byRep(a, b entry) int { return a.rep - b.rep }

// answers appends the valid answers of one pole, or of none, ordered by repetition.
// Rows without a number take the next, except that a retry takes the earliest that failed.
func (s *sealer) answers(word string, rows []row, pole row) error {
	model, from := rows[0].model(), len(s.entries)
	tally := &s.tallies[model]
	last, firstStands := 0, true
	for _, r := range rows {
		last, firstStands = max(last, r.rep()), firstStands && r&protocol != 0
	}
	var few [8]int
	failed, ordered := few[:0], true
	for _, r := range rows {
		if r&(positivePole|negativePole) != pole {
			continue
		}
		rep := r.rep()
		if rep < 0 && r&retried != 0 && len(failed) > 0 {
			if rep = failed[0]; r&excluded == 0 {
				failed = failed[1:]
			}
		} else if rep < 0 {
			if last++; last > MaxRep {
				return fmt.Errorf("model %s rated %q over %d times, which is the limit", s.modelNames[model], word, MaxRep)
			}
			if rep = last; r&excluded != 0 {
				failed = append(failed, rep)
			}
		}
		if r&excluded != 0 {
			tally.Rows[uint8(r)]++
			continue
		}
		e := entry{rep, float64(int8(r)), 1}
		if r&exact != 0 {
			e.value = s.exact[r.word()]
		}
		if r&stored != 0 {
			e.value = s.mirror - e.value
		}
		ordered = ordered && (len(s.entries) == from || s.entries[len(s.entries)-1].rep < rep)
		s.entries = append(s.entries, e)
	}
	if ordered {
		return nil
	}
	slices.SortStableFunc(s.entries[from:], byRep)
	kept := s.entries[:from+1]
	for _, e := range s.entries[from+1:] {
		switch first := kept[len(kept)-1]; {
		case e.rep != first.rep:
			kept = append(kept, e)
		case e.value == first.value || firstStands:
			tally.Rows[Duplicate]++
		default:
			return &conflict{s.modelNames[model], word, e.rep, first.value, e.value}
		}
	}
	s.entries = kept
	return nil
}
