package elicit_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"idio/elicit/standin"
)

// everyFault fails about a fifth of the requests, in every way that a retry can mend.
func everyFault(m *mock) fault {
	return func(w http.ResponseWriter, r *http.Request, chat standin.Request, luck float64) bool {
		switch int(luck * 50) {
		case 0:
			return reset(w)
		case 1:
			w.Header().Set("Retry-After-Ms", "2")
			return status(w, http.StatusTooManyRequests, "FAULT")
		case 2:
			return status(w, http.StatusInternalServerError, "FAULT")
		case 3:
			return status(w, http.StatusServiceUnavailable, "FAULT")
		case 4:
			if luck*50-4 < 0.1 {
				<-r.Context().Done()
				return true
			}
		case 5:
			_, _ = fmt.Fprint(w, "<html>FAULT 4</html>")
			return true
		case 6:
			_, _ = fmt.Fprint(w, `{"choices":[{"finish_reason":"abort","message":{"content":"FAULT"}}]}`)
			return true
		case 7:
			_, _ = fmt.Fprint(w, `{"choices":[]}`)
			return true
		case 8:
			m.Replies.Add(int64(max(chat.N, 1)))
			return say(w, chat, `{"content":null}`)
		case 9:
			chat.N = 1
			m.Answer(w, chat)
			return true
		}
		return false
	}
}

func TestFaultsLoseNothing(t *testing.T) {
	t.Parallel()
	m := newMock(t, nil)
	m.Lapses = 0.1
	m.setFault(everyFault(m))
	s := newStudy(t, 100, "", `timeout = "1s"`, m.endpoint)
	s.must(s.run())
	s.wantWhole(100 * 3 * 6)
	for key, chain := range s.attempts() {
		for i, a := range chain {
			if strings.Contains(a.Reply, "FAULT") || i > 0 && chain[i-1].Outcome == "rating" {
				t.Fatalf("%v has the attempts %+v", key, chain)
			}
		}
	}
}

func TestFallsBackFromSeveralChoices(t *testing.T) {
	t.Parallel()
	for _, most := range []int{1, 4} {
		var refused atomic.Int64
		m := newMock(t, func(w http.ResponseWriter, _ *http.Request, chat standin.Request, _ float64) bool {
			return chat.N > most && refused.Add(1) > 0 && status(w, http.StatusBadRequest, "too many")
		})
		s := newStudy(t, 50, "", "concurrency = 4", m.endpoint)
		s.must(s.run())
		if s.wantWhole(50 * 3 * 6); refused.Load() > 12 {
			t.Errorf("at most %d: %d requests were refused", most, refused.Load())
		}
	}
	m := newMock(t, nil)
	m.setFault(func(w http.ResponseWriter, _ *http.Request, chat standin.Request, _ float64) bool {
		chat.N = 1
		m.Answer(w, chat)
		return true
	})
	s := newStudy(t, 50, "", "", m.endpoint)
	s.must(s.run())
	if s.wantWhole(50 * 3 * 6); m.requests()[50*3*6-1]["n"] != nil {
		t.Error("n is still sent to a server that ignores it")
	}
}

func TestHonoursRetryAfter(t *testing.T) {
	t.Parallel()
	var first atomic.Pointer[time.Time]
	m := newMock(t, func(w http.ResponseWriter, _ *http.Request, _ standin.Request, _ float64) bool {
		if first.CompareAndSwap(nil, new(time.Now())) {
			w.Header().Set("Retry-After", "1")
			return status(w, http.StatusTooManyRequests, "wait")
		}
		if time.Since(*first.Load()) < time.Second {
			t.Error("asked again too early")
		}
		return false
	})
	s := newStudy(t, 3, humor, "concurrency = 1", m.endpoint)
	s.must(s.run())
	s.wantWhole(18)
}

func TestHopelessRunsEnd(t *testing.T) {
	t.Parallel()
	for want, code := range map[string]int{"API key": 401, "model's name": 404, "omit": 400, "stays down": 500} {
		m := newMock(t, func(w http.ResponseWriter, _ *http.Request, _ standin.Request, _ float64) bool {
			return status(w, code, "no")
		})
		s := newStudy(t, 1000, "", `patience = "300ms"`, m.endpoint)
		s.wantError(s.run(), want)
		if s.wantWhole(0); len(m.requests()) > 200 {
			t.Errorf("status %d was tried %d times", code, len(m.requests()))
		}
	}
	m := newMock(t, nil)
	m.Name = "another"
	s := newStudy(t, 1, "", "", m.endpoint)
	s.wantError(s.run(), `no model "m"; the server has another`)
}

func TestOneBadWordHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	m := newMock(t, func(w http.ResponseWriter, _ *http.Request, chat standin.Request, _ float64) bool {
		return chat.Word() == "w7" && status(w, http.StatusBadRequest, "filtered")
	})
	s := newStudy(t, 20, humor, "", m.endpoint)
	s.wantError(s.run(), `6 repetitions, which are left for another run; the last was "w7"`)
	s.wantWhole(19 * 6)
	s.setWords(40)
	s.wantError(s.run(), "6 repetitions")
	s.wantWhole(39 * 6)
	m.setFault(nil)
	s.must(s.run())
	s.wantWhole(40 * 6)
}

func TestASeedThatCrashesTheServerIsReplaced(t *testing.T) {
	t.Parallel()
	var fatal atomic.Uint64
	m := newMock(t, func(w http.ResponseWriter, _ *http.Request, chat standin.Request, _ float64) bool {
		fatal.CompareAndSwap(0, chat.Seed)
		return chat.Seed == fatal.Load() && status(w, http.StatusInternalServerError, "format error")
	})
	s := newStudy(t, 2, humor, "", m.endpoint)
	s.must(s.run())
	s.wantWhole(12)
}

func TestADeadReplicaIsBenchedAndProbed(t *testing.T) {
	t.Parallel()
	// The sound one slows to a crawl until the other is back, so that the run outlasts the bench.
	var failures atomic.Int64
	flaky := newMock(t, func(w http.ResponseWriter, _ *http.Request, _ standin.Request, _ float64) bool {
		return failures.Add(1) <= 12 && reset(w)
	})
	sound := newMock(t, func(http.ResponseWriter, *http.Request, standin.Request, float64) bool {
		if flaky.Replies.Load() == 0 {
			time.Sleep(200 * time.Millisecond)
		}
		return false
	})
	s := newStudy(t, 100, "", "concurrency = 4", flaky.endpoint, sound.endpoint)
	s.must(s.run())
	if s.wantWhole(100 * 3 * 6); flaky.Replies.Load() == 0 || sound.Replies.Load() == 0 {
		t.Errorf("the replicas gave %d and %d replies", flaky.Replies.Load(), sound.Replies.Load())
	}
}
