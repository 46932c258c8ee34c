package server

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"idio/data/plan"
)

// watchdog runs the command in $1. Should idio die, even by SIGKILL, the pipe on descriptor 3
// closes, and the server goes too instead of holding its GPUs.
const watchdog = `{ trap '' TERM; read -r _ <&3; kill -TERM 0; sleep 10; kill -KILL 0; } >/dev/null 2>&1 &
exec bash -c "$1" 3<&-`

// Process is a model server that idio started.
type Process struct {
	Endpoint string
	Exited   <-chan struct{}

	command *exec.Cmd
	leash   *os.File
}

// Launch runs a model's serve command in the study's folder, on a free port of the loopback.
func Launch(m plan.Model, study string, log io.Writer) (*Process, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	port := listener.Addr().(*net.TCPAddr).Port
	if err := listener.Close(); err != nil {
		return nil, err
	}
	collar, leash, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer collar.Close()
	command := exec.Command("bash", "-c", watchdog, "serve", m.Serve)
	command.Dir, command.Stdout, command.Stderr = study, log, log
	command.Env = append(command.Environ(), "MODEL="+m.ID, "PORT="+strconv.Itoa(port), "GPUS="+strconv.Itoa(max(*m.GPUs, 1)))
	command.ExtraFiles, command.SysProcAttr = []*os.File{collar}, &syscall.SysProcAttr{Setpgid: true}
	command.WaitDelay = time.Second
	if err := command.Start(); err != nil {
		_ = leash.Close()
		return nil, err
	}
	exited := make(chan struct{})
	go func() {
		_ = command.Wait() // Ending tells how
		close(exited)
	}()
	return &Process{fmt.Sprintf("http://127.0.0.1:%d/v1", port), exited, command, leash}, nil
}

// Ending says how the server ended, once it has.
func (p *Process) Ending() string { return p.command.ProcessState.String() }

// Stop ends the server and all that it started, and waits up to the given time for that.
func (p *Process) Stop(wait time.Duration) {
	_ = p.leash.Close()
	select {
	case <-p.Exited:
	case <-time.After(wait):
	}
}
