package elicit

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"idio/elicit/server"
	"idio/elicit/telemetry"
)

// failed decides what becomes of a request that got no replies. Nothing of it is stored, and it
// spends none of a repetition's retries. The error ends the run.
func (c *collector) failed(r result) error {
	c.recorder.Update(func(h *telemetry.Heartbeat) { h.Run.Faults, h.Fault = h.Run.Faults+1, r.err.Error() })
	t := r.task
	switch r.err.Cause {
	case server.Fatal:
		return r.err
	case server.Rejected:
		return c.rejected(r)
	case server.Broken:
		t.crashes++
	}
	if r.err.Cause != server.Busy && t.answered != c.answered {
		t.tries, t.answered = t.tries+1, c.answered
	}
	r.replica.failed(r.err, r.at)
	if t.tries >= maxTries {
		return c.putAside(r)
	}
	t.due = r.at.Add(max(r.err.RetryAfter, backoff(max(t.tries, t.crashes, 1)-1)))
	c.waiting = append(c.waiting, t)
	return c.checkPatience(r.err, r.at)
}

// rejected suspects the number of choices first, and then the word.
func (c *collector) rejected(r result) error {
	t := r.task
	if t.N == 1 {
		return c.putAside(r)
	}
	half := (t.N + 1) / 2
	if t.N > r.replica.proven && (c.answered > 0 || c.settledBefore == 0) {
		r.replica.profile.MaxChoices = min(r.replica.profile.MaxChoices, max(half, r.replica.proven))
	}
	rest := t.after(half)
	t.N = half
	c.ready = append(c.ready, rest, t)
	return nil
}

// putAside leaves a request for a later run, unless too many fail for their words to be the
// cause. A run that resumes meets all the earlier runs' bad words first.
func (c *collector) putAside(r result) error {
	c.enqueue(r.then)
	c.lastAside = fmt.Errorf("%q on %s at temperature %v: %w",
		c.Design.Words[r.Word].Text, c.Design.Questions[r.Question].ID, r.request.Temperature, r.err)
	if c.setAside += r.N; c.setAside > maxSetAside+c.answered/10+c.settledBefore/100 {
		return c.setAsideError()
	}
	return nil
}

func (c *collector) setAsideError() error {
	if c.answered+c.settledBefore == 0 {
		return fmt.Errorf("%w; if the server refuses a field, name it in the model's omit", errors.Unwrap(c.lastAside))
	}
	return fmt.Errorf("the server kept failing on %d repetitions, which are left for another run; the last was %w", c.setAside, c.lastAside)
}

// checkPatience ends a run in which nothing has been answered for too long. A server that
// asks us to wait is not down, and gets ten times as long.
func (c *collector) checkPatience(failure *server.Error, now time.Time) error {
	if c.downSince.IsZero() {
		c.downSince = now.Add(failure.RetryAfter)
	}
	patience := c.Model.Patience
	if failure.Status == http.StatusTooManyRequests {
		patience *= 10
	}
	if now.Sub(c.downSince) > patience {
		return fmt.Errorf("%w after %v: %w", errStaysDown, patience, failure)
	}
	return nil
}
