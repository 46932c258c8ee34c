package jobs

import (
	"context"
	"errors"
	"strings"
	"testing"
)

func newRunner(t *testing.T) (r *Runner, drain func()) {
	messages := make(chan func())
	r = New(t.Context(), func(f func()) { messages <- f })
	return r, func() {
		for len(r.Running()) > 0 {
			(<-messages)()
		}
	}
}

func echo(r *Runner, text string, release <-chan struct{}) Answer[string] {
	return Ask(r, Question{Slot: "echo", Args: text}, "echoing", func(context.Context) (string, error) {
		if release != nil {
			<-release // and pays no heed to being cancelled
		}
		return text, nil
	})
}

func TestALateAnswerIsNotTakenForALaterQuestion(t *testing.T) {
	r, drain := newRunner(t)
	echo(r, "first", nil)
	drain()
	release := make(chan struct{})
	if a := echo(r, "slow", release); a.Ready() || a.Value != "first" {
		t.Errorf("while waiting: %+v", a)
	}
	echo(r, "latest", nil)
	close(release)
	drain()
	if a := echo(r, "latest", nil); !a.Ready() || a.Value != "latest" || len(r.Running()) > 0 {
		t.Errorf("in the end: %+v", a)
	}
}

func TestWorkThatNoFrameAsksForIsCancelled(t *testing.T) {
	r, drain := newRunner(t)
	var cause error
	Ask(r, Question{Slot: "endless"}, "waiting", func(ctx context.Context) (int, error) {
		<-ctx.Done()
		cause = ctx.Err()
		return 0, cause
	})
	first, _ := r.Settle()
	second, _ := r.Settle()
	if drain(); !first || second || !errors.Is(cause, context.Canceled) {
		t.Errorf("waiting was %v and then %v; the work ended with %v", first, second, cause)
	}
}

func TestAPanicIsAnErrorUntilRetried(t *testing.T) {
	r, drain := newRunner(t)
	ask := func() Answer[int] {
		return Ask(r, Question{Slot: "faulty"}, "fitting", func(context.Context) (int, error) { panic("a bug") })
	}
	ask()
	drain()
	if a := ask(); a.Err == nil || !strings.Contains(a.Err.Error(), "while fitting: a bug") {
		t.Errorf("%+v", a)
	}
	if r.Retry(); ask().Job == nil {
		t.Error("it was not tried again")
	}
	drain()
}
