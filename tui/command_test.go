package tui

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"idio/batch"
)

// words returns the arguments that a real shell makes of a command line.
func words(t *testing.T, line string) []string {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("there is no bash")
	}
	out, err := exec.Command("bash", "-c", `idio() { printf '%s\0' "$@"; }; `+line).Output()
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

func TestTheCommandPrintsWhatIsExported(t *testing.T) {
	o := small(t)
	o.Seed = 5
	u, compared := open(t, o), 0
	compare := func(name string) {
		if len(u.offered.command) == 0 {
			return
		}
		line, path := u.commandLine(u.offered.command), filepath.Join(t.TempDir(), "out.csv")
		u.keys("e").answer(path).sees("wrote")
		var stdout, stderr bytes.Buffer
		status := batch.Run(t.Context(), append(words(t, line), "--no-cache"), &stdout, &stderr, nil)
		if exported, _ := os.ReadFile(path); status != 0 || !bytes.Equal(exported, stdout.Bytes()) {
			t.Errorf("%s: %s\nprinted\n%.400s%s\nbut the export is\n%.400s", name, line, &stdout, &stderr, exported)
		}
		compared++
	}
	u.keys("M space enter W").answer(write(t, filepath.Join(t.TempDir(), "my words.txt"), "anchor\nit's $(odd)\n"+strings.Join(numbered("word", 50), "\n")))
	u.eachView(func(name string) {
		compare(name)
		u.keys("enter")
		compare(name + ", drilled into")
	})
	u.keys("2 i")
	compare("intervals over words")
	u.keys("P")
	compare("the fair null")
	u.keys("4 a m too enter ] ] r + / S.\\$\\(|1$ enter")
	compare("filtered words")
	u.keys("- / ctrl+u odd enter a m all enter - enter").sees("it's $(odd) on")
	compare("a word")
	if compared < 30 {
		t.Errorf("only %d views have a command", compared)
	}
}

func TestQuotedWordsReachTheCommandUnchanged(t *testing.T) {
	all := []string{"", "plain", "it's", "a b", "$(x) `y` !z *", "~", "=x", "two\nlines", "\x1b[2J1", "\u202e", "語", `back\slash'`, "\xff"}
	line := "idio " + strings.Join(each(all, quoted), " ")
	if got := words(t, line); !slices.Equal(got, all) || strings.ContainsAny(line, "\x1b\n\u202e") {
		t.Errorf("%q gave %q", line, got)
	}
}
