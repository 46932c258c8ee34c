package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"idio/data/analysis"
	"idio/data/plan"
	"idio/elicit/monitor"
	"idio/elicit/slurm"
	"idio/elicit/telemetry"
)

// newStudy is a study of two models, in which nothing has been collected.
func newStudy(t *testing.T, endpoint string) *analysis.Source {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "words.txt"), strings.Join(numbered("w", 20), "\n"))
	write(t, filepath.Join(dir, plan.File), fmt.Sprintf("words = \"words.txt\"\n[[model]]\nname = \"one\"\nendpoints = [%q]\n[[model]]\nname = \"two\"\nendpoints = [%[1]q]\n", endpoint))
	source := analysis.At([]string{dir})
	source.NoCache, source.Follow = true, true
	return source
}

func TestMonitorBeforeAnythingIsCollected(t *testing.T) {
	u := open(t, Options{Source: newStudy(t, "http://127.0.0.1:1/v1"), Command: "status"})
	u.waitFor("0% done")
	if u.isOn("one", "idle").sees("s start"); u.study != nil {
		t.Error("the Monitor read the ratings, which it doesn't need")
	}
	u.keys("S").sees("nothing to stop")
	u.keys("s space enter").sees("This will ask two from this machine").keys("n").seesNo("started")
	u.keys("2").sees("There are no ratings yet")
}

func TestMonitorOfAPlainFileSaysWhatItIsFor(t *testing.T) {
	o := small(t)
	open(t, o).keys("1").sees("Nothing is being collected here", "idio --demo")
	o.Command = "status"
	if _, err := o.watch(); err == nil {
		t.Error("status opened on a file that can't be watched")
	}
}

func TestDemoIsWatchedFittedStoppedAndResumed(t *testing.T) {
	var dir string
	t.Cleanup(func() {
		if _, err := os.Stat(dir); err == nil {
			t.Errorf("the demo left %s behind", dir)
		}
	})
	u := open(t, Options{Demo: true}).resize(160, 45)
	dir = u.monitor.Dir
	u.until("every model to have ratings", func() bool {
		return u.snapshot != nil && u.snapshot.All.RatingsPerS > 0 && len(where(indices(4), func(i int) bool { return u.snapshot.Models[i].ByNorm[0].Done > 60 })) == 4
	})
	u.sees("simulated", "running", "Throughput", "ratings/s").fits()
	u.keys("tab").sees("f fits this norm").keys("f").sees("Consensus explains", "complete when read")
	u.keys("2").sees("Variance by norm", " ratings/s ").waitFor("stale: ")
	u.keys("1 shift+tab S enter").sees("Stop collecting from").keys("y").waitFor("0 workers")
	u.until("all to stop", func() bool { return !u.snapshot.All.State.Active() })
	u.isOn("stopped").keys("2 F").seesNo("stale")
	u.keys("1")
	for range u.tabs[0].views {
		for _, size := range [][2]int{{1, 1}, {30, 9}, {80, 24}, {160, 45}} {
			u.resize(size[0], size[1]).fits()
		}
		u.keys("tab")
	}
	stoppedAt := u.snapshot.All.Done
	u.keys("s enter y").sees("started").until("the work to resume", func() bool { return u.snapshot.All.Done > stoppedAt })
}

// troubled is a snapshot of 80 workers on a cluster, with faults that no quick run would show.
func troubled() *monitor.Snapshot {
	s := &monitor.Snapshot{Norms: numbered("norm", 14), Alerts: []telemetry.Alert{{Kind: telemetry.Stalled, Model: "model03", Text: "shard 0/8 has had no reply for 5m"}}}
	s.All = monitor.Model{State: monitor.Stalled, Pace: monitor.Pace{RatingsPerS: 8412, ETA: nan}, ByNorm: make([]monitor.Progress, 14), Progress: monitor.Progress{Done: 999, Total: 1000}}
	for i, name := range numbered("model", 10) {
		m := monitor.Model{Name: name, State: monitor.Running, ByNorm: slices.Repeat([]monitor.Progress{{Done: i, Total: 10}}, 14), Pace: monitor.Pace{RatingsPerS: nan, ETA: nan, GPUUse: nan}}
		for step := range m.History {
			m.History[step] = each(indices(telemetry.TrackLength), func(k int) float64 { return []float64{nan, 800, float64(100 * i)}[k/50] })
		}
		s.Models = append(s.Models, m)
		for _, id := range numbered(name+"_", 8) {
			s.Workers = append(s.Workers, monitor.Worker{Model: name, Job: id, State: monitor.Dead, Error: "out of \x1b[1Amemory"})
			s.Jobs = append(s.Jobs, slurm.Job{ID: id, Model: name, State: "PENDING", Reason: "QOSMaxGRESPerUser"})
			s.GPUs = append(s.GPUs, telemetry.GPU{Host: id, Name: "H200", Use: 0.97, Power: telemetry.Unknown})
		}
	}
	return s
}

// watchingTroubled shows that snapshot, with no polls to replace it.
func watchingTroubled(t testing.TB) *user {
	u := open(t, small(t))
	u.monitor, u.snapshot = &monitor.Monitor{}, troubled()
	return u.keys("1")
}

func TestMonitorCallsOutFaultsAndKeepsTheUnknownUnknown(t *testing.T) {
	u := watchingTroubled(t).sees("▲ stalled model03: shard 0/8 has had no reply", "99% done, 8,412 ratings/s, ETA n/a").isOn("model00", "n/a")
	u.keys("tab tab tab").isOn("dead").sees(`out of \x1b[1Amemory`, "H200", "97%").fits()
	u.keys("tab").isOn("PENDING", "QOSMaxGRESPerUser")
	u.keys("4").sees("▲1 ● 8,412/s")
}

func TestFollowsTheAuthorsRawFiles(t *testing.T) {
	dir := t.TempDir()
	grow := func(words int) {
		for j, model := range []string{"phi_4", "gemma"} {
			text := "model_key,backend,endpoint_url,norm,word,raw_response,cleaned_text,cleaned_rating,temperature,retry_attempt,attempt_type\n"
			for i := range 2 * words {
				text += fmt.Sprintf("%s,b,e,humor_engelthaler,w%d,%d,%[3]d,%[3]d,1.0,0,zero_shot\n", model, i/2, 1+i*(j+1)%5)
			}
			write(t, filepath.Join(dir, model+"_offline_temp1.0.csv"), text)
		}
	}
	grow(10)
	source := analysis.At([]string{dir})
	source.NoCache, source.Follow = true, true
	u := open(t, Options{Source: source, Command: "status"})
	u.waitFor("40 repetitions settled")
	u.keys("s").sees("only watches").keys("4").sees("of 20 cells").seesNo("stale")
	grow(15)
	u.waitFor("stale: 20 more since")
	u.keys("f").sees("of 30 cells")
}
