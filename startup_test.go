package main

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"
)

func TestBatchAsksNothingOfASilentTerminal(t *testing.T) {
	if os.Getenv("IDIO_TEST_CHILD") != "" {
		os.Args = []string{"idio", "--batch", "fit"}
		main()
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = []string{"IDIO_TEST_CHILD=1", "TERM=xterm-256color"}
	terminal, err := pty.StartWithSize(child, &pty.Winsize{Rows: 24, Cols: 120})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	output, _ := io.ReadAll(terminal) // ends with an error when the child leaves
	if err := child.Wait(); err != nil || !strings.Contains(string(output), "█") {
		t.Fatalf("%v: %s", err, output)
	}
	for _, query := range []string{"\x1b]11;?", "\x1b]10;?", "\x1b[6n", "\x1b[c"} {
		if strings.Contains(string(output), query) {
			t.Errorf("it sent the query %q", query)
		}
	}
}
