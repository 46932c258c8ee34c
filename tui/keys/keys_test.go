package keys

import (
	"flag"
	"os"
	"testing"
)

var update = flag.Bool("update", false, "write docs/keys.md")

func TestThePageOfKeysIsCurrent(t *testing.T) {
	const path = "../../docs/keys.md"
	if *update {
		if err := os.WriteFile(path, []byte(Markdown()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(path); err != nil || string(page) != Markdown() {
		t.Errorf("docs/keys.md is out of date (%v); run go test ./tui/keys -update", err)
	}
}

func TestNoPressHasTwoMeanings(t *testing.T) {
	for _, key := range All {
		for _, press := range key.Presses {
			if Find(press) != key {
				t.Errorf("%q is both %q and %q", press, Find(press).Help, key.Help)
			}
		}
	}
}
