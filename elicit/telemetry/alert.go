package telemetry

import (
	"fmt"
	"time"
)

// AlertKind says what is wrong.
type AlertKind string

// The kinds of alert.
const (
	Dead         AlertKind = "dead"          // a worker ended without a word
	Errored      AlertKind = "failed"        // a worker or job ended with an error
	Stalled      AlertKind = "stalled"       // a worker lives, and gets no replies
	Benched      AlertKind = "benched"       // a replica is down
	Failing      AlertKind = "failing"       // the share of invalid replies or failed requests is high or rising
	NeverVarying AlertKind = "never varying" // repetitions are identical
)

// Alert is something that needs a person's attention.
type Alert struct {
	Kind  AlertKind
	Model string
	Text  string // a whole sentence, less the model
}

const (
	stallAfter    = 30 * time.Second
	enoughReplies = 50  // to judge a share by
	enoughWords   = 100 // to expect one whose ratings differ
)

// Share is part over whole, which is unknown for a whole of nothing.
func Share(part, whole int) Value { return Value(part) / Value(whole) }

// Alerts lists what a worker's own report shows to be wrong.
func (h *Heartbeat) Alerts() (alerts []Alert) {
	add := func(kind AlertKind, format string, args ...any) {
		alerts = append(alerts, Alert{kind, h.Model, fmt.Sprintf(format, args...)})
	}
	if h.Run.Repeated >= enoughWords && h.Run.Varied == 0 {
		add(NeverVarying, "the repetitions of all %d words so far are identical; the server may not be sampling", h.Run.Repeated)
	}
	if h.State != Running {
		return alerts
	}
	if h.Quiet > max(stallAfter.Seconds(), 3*float64(h.Run.Latency.Quantile(0.99).Plus(0))) {
		add(Stalled, "shard %v has had no reply for %v. %s", h.Shard, time.Duration(h.Quiet)*time.Second, h.Fault)
	}
	for _, s := range h.Servers {
		if s.Benched {
			add(Benched, "%s is down, and is being probed", s.Endpoint)
		}
	}
	before := h.Earlier
	before.Add(h.Run, 1)
	before.Add(h.Recent, -1)
	now, usual := Share(h.Recent.Invalid, h.Recent.Replies), Share(before.Invalid, before.Replies)
	switch {
	case h.Recent.Replies < enoughReplies:
	case before.Replies >= enoughReplies && now > 0.1 && now > 2*usual:
		add(Failing, "invalid replies have risen from %.1f%% to %.1f%%", 100*usual, 100*now)
	case now > 0.5:
		add(Failing, "%.0f%% of the replies hold no valid rating", 100*now)
	}
	if h.Recent.Faults >= 10 && h.Recent.Faults > h.Recent.Replies/10 {
		add(Failing, "%d requests failed in %.0f s; the last: %s", h.Recent.Faults, h.Window, h.Fault)
	}
	return alerts
}
