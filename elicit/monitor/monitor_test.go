package monitor

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"idio/data/journal"
	"idio/data/plan"
	"idio/elicit/design"
	"idio/elicit/telemetry"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, dir string) *Monitor {
	m, err := Open(dir)
	must(t, err)
	t.Cleanup(func() { must(t, m.Close()) })
	return m
}

func poll(t testing.TB, m *Monitor) *Snapshot {
	s, err := m.Poll(t.Context())
	must(t, err)
	return s
}

func await(t *testing.T, m *Monitor, holds func(*Snapshot) bool) *Snapshot {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if s := poll(t, m); holds(s) {
			return s
		} else if time.Now().After(deadline) {
			t.Fatalf("still %+v", s.Workers)
		}
	}
}

// cluster writes the heartbeats of workers on other hosts, each with 1,000 repetitions of every
// question done at 100 a second. alter may change one, and returns its age.
func cluster(t testing.TB, words, models, shards int, alter func(*telemetry.Heartbeat) time.Duration) string {
	dir, list, text := t.TempDir(), strings.Builder{}, "words = 'words.txt'\n"
	for i := range words {
		fmt.Fprintln(&list, "word", i)
	}
	for i := range models {
		text += fmt.Sprintf("[[model]]\nname = 'm%d'\n", i)
	}
	must(t, os.WriteFile(filepath.Join(dir, "words.txt"), []byte(list.String()), 0o600))
	must(t, os.WriteFile(filepath.Join(dir, plan.File), []byte(text), 0o600))
	d, err := design.Load(dir)
	must(t, err)
	for _, m := range d.Models {
		for i := range shards {
			slot := telemetry.SlotOf(dir, m.Name, design.Shard{I: i, N: shards})
			release, err := slot.Claim(t.Context(), nil)
			must(t, err)
			release()
			h := &telemetry.Heartbeat{Model: m.Name, Shard: slot.Shard, Host: fmt.Sprint("node", i), Time: time.Now(), State: telemetry.Running,
				Fingerprint: d.Fingerprint, Done: map[string][]int{}, Window: 30, Recent: telemetry.Counts{Settled: 3000, Replies: 3000},
				Servers:  []telemetry.Server{telemetry.NewServer("http://127.0.0.1:8000/v1")},
				GPUs:     []telemetry.GPU{{UUID: fmt.Sprint(m.Name, i), Use: 0.5}},
				Failures: slices.Repeat([]telemetry.Failure{{Reply: strings.Repeat("no ", 50)}}, 8)}
			for _, q := range d.Questions {
				h.Done[q.ID] = make([]int, shards)
				h.Done[q.ID][i] = 1000
				must(t, os.MkdirAll(filepath.Join(dir, journal.Dir, m.Name, q.ID), 0o700))
			}
			age := alter(h)
			h.Time = h.Time.Add(-age)
			telemetry.Spread(&h.History, 100*80*3600, h.Time, 80*time.Hour)
			must(t, slot.Write(h))
			must(t, os.Chtimes(filepath.Join(dir, "live", m.Name, slot.Shard.Label()+".json"), time.Time{}, time.Now().Add(-age)))
		}
	}
	return dir
}

func TestWorkersOnOtherHosts(t *testing.T) {
	dir := cluster(t, 3000, 2, 2, func(h *telemetry.Heartbeat) time.Duration {
		if h.Model == "m0" { // clocks that disagree
			h.Time = h.Time.Add(time.Duration(2*h.Shard.I-1) * time.Hour)
		} else if h.Shard.I == 1 {
			return time.Minute
		}
		return 0
	})
	s := poll(t, open(t, dir))
	sound, halved := s.Models[0], s.Models[1]
	if sound.State != Running || sound.Progress != (Progress{30_000, 270_000}) || sound.RatingsPerS != 200 || sound.ETA < 1200 || sound.ETA > 1300 {
		t.Errorf("%+v, %+v", sound.Progress, sound.Pace)
	}
	if low, high := slices.Min(sound.History[1]), slices.Max(sound.History[1]); !(low > 185 && high < 215) {
		t.Errorf("history runs from %v to %v", low, high)
	}
	if !math.IsNaN(sound.KVCache) || !math.IsNaN(sound.TokensPerS) || !math.IsNaN(sound.LatencyP50) || sound.GPUUse != 0.5 {
		t.Errorf("what nobody reported shows as %+v", sound.Pace)
	}
	if halved.RatingsPerS != 100 || s.Workers[3].State != Dead || len(s.Alerts) != 1 || s.Alerts[0].Kind != telemetry.Dead {
		t.Errorf("%+v, %+v", s.Workers, s.Alerts)
	}
	if got := s.OfNorm("valence_mohammad"); got != (Progress{8000, 72_000}) || s.All.RatingsPerS != 300 || len(s.GPUs) != 3 {
		t.Errorf("%+v, %+v", got, s.All.Pace)
	}
}

func TestHeartbeatsOfAnotherPlanAreNotBelieved(t *testing.T) {
	dir := cluster(t, 3000, 1, 1, func(h *telemetry.Heartbeat) time.Duration { h.State = telemetry.Finished; return 0 })
	m := open(t, dir)
	before := poll(t, m).All.Progress
	must(t, os.WriteFile(filepath.Join(dir, "words.txt"), []byte("other\n"), 0o600))
	if after := poll(t, m).All; before.Done != 15_000 || after.Progress != (Progress{0, 90}) || after.State != Idle {
		t.Errorf("%v, then %v and %s", before, after.Progress, after.State)
	}
}

func TestDemoRunsStopsResumesAndLeavesNothing(t *testing.T) {
	m, err := Demo()
	must(t, err)
	s := await(t, m, func(s *Snapshot) bool { return s.All.Workers == 4 && s.All.Done > 0 && s.All.RatingsPerS > 0 })
	if _, err := m.Start(t.Context()); !s.Simulated || err == nil {
		t.Errorf("simulated is %t, and a second start gives %v", s.Simulated, err)
	}
	_, err = m.Stop(t.Context())
	must(t, err)
	stopped := await(t, m, func(s *Snapshot) bool { return s.All.State == Stopped })
	if what, err := m.WouldStart(t.Context(), "simulated-slow"); what != "ask simulated-slow from this machine" {
		t.Errorf("%q, %v", what, err)
	}
	_, err = m.Start(t.Context(), "simulated-slow")
	must(t, err)
	s = await(t, m, func(s *Snapshot) bool { return s.All.Done > stopped.All.Done })
	if s.Models[0].Done != stopped.Models[0].Done || len(s.Alerts) > 0 {
		t.Errorf("%+v, %v", s.Workers, s.Alerts)
	}
	must(t, m.Close())
	if _, err := os.Stat(m.Dir); err == nil {
		t.Errorf("%s is left", m.Dir)
	}
}

func TestFollowsTheAuthorsFiles(t *testing.T) {
	dir := t.TempDir()
	path, start := filepath.Join(dir, "phi_4_offline_temp1.0.csv"), time.Now().Add(-10*time.Second)
	text := "model_key,backend,endpoint_url,norm,word,raw_response,cleaned_text,cleaned_rating,temperature,retry_attempt,attempt_type\n"
	grow := func(more string, at time.Time) {
		text += more
		must(t, os.WriteFile(path, []byte(text), 0o600))
		must(t, os.Chtimes(path, at, at))
	}
	const row = `phi_4,b,e,humor_engelthaler,null,"""4""",4,4,1.0,0,zero_shot` + "\n"
	grow(row+"phi_4,b,e,humor_engelthaler,slur,\"\"\"I cannot\"\"\",\"I\n", start)
	m := open(t, dir)
	if got := poll(t, m).All; got.Progress != (Progress{1, 0}) || !math.IsNaN(got.RatingsPerS) || !math.IsNaN(got.ETA) || m.ReadOnly() == nil {
		t.Errorf("at first: %+v, %+v", got.Progress, got.Pace)
	}
	grow("cannot\",NO_NUMBER_FOUND,1.0,0,zero_shot\n"+strings.Repeat(row, 99)+strings.Replace(row, ",0,zero_shot", ",4,retry_s4_refusal", 1), start.Add(10*time.Second))
	s := poll(t, m)
	if got := s.Models[0]; got.Name != "phi_4" || got.Done != 101 || got.RatingsPerS > 10 || got.RatingsPerS < 1 || got.Refused != 1.0/102 ||
		got.Retried != 1.0/102 || len(s.Failures) != 1 || s.Failures[0].Word != "slur" {
		t.Errorf("later: %+v, %+v, %+v", got.Progress, got.Pace, s.Failures)
	}
}

// BenchmarkWatch watches 80 workers on a study of the paper's size.
func BenchmarkWatch(b *testing.B) {
	dir := cluster(b, 107_083, 10, 8, func(*telemetry.Heartbeat) time.Duration { return 0 })
	b.Run("first look", func(b *testing.B) {
		for b.Loop() {
			poll(b, open(b, dir))
		}
	})
	b.Run("later looks", func(b *testing.B) {
		m := open(b, dir)
		poll(b, m)
		for b.Loop() {
			poll(b, m)
		}
	})
}
