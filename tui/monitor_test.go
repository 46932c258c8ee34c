package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"idio/data/analysis"
	"idio/data/plan"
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
