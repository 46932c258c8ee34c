package monitor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"idio/data/journal"
	"idio/data/plan"
	"idio/elicit/design"
)

// smallModel is the number of repetitions up to which reading a model's journal takes no noticeable time.
const smallModel = 200_000

// recountInterval is for a worker that runs on since the plan has changed.
const recountInterval = 2 * time.Minute

// counted is a count from the journal, which holds until another worker has been at it.
type counted struct {
	workers string
	done    map[string]int
}

// done counts a model's settled repetitions by question.
//
// Heartbeats tell that at no cost: each has its own shard's count, and the one that started last
// knows all the others' as they were then. A killed worker's count lags by up to a second, so where
// it is cheap, and where no heartbeat fits the present plan, the journal is counted instead.
func (src *studySource) done(ctx context.Context, m plan.Model, reports []report) (map[string]int, error) {
	d, workers, alive := src.design, "", false
	for _, r := range reports {
		workers, alive = workers+fmt.Sprint(r.ID, r.alive), alive || r.alive
	}
	if alive { // a count that no heartbeat keeps up is taken again now and then
		workers += time.Now().Truncate(recountInterval).String()
	}
	if alive || !src.small() {
		if done, ok := src.doneByHeartbeats(m, reports); ok {
			return done, nil
		}
	}
	if c, ok := src.counts[m.Name]; ok && c.workers == workers {
		return c.done, nil
	}
	ledger, err := d.Scan(ctx, m, 1)
	if err != nil {
		return nil, err
	}
	done := map[string]int{}
	for question, counts := range ledger.Done {
		done[question] = counts[0]
	}
	src.counts[m.Name] = counted{workers, done}
	return done, nil
}

func (src *studySource) small() bool {
	return len(src.design.Questions)*src.shardSize(design.Whole) <= smallModel
}

// Completeness is the progress of some models and norms of the study in dir, or of all. It asks
// no server or scheduler, and is zero for what is no study or would take long to count.
func Completeness(ctx context.Context, dir string, models, only []string) (p Progress) {
	src := &studySource{}
	if src.reload(dir, models) != nil {
		return Progress{}
	}
	for _, m := range src.design.Models {
		reports := src.read(m.Name)
		done, known := src.doneByHeartbeats(m, reports)
		if src.small() {
			var err error
			done, err = src.done(ctx, m, reports)
			known = err == nil
		}
		if !known {
			return Progress{}
		}
		for _, q := range src.design.Questions {
			if q.Among(src.design.NormIDs(only)) {
				p.add(Progress{done[q.ID], src.shardSize(design.Whole)})
			}
		}
	}
	return p
}

func (src *studySource) doneByHeartbeats(m plan.Model, reports []report) (map[string]int, bool) {
	stored, err := journal.Questions(src.design.Dir, m.Name)
	if len(reports) == 0 {
		return nil, err == nil && len(stored) == 0
	}
	latest := reports[len(reports)-1]
	fits := func(r report, question string) bool {
		return r.Fingerprint == src.design.Fingerprint && r.Shard.N == latest.Shard.N && len(r.Done[question]) == r.Shard.N
	}
	done := map[string]int{}
	for _, q := range src.design.Questions {
		if err == nil && !slices.Contains(stored, journal.FileName(q.ID)) {
			continue // not begun, or deleted since
		}
		if !fits(latest, q.ID) {
			return nil, false
		}
		counts := slices.Clone(latest.Done[q.ID])
		for _, r := range reports {
			if fits(r, q.ID) {
				counts[r.Shard.I] = max(counts[r.Shard.I], r.Done[q.ID][r.Shard.I])
			}
		}
		for _, n := range counts {
			done[q.ID] += n
		}
	}
	return done, true
}
