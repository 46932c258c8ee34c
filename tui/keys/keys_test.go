package keys

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write docs/keys.md")

func TestThePageOfKeysIsCurrent(t *testing.T) {
	const path = "../../docs/keys.md"
	if *update {
		if err := os.WriteFile(path, []byte(markdown()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if page, err := os.ReadFile(path); err != nil || string(page) != markdown() {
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

// markdown is the page docs/keys.md.
func markdown() string {
	var b strings.Builder
	b.WriteString("# Keys\n\n<!-- Written by: go test ./tui/keys -update -->\n\n" +
		"`?` shows this page in the workbench. The bottom line of the screen names the keys that apply to the view.\n" +
		"In a list to choose from, typing narrows the list; in a field for a file, `tab` completes its name.\n" +
		"With `--mouse`, the wheel scrolls and a click picks a tab, a view, a row or a cell.\n")
	for i, k := range All {
		if i == 0 || k.Group != All[i-1].Group {
			fmt.Fprintf(&b, "\n## %s\n\n| key | action |\n|---|---|\n", k.Group)
		}
		fmt.Fprintf(&b, "| `%s` | %s |\n", strings.ReplaceAll(k.Label, " ", "` `"), k.Help)
	}
	b.WriteString("\n## Glossary\n\n| term | meaning |\n|---|---|\n")
	for _, entry := range Glossary {
		fmt.Fprintf(&b, "| %s | %s |\n", entry[0], entry[1])
	}
	return b.String()
}
