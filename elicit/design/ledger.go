package design

import (
	"context"
	"iter"
	"slices"

	"idio/data/journal"
	"idio/data/norms"
	"idio/data/plan"
	"idio/data/reply"
	"idio/elicit/prompt"
)

// blockWords is how many words are taken through every question before the next ones start:
// enough to keep a prompt's prefix in the server's cache, few enough that every norm can be
// fitted early on.
const blockWords = 128

// Ledger is what the journal held of one model when it was scanned. It takes one bit per repetition.
type Ledger struct {
	design  *Design
	settled []uint64
	midway  map[int]prompt.Step // repetitions that await a retry

	Done    map[string][]int // repetitions settled, by question and shard
	Damaged int              // lines of the journal that could not be read
}

// Scan reads a model's journal, counting for a division into so many shards.
func (d *Design) Scan(ctx context.Context, m plan.Model, shards int) (*Ledger, error) {
	l := &Ledger{design: d, midway: map[int]prompt.Step{}, Done: map[string][]int{}}
	l.settled = make([]uint64, l.index(len(d.Questions), 0, 0)/64+1)
	words := make(map[string]int, len(d.Words))
	for i, word := range d.Words {
		words[word.Text] = i
	}
	for q, question := range d.Questions {
		done := make([]int, shards)
		l.Done[question.ID] = done
		for _, stochastic := range []bool{true, false} {
			parts, err := d.Series(m, question, stochastic).Parts(d.Dir)
			if err != nil {
				return nil, err
			}
			last, w, known := "", 0, false
			visit := func(a *journal.Attempt) {
				if a.Word != last {
					last = a.Word
					w, known = words[a.Word]
				}
				rep := 0
				if stochastic {
					rep = a.Rep
				}
				if known && rep >= d.firstRep() && rep <= d.Reps && l.enter(l.index(q, w, rep), a) {
					done[d.Words[w].shard(shards)]++
				}
			}
			for _, part := range parts {
				var at journal.Cursor
				if err := part.Read(&at, journal.Progress, visit); err != nil {
					return nil, err
				}
				if l.Damaged += at.Damaged; ctx.Err() != nil {
					return nil, context.Cause(ctx)
				}
			}
		}
	}
	return l, nil
}

func (l *Ledger) index(question, word, rep int) int {
	return (question*len(l.design.Words)+word)*(l.design.Reps+1) + rep
}

func (l *Ledger) isSettled(i int) bool { return l.settled[i/64]&(1<<(i%64)) != 0 }

// enter books an attempt, and reports whether it newly settles its repetition.
func (l *Ledger) enter(i int, a *journal.Attempt) bool {
	switch {
	case l.isSettled(i):
	case a.Settled:
		l.settled[i/64] |= 1 << (i % 64)
		delete(l.midway, i)
		return true
	case a.Attempt >= l.midway[i].Attempt:
		outcome := reply.Rating
		for outcome < reply.Unparsed && outcome.String() != a.Outcome {
			outcome++
		}
		l.midway[i], _ = prompt.Step{Attempt: a.Attempt, Stage: a.Stage}.Next(outcome)
	}
	return false
}

// Ask is N consecutive repetitions of a word and question that one request can serve.
type Ask struct {
	Question, Word int // indices into the Design
	Rep, N         int // Rep is 0 for the deterministic repetition
	Step           prompt.Step
}

// Absorb extends the Ask by the next one, if they can share a request.
func (a *Ask) Absorb(next Ask) bool {
	if a.Rep == 0 || a.Rep+a.N != next.Rep || a.Step != next.Step {
		return false
	}
	a.N += next.N
	return true
}

// Remaining yields what is unsettled in a shard, for the given norms or else for all.
// Each slice has the Asks of one word and question, the deterministic one first.
func (l *Ledger) Remaining(shard Shard, only []string) iter.Seq[[]Ask] {
	d := l.design
	var own []int
	for w, word := range d.Words {
		if word.shard(shard.N) == shard.I {
			own = append(own, w)
		}
	}
	return func(yield func([]Ask) bool) {
		for block := range slices.Chunk(own, blockWords) {
			for q, question := range d.Questions {
				if !question.Among(only) {
					continue
				}
				for _, w := range block {
					if asks := l.asks(q, w); len(asks) > 0 && !yield(asks) {
						return
					}
				}
			}
		}
	}
}

func (l *Ledger) asks(q, w int) (asks []Ask) {
	for rep := l.design.firstRep(); rep <= l.design.Reps; rep++ {
		i := l.index(q, w, rep)
		if ask := (Ask{q, w, rep, 1, l.midway[i]}); !l.isSettled(i) && (len(asks) == 0 || !asks[len(asks)-1].Absorb(ask)) {
			asks = append(asks, ask)
		}
	}
	return asks
}

// Among reports whether a selection of norms includes the question. An empty one includes all.
func (q Question) Among(only []string) bool {
	return len(only) == 0 || slices.Contains(only, q.ID) || slices.Contains(only, norms.Analysed(q.ID))
}

// Left counts the unsettled repetitions of a shard, for the given norms or else for all.
func (l *Ledger) Left(shard Shard, only []string) (left int) {
	each := l.design.WordsPerShard(shard.N)[shard.I] * l.design.PerWord()
	for _, q := range l.design.Questions {
		if q.Among(only) {
			left += each - l.Done[q.ID][shard.I]
		}
	}
	return left
}
