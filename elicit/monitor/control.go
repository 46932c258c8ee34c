package monitor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"idio/data/plan"
	"idio/elicit/design"
	"idio/elicit/slurm"
	"idio/elicit/telemetry"
)

// ReadOnly says why this user can't start or stop the work, or is nil if they can.
func (m *Monitor) ReadOnly() error {
	if _, raw := m.source.(*rawSource); raw {
		return errors.New("these files are written by the authors' pipeline, which idio only watches")
	}
	if unix.Access(m.Dir, unix.W_OK) != nil {
		return fmt.Errorf("you may watch %s, but not write to it", m.Dir)
	}
	return nil
}

// launch is what starting would do. Models with endpoints are asked from this machine. The
// others go to Slurm where there is one, and else have their servers started here.
type launch struct {
	design             *design.Design
	ask, submit, serve []plan.Model
}

func (m *Monitor) planLaunch(ctx context.Context, names []string) (l launch, err error) {
	if err := m.ReadOnly(); err != nil {
		return l, err
	}
	s, err := m.Poll(ctx)
	if err != nil {
		return l, err
	}
	if l.design, err = design.Load(m.Dir); err != nil {
		return l, err
	}
	models, err := l.design.Select(names)
	if err != nil {
		return l, err
	}
	_, noSlurm := exec.LookPath("sbatch")
	for _, model := range models {
		i := slices.IndexFunc(s.Models, func(seen Model) bool { return seen.Name == model.Name })
		switch {
		case i >= 0 && s.Models[i].State == Finished:
		case len(model.Endpoints) == 0 && noSlurm == nil:
			l.submit = append(l.submit, model) // which leaves out the shards that are under way
		case i >= 0 && s.Models[i].State.Active():
		case len(model.Endpoints) == 0:
			l.serve = append(l.serve, model)
		default:
			l.ask = append(l.ask, model)
		}
	}
	if len(l.ask)+len(l.submit)+len(l.serve) == 0 {
		return l, errors.New("there is nothing to start: it is all finished or under way")
	}
	return l, l.design.CheckJournal(slices.Concat(l.ask, l.submit, l.serve)...)
}

func modelNames(models []plan.Model) (names []string) {
	for _, m := range models {
		names = append(names, m.Name)
	}
	return names
}

func (l launch) String() string {
	var steps []string
	for i, models := range [][]plan.Model{l.ask, l.submit, l.serve} {
		if len(models) > 0 {
			format := [...]string{"ask %s from this machine", "submit %s to Slurm", "serve and ask %s on this machine"}[i]
			steps = append(steps, fmt.Sprintf(format, strings.Join(modelNames(models), ", ")))
		}
	}
	return strings.Join(steps, "; ")
}

// WouldStart says what Start would do, for the user to confirm: "submit phi_4 to Slurm".
func (m *Monitor) WouldStart(ctx context.Context, models ...string) (string, error) {
	l, err := m.planLaunch(ctx, models)
	return l.String(), err
}

// Start starts or resumes the named models, or all that are unfinished, and says what it did.
// The work goes on when this process and its terminal are gone.
func (m *Monitor) Start(ctx context.Context, models ...string) (string, error) {
	l, err := m.planLaunch(ctx, models)
	if err != nil {
		return "", err
	}
	if m.demo != nil {
		m.demo.start(l.design, l.ask)
		return "started: " + l.String(), nil
	}
	if len(l.submit) > 0 {
		_, err = slurm.Submit(ctx, l.design, l.submit, nil)
	}
	return "started: " + l.String(), errors.Join(err, detach(m.Dir, l.ask), detach(m.Dir, l.serve, "--serve"))
}

// detach runs idio elicit in a session of its own, with its output in the study's logs.
func detach(study string, models []plan.Model, args ...string) error {
	if len(models) == 0 {
		return nil
	}
	program, err := os.Executable()
	if err = errors.Join(err, os.MkdirAll(filepath.Join(study, slurm.LogDir), 0o777)); err != nil {
		return err
	}
	name := filepath.Join(study, slurm.LogDir, time.Now().Format("elicit-20060102T150405.log"))
	log, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer log.Close()
	for _, m := range models {
		args = append(args, `--models="`+strings.ReplaceAll(m.Name, `"`, `""`)+`"`) // the flag takes CSV
	}
	command := exec.Command(program, append([]string{"--batch", "elicit", "."}, args...)...)
	command.Dir, command.Stdout, command.Stderr, command.SysProcAttr = study, log, log, &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		return err
	}
	go func() { _ = command.Wait() }() // its heartbeat tells how it ended
	return nil
}

// Stop cancels the jobs of the named models, or of all, and asks their other workers to stop,
// on whatever host. Every reply so far is kept. It says what it did.
func (m *Monitor) Stop(ctx context.Context, models ...string) (string, error) {
	if err := m.ReadOnly(); err != nil {
		return "", err
	}
	p, err := plan.Load(m.Dir)
	if err != nil {
		return "", err
	}
	chosen, err := p.Select(models)
	if err != nil {
		return "", err
	}
	names := modelNames(chosen)
	jobs, err := slurm.Cancel(ctx, m.Dir, func(j slurm.Job) bool { return len(models) == 0 || slices.Contains(names, j.Model) })
	asked := 0
	for _, name := range names {
		for _, slot := range telemetry.Slots(m.Dir, name) {
			h, written, readErr := slot.Read()
			if readErr == nil && slot.Alive(h, time.Since(written)) && !slices.ContainsFunc(jobs, func(j slurm.Job) bool { return j.ID == h.Job }) {
				asked, err = asked+1, errors.Join(err, slot.AskToStop(h.ID))
			}
		}
	}
	return fmt.Sprintf("Slurm tasks cancelled: %d; other workers asked to stop: %d", len(jobs), asked), err
}
