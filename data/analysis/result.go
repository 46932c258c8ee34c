package analysis

import (
	"context"
	"math"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"idio/core"
	"idio/data/table"
)

var nan = math.NaN()

// Result is the rows of an analysis, with what the reader should know about them.
type Result[T any] struct {
	Rows    []T
	Notices []string
}

// Table is the result as it is printed and exported.
func (r Result[T]) Table() table.Table { return table.Of(r.Rows, r.Notices...) }

type progressKey struct{}

// WithProgress makes the entry points report the fraction done, from any goroutine.
func WithProgress(ctx context.Context, report func(float64)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

func progressOf(ctx context.Context) func(float64) {
	if report, ok := ctx.Value(progressKey{}).(func(float64)); ok {
		return report
	}
	return func(float64) {}
}

// parallel runs n jobs on all cores, and returns their results in order.
func parallel[T any](ctx context.Context, n int, job func(context.Context, int) (T, error)) ([]T, error) {
	results, report := make([]T, n), progressOf(ctx)
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var done atomic.Int64
	for i := 0; i < n && inner.Err() == nil; i++ {
		group.Go(func() (err error) {
			results[i], err = job(inner, i)
			report(float64(done.Add(1)) / float64(n))
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return results, ctx.Err()
}

// perNorm fits every norm and joins the rows made of each, with the fits' notices.
func perNorm[T any](ctx context.Context, s *Study, rows func(context.Context, *Norm, *core.Fit) ([]T, error)) (Result[T], error) {
	notices := make([][]string, len(s.Norms))
	parts, err := parallel(ctx, len(s.Norms), func(ctx context.Context, i int) ([]T, error) {
		n := s.Norms[i]
		f, err := n.Fit(ctx)
		if err != nil {
			return nil, err
		}
		if n.Fitted != n.Ratings[0] {
			notices[i] = append(notices[i], n.ID+": there are no stochastic ratings, so the deterministic ones are fitted")
		}
		if f.Notice != "" {
			notices[i] = append(notices[i], n.ID+": "+f.Notice)
		}
		return rows(ctx, n, f)
	})
	return Result[T]{slices.Concat(parts...), slices.Concat(notices...)}, err
}

// fits fits every norm.
func (s *Study) fits(ctx context.Context) (Result[*core.Fit], error) {
	return perNorm(ctx, s, func(_ context.Context, _ *Norm, f *core.Fit) ([]*core.Fit, error) { return []*core.Fit{f}, nil })
}

// summarise makes one row of each group of rows that share a key, in order of key.
func summarise[T, S any](r Result[T], key func(T) string, row func(key string, group []T) S) Result[S] {
	groups := map[string][]T{}
	var keys []string
	for _, r := range r.Rows {
		if groups[key(r)] == nil {
			keys = append(keys, key(r))
		}
		groups[key(r)] = append(groups[key(r)], r)
	}
	slices.Sort(keys)
	out := Result[S]{Notices: r.Notices}
	for _, key := range keys {
		out.Rows = append(out.Rows, row(key, groups[key]))
	}
	return out
}

// Known returns the values that are not NaN.
func Known[T any](rows []T, value func(T) float64) (values []float64) {
	for _, r := range rows {
		if v := value(r); !math.IsNaN(v) {
			values = append(values, v)
		}
	}
	return values
}

// Mean averages the values that are known.
func Mean[T any](rows []T, value func(T) float64) float64 {
	values, sum := Known(rows, value), 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

func count(n int) string { return humanize.Comma(int64(n)) }
