package elicit_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/dustin/go-humanize"

	"idio/elicit/standin"
)

// These tests run the program itself, since they end it as no library call can.

var scratch string

var built = sync.OnceValues(func() ([]byte, error) {
	return exec.Command("go", "build", "-ldflags=-s -w", "-o", scratch, "idio", "idio/scripts/standin").CombinedOutput()
})

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "idio-test"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

func (s *study) command(args ...string) *exec.Cmd {
	if out, err := built(); err != nil {
		s.Fatalf("%v: %s", err, out)
	}
	command := exec.CommandContext(s.Context(), filepath.Join(scratch, "idio"), append([]string{"--batch"}, args...)...)
	command.Env = append(os.Environ(), "XDG_CACHE_HOME="+scratch, "PATH="+scratch+":"+os.Getenv("PATH"))
	return command
}

// idio runs a command that must end with the given status, and returns stdout and stderr.
func (s *study) idio(want int, args ...string) (string, string) {
	s.Helper()
	var stdout, stderr strings.Builder
	command := s.command(args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState.ExitCode() != want {
		s.Fatalf("%v: %v, want status %d\n%s", args, err, want, &stderr)
	}
	return stdout.String(), stderr.String()
}

type modelStatus struct {
	Model, State string
	Done, Total  int
}

func (s *study) status() (rows []modelStatus) {
	out, _ := s.idio(0, "status", s.dir, "--format", "json")
	s.must(json.Unmarshal([]byte(out), &rows))
	return rows
}

func (s *study) await(what string, done func() bool) {
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("still waiting for %s", what)
		}
	}
}

func (s *study) settled() (n int) {
	for _, chain := range s.attempts() {
		if chain[len(chain)-1].Settled {
			n++
		}
	}
	return n
}

func TestSurvivesSignalsAndTornRecords(t *testing.T) {
	t.Parallel()
	m := newMock(t, nil)
	m.Lapses, m.Latency, m.Slots = 0.1, 2*time.Millisecond, make(chan struct{}, 4)
	m.setFault(everyFault(m))
	s := newStudy(t, 500, "", `timeout = "250ms"`, m.endpoint)
	random := rand.New(rand.NewPCG(3, 4))
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGHUP, syscall.SIGKILL, syscall.SIGINT, syscall.SIGKILL, syscall.SIGKILL} {
		run, until := s.command("elicit", s.dir), m.Replies.Load()+500+random.Int64N(800)
		s.must(run.Start())
		s.await("replies", func() bool { return m.Replies.Load() > until })
		s.must(run.Process.Signal(signal))
		want := modelStatus{"m", "stopped", s.settledAfter(run), 500 * 3 * 6}
		if signal == syscall.SIGKILL {
			want.State = "dead"
		} else if run.ProcessState.ExitCode() != 1 {
			t.Errorf("%v: %v", signal, run.ProcessState)
		}
		if got := s.status()[0]; got != want {
			t.Errorf("after %v the status is %v, want %v", signal, got, want)
		}
		open, _ := filepath.Glob(filepath.Join(s.dir, "journal/m/*/*/*.jsonl"))
		for _, path := range open {
			if info, err := os.Stat(path); err == nil && info.Size() > 0 {
				s.must(os.Truncate(path, info.Size()-1-random.Int64N(100)))
			}
		}
	}
	s.idio(0, "elicit", s.dir)
	stored := s.wantWhole(500 * 3 * 6)
	t.Logf("%d of %d replies were asked for twice", m.Replies.Load()-int64(stored), stored)
	if open, _ := filepath.Glob(filepath.Join(s.dir, "journal/m/*/*/*.jsonl")); len(open) > 0 {
		t.Errorf("these parts were never finished: %v", open)
	}
}

func (s *study) settledAfter(run *exec.Cmd) int {
	_ = run.Wait() // the caller looks at how it ended
	return s.settled()
}

func TestSurvivesAFullDisk(t *testing.T) {
	t.Parallel()
	m := newMock(t, nil)
	s := newStudy(t, 200, "", "", m.endpoint)
	run := s.command("elicit", s.dir)
	run.Path, run.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f 100 && exec "$0" "$@"`}, run.Args...)
	out, err := run.CombinedOutput()
	if run.ProcessState.ExitCode() != 1 || !bytes.Contains(out, []byte("can't write the journal")) {
		t.Fatalf("%v: %s", err, out)
	}
	if _, stderr := s.idio(0, "fit", s.dir); !strings.Contains(stderr, fmt.Sprintf("is unfinished: %s of 3,600", humanize.Comma(int64(s.settled())))) {
		t.Errorf("a fit of the part says %q", stderr)
	}
	s.idio(0, "elicit", s.dir)
	s.wantWhole(200 * 3 * 6)
}

func TestTheKeyIsWrittenNowhere(t *testing.T) {
	const key = "sk-test-0123456789abcdef"
	t.Setenv("IDIO_API_KEY", key)
	m := newMock(t, nil)
	m.setFault(func(w http.ResponseWriter, r *http.Request, chat standin.Request, luck float64) bool {
		sent := r.Header.Get("Authorization")
		switch {
		case sent != "Bearer "+key:
			t.Errorf("the header is %q", sent)
		case len(m.requests()) > 100:
			return status(w, http.StatusUnauthorized, "bad "+sent)
		case luck < 0.2:
			return status(w, http.StatusInternalServerError, strings.Repeat(" x", 143)+sent)
		}
		return say(w, chat, fmt.Sprintf(`{"content":%q,"reasoning":%[1]q}`, sent))
	})
	s := newStudy(t, 100, "", "", m.endpoint)
	stdout, stderr := s.idio(1, "elicit", s.dir)
	script, _ := s.idio(0, "submit", s.dir, "--dry-run")
	_, inAddress := s.idio(2, "elicit", s.dir, "--endpoint", "http://user:"+key+"@127.0.0.1/v1")
	everything := fmt.Sprint(stdout, stderr, script, inAddress, s.attempts())
	s.must(filepath.WalkDir(s.dir, func(path string, _ fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // a folder has none
		everything += string(content)
		return err
	}))
	if strings.Contains(everything, key[:6]) || !strings.Contains(stderr, "bad Bearer [API key]") {
		t.Errorf("the key got out; stderr is %q", stderr)
	}
}

func TestFlagsAloneBuildAStudy(t *testing.T) {
	t.Parallel()
	first, second := newMock(t, nil), newMock(t, nil)
	second.Name = "org/it's; $(odd)"
	s := &study{TB: t, dir: filepath.Join(t.TempDir(), "new study")}
	words := filepath.Join(t.TempDir(), "list.txt")
	s.must(os.WriteFile(words, []byte("null\r\nMay\r\nmay\r\n'em\r\n=1+1\r\nword\r\n3:1\r\n{word}\r\n"), 0o600))
	flags := []string{"elicit", s.dir, "--words", words, "--norms", "humor,valence", "--reps", "2", "--endpoint"}

	if out, sample := s.idio(0, append(flags, first.endpoint, "--model", "m", "--dry-run", "--format", "csv")...); !strings.Contains(out, "m,72,48,72") || !strings.Contains(sample, "humor scale") {
		t.Errorf("the dry run says %q and %q", out, sample)
	}
	if _, err := os.Stat(s.dir); err == nil || len(first.requests()) > 0 {
		t.Error("the dry run wrote or sent something")
	}
	s.idio(1, append(flags, first.endpoint, "--model", "mistyped")...)
	s.idio(0, append(flags, first.endpoint, "--model", "m")...)
	s.idio(0, append(flags, second.endpoint, "--model", second.Name)...)
	s.idio(0, "elicit", s.dir, "--reps", "3")
	s.wantWhole(2 * 8 * 3 * 4)
	s.must(os.RemoveAll(filepath.Join(s.dir, "live")))
	if got := fmt.Sprint(s.status()); got != "[{m finished 96 96} {org/it's; $(odd) finished 96 96}]" {
		t.Errorf("the status is %s", got)
	}
	if out, _ := s.idio(0, "fit", s.dir, "--format", "csv"); !strings.Contains(out, "humor_engelthaler,48,8,2,") || !strings.Contains(out, "valence_mohammad,48,8,2,") {
		t.Errorf("the fit is %s", out)
	}
}

func TestServesRestartsAndStops(t *testing.T) {
	t.Parallel()
	s := newStudy(t, 300, "", `serve = 'echo $$ >server.pid; exec standin -model "$MODEL" -port "$PORT" -latency 20ms -slots 2'`)
	serverPID := func() (pid int) {
		text, _ := os.ReadFile(filepath.Join(s.dir, "server.pid"))
		_, _ = fmt.Sscan(string(text), &pid)
		return pid
	}
	run := s.command("elicit", s.dir, "--serve")
	s.must(run.Start())
	s.await("replies", func() bool { return s.settled() > 0 })
	first := serverPID()
	s.must(syscall.Kill(first, syscall.SIGKILL))
	s.await("a second server", func() bool { return serverPID() != first && serverPID() != 0 })
	before := s.settled()
	s.await("more replies", func() bool { return s.settled() > before })

	if finished, _ := filepath.Glob(filepath.Join(s.dir, "journal/m/*/*/*.parquet")); len(finished) == 0 {
		t.Error("the first server's parts are still open")
	}
	s.idio(0, "cancel", s.dir)
	if s.wantWhole(s.settledAfter(run)); run.ProcessState.ExitCode() != 1 || s.status()[0].State != "stopped" {
		t.Errorf("%v, %v", run.ProcessState, s.status())
	}
	s.await("the server's end", func() bool { return syscall.Kill(serverPID(), 0) != nil })

	s.setPlan("", `serve = "exit 7"`)
	if _, stderr := s.idio(1, "elicit", s.dir, "--serve"); !strings.Contains(stderr, "exit status 7") {
		t.Errorf("stderr is %q", stderr)
	}
}
