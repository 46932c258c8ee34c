package elicit

import (
	"math/rand/v2"
	"testing"
	"time"
)

// The server's throughput rises with the requests in flight up to its knee, and no further.
func TestLimiterFindsTheKnee(t *testing.T) {
	for _, knee := range []int{1, 4, 50, 300} {
		l, now, random := newLimiter(2048), time.Unix(0, 0), rand.New(rand.NewPCG(1, 1))
		const requests = 200_000
		inFlight := 0
		for range requests {
			now = now.Add(time.Duration((0.5 + random.Float64()) * float64(time.Second) / float64(min(l.limit, knee))))
			inFlight += l.limit
			l.answered(5, now)
		}
		share, mean := requests/float64(now.Unix())/float64(knee), inFlight/requests
		if share < 0.9 || mean > 4*knee+16 {
			t.Errorf("knee %d: %.0f%% of the best throughput, with %d in flight", knee, 100*share, mean)
		}
	}
}

func TestLimiterYieldsToOverload(t *testing.T) {
	l := newLimiter(512)
	l.set(100)
	if l.overloaded(); l.limit != 100 {
		t.Errorf("one refusal moved the limit to %d", l.limit)
	}
	for range 100 {
		l.overloaded()
	}
	if l.limit > 10 {
		t.Errorf("the limit is still %d", l.limit)
	}
}

// The server gains from each request in flight up to 48, but its questions differ threefold in cost.
func TestLimiterFeedsAServerWhoseCostsVary(t *testing.T) {
	for seed := range uint64(20) {
		l, now, random := newLimiter(2048), time.Unix(0, 0), rand.New(rand.NewPCG(seed, 1))
		var cost, least float64
		for i := range 10_000 {
			if i%256 == 0 {
				cost = 0.05 + 0.1*random.Float64()
			}
			seconds := cost * random.ExpFloat64()
			now, least = now.Add(time.Duration(seconds*(0.7+0.3*48/float64(min(l.limit, 48)))*float64(time.Second))), least+seconds
			l.answered(3, now)
		}
		if share := least / float64(now.Unix()); share < 0.88 {
			t.Errorf("seed %d: %.0f%% of the best throughput", seed, 100*share)
		}
	}
}
