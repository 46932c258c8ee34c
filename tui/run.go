// Package tui is the interactive workbench.
//
// A view is one function, called for every frame. It asks for the analyses that it shows (see
// package jobs), draws them (packages screen, grid and chart), and says what each key does just
// then. It computes no statistics and does no I/O itself.
package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"golang.org/x/term"

	"idio/data/analysis"
	"idio/elicit/monitor"
	"idio/themes"
)

// Options say what the workbench opens, and how it looks.
type Options struct {
	Command  string // whose view comes first
	Source   *analysis.Source
	WordList string // the file behind the source's selection of words
	Seed     uint64
	Look     themes.Look
	Mouse    bool
	// Demo watches a simulated run, in place of Source.
	Demo bool
}

// Run shows the workbench on the terminal until the user leaves it, or ctx ends.
func Run(ctx context.Context, o Options) (err error) {
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		tty, err := os.Open("/dev/tty")
		if err != nil {
			return errors.New("there is no keyboard for the workbench; --batch prints the results instead")
		}
		_ = tty.Close()
	}
	watched, err := o.watch()
	if err != nil {
		return err
	}
	if watched != nil {
		defer func() { err = errors.Join(err, watched.Close()) }()
	}
	options := []tea.ProgramOption{tea.WithAltScreen(), tea.WithFPS(framesPerSecond), tea.WithoutSignalHandler()}
	if o.Mouse {
		options = append(options, tea.WithMouseCellMotion())
	}
	work, cancel := context.WithCancel(ctx)
	var program *tea.Program
	w := newWorkbench(work, o, watched, os.Stdout, func(f func()) { program.Send(f) })
	program = tea.NewProgram(w, options...)
	context.AfterFunc(work, program.Quit)
	_, err = program.Run()
	cancel()
	w.finish()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

// finish gives cancelled work a moment to clear up, and an export as long as it needs to remove its file.
func (w *workbench) finish() {
	ended := make(chan struct{})
	go func() {
		w.jobs.Wait()
		close(ended)
	}()
	select {
	case <-ended:
	case <-time.After(500 * time.Millisecond):
		w.writing.Lock()
	}
}

// watch opens the monitor of the study, if it is one that can be watched. For the demo, it
// also sets the source.
func (o *Options) watch() (*monitor.Monitor, error) {
	if o.Demo {
		m, err := monitor.Demo()
		if err != nil {
			return nil, fmt.Errorf("can't start the demo: %w", err)
		}
		o.Source, o.Command = analysis.At([]string{m.Dir}), "status"
		o.Source.Name, o.Source.Follow, o.Source.NoCache = "demo", true, true
		return m, nil
	}
	if len(o.Source.Paths) != 1 {
		return nil, nil
	}
	m, err := monitor.Open(o.Source.Paths[0])
	if err == nil {
		m.Words, m.Models = o.WordList, o.Source.Selection.Models
	} else if o.Command == "status" {
		return nil, err
	}
	return m, nil
}
