package main

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"golang.org/x/term"
)

func TestTheWorkbenchLeavesATerminalAsItFoundIt(t *testing.T) {
	if args := os.Getenv("IDIO_TEST_CHILD"); args != "" {
		os.Args = strings.Fields(args)
		main()
	}
	for _, c := range []struct {
		args, shows, keys string // without keys, it gets SIGTERM
		status            int
	}{
		{"idio", "idiosyncrasy averages", "q", 0},
		{"idio words --theme light --glyphs ascii --mouse", "2,400 cells", "/\x03", 0},
		{"idio --demo", "running", "", 1},
	} {
		temp := t.TempDir()
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = []string{"IDIO_TEST_CHILD=" + c.args, "TERM=xterm-256color", "TMPDIR=" + temp}
		terminal, err := pty.StartWithSize(child, &pty.Winsize{Rows: 24, Cols: 80})
		if err != nil {
			t.Fatal(err)
		}
		var output []byte
		for chunk := make([]byte, 1<<16); !strings.Contains(string(output), c.shows); {
			n, err := terminal.Read(chunk)
			if output = append(output, chunk[:n]...); err != nil {
				t.Fatalf("%s: %v after %q", c.args, err, output)
			}
		}
		raw, _ := term.GetState(int(terminal.Fd()))
		if _, _ = terminal.WriteString(c.keys); c.keys == "" {
			_ = child.Process.Signal(syscall.SIGTERM)
		}
		rest, _ := io.ReadAll(terminal) // ends with an error when the child leaves
		_ = child.Wait()
		after, _ := term.GetState(int(terminal.Fd()))
		left, _ := os.ReadDir(temp)
		switch _ = terminal.Close(); {
		case child.ProcessState.ExitCode() != c.status || len(left) > 0:
			t.Errorf("%s: ended with %v, and left %v", c.args, child.ProcessState, left)
		case !strings.Contains(string(rest), "\x1b[?1049l") || !strings.Contains(string(rest), "\x1b[?25h") || after != nil && *after == *raw:
			t.Errorf("%s: the terminal is not restored: %q", c.args, rest)
		case strings.Contains(string(output), "\x1b]11;?"):
			t.Errorf("%s: it asked a silent terminal for its colour", c.args)
		}
	}
}
