package elicit

import "time"

const (
	firstLimit  = 4
	limitFactor = 1.6
	worthwhile  = 1.05 // the gain in throughput that justifies a higher limit
	restWindows = 6    // at a limit that has proved best, before trying a neighbour
	minWindow   = 50 * time.Millisecond

	// Requests in a window. Questions differ in cost, so only a window as long as a round of
	// them all is a fair trial; but the first ones are short, to start quickly.
	firstWindow, lastWindow = 16, 4096

	// The limit stays above what the server gets through in this time, up to so many requests.
	// A queue that short does no harm, and no noisy trial can starve a server that batches.
	backlog, maxBacklog = 5 * time.Second, 64
)

// limiter finds how many requests in flight get the most replies from a server. Latency is no
// guide to that, since a batching server gets slower and more productive together. So it climbs
// on measured throughput: it tries a neighbouring limit, and keeps it if a higher one gains or
// a lower one loses nothing.
type limiter struct {
	limit, least, most int
	window             int
	backlogHarms       bool

	from     int     // the limit that a trial started from; 0 if this is no trial
	baseline float64 // replies per second there
	upward   bool    // the direction of this trial, or of the next
	rest     int

	start                     time.Time
	warmup, requests, replies int
	finished, busy            int
}

func newLimiter(most int) *limiter {
	l := &limiter{least: 1, most: most, window: firstWindow, upward: true}
	l.set(firstLimit)
	return l
}

// set opens a window, which starts once the requests of the last one are through.
func (l *limiter) set(limit int) {
	l.warmup = max(l.limit, limit)
	l.limit = min(max(limit, l.least), l.most)
	l.requests, l.replies, l.finished, l.busy = 0, 0, 0, 0
}

// answered books a request that got so many replies.
func (l *limiter) answered(replies int, now time.Time) {
	if l.finished++; l.warmup > 0 {
		l.warmup, l.start = l.warmup-1, now
		return
	}
	l.requests, l.replies = l.requests+1, l.replies+replies
	if elapsed := now.Sub(l.start); l.requests >= max(2*l.limit, l.window) && elapsed >= minWindow {
		if !l.backlogHarms {
			l.least = min(1+int(backlog*time.Duration(l.requests)/elapsed), maxBacklog)
		}
		l.judge(float64(l.replies) / elapsed.Seconds())
	}
}

func (l *limiter) judge(throughput float64) {
	switch {
	case l.rest > 0:
		l.rest--
		l.set(l.limit)
	case l.from != 0 && (l.limit == l.from || l.upward && throughput < worthwhile*l.baseline || !l.upward && throughput*worthwhile < l.baseline):
		l.set(l.from)
		l.from, l.upward, l.rest, l.window = 0, !l.upward, restWindows, min(2*l.window, lastWindow)
	case l.upward:
		l.from, l.baseline = l.limit, throughput
		l.set(int(float64(l.limit)*limitFactor) + 1)
	default:
		l.from, l.baseline = l.limit, throughput
		l.set(int(float64(l.limit) / limitFactor))
	}
}

// keepNoBacklog is for a server that a queue does harm.
func (l *limiter) keepNoBacklog() { l.least, l.backlogHarms = 1, true }

// overloaded books a request that the server had no room or time for. A stray one changes nothing.
func (l *limiter) overloaded() {
	if l.busy++; l.busy >= max(3, l.limit/4) && l.busy > l.finished/10 {
		l.keepNoBacklog()
		l.set(int(float64(l.limit) / limitFactor))
		l.from, l.upward, l.rest, l.window = 0, true, 1, firstWindow
	}
}
