package batch

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"idio/data"
	"idio/data/analysis"
	"idio/data/example/collected"
	"idio/data/table"
)

// source is the study that the paths and the common flags describe.
func (a *app) source(paths []string) (*analysis.Source, error) {
	if a.flags.example {
		if len(paths) > 0 {
			return nil, usagef("--example takes the place of a PATH; give one or the other")
		}
		dir, err := collected.Unpack()
		if err != nil {
			return nil, err
		}
		paths = []string{dir}
	}
	source := analysis.Example()
	if len(paths) > 0 {
		source = analysis.At(paths)
	}
	f := &a.flags
	source.Options, source.Norms, source.HumanFiles, source.HumanColumns = f.Options, f.norms, f.human, f.humanColumns
	source.Selection = analysis.Selection{Models: f.models, Complete: f.AsPublished}
	a.inputs = slices.Concat(a.inputs, paths, f.human, []string{f.onlyWords})
	var err error
	if f.onlyWords != "" {
		source.Selection.Words, err = data.ReadWords(f.onlyWords)
	}
	return source, err
}

// open reads a study, and tells the user what was left out of it.
func (a *app) open(ctx context.Context, source *analysis.Source) (*analysis.Study, error) {
	bar := a.progress()
	s, err := promptly(ctx, func() (*analysis.Study, error) { return source.Open(bar.during(ctx, "reading"), nil) })
	if bar.clear(); err != nil {
		return nil, err
	}
	a.inputs = append(a.inputs, s.Files...)
	a.notify(s.Remarks()...)
	a.notifyUnfinished(ctx, source.Paths)
	return s, nil
}

// promptly does work that stops when the context ends, but gives up waiting for a step
// that can't be interrupted, such as a large sort or the unpacking of a workbook.
func promptly[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value, none T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return none, cmp.Or(err, ctx.Err())
	case <-time.After(500 * time.Millisecond):
	}
	return none, ctx.Err()
}

// tabulate makes a command's table of a study.
type tabulate func(context.Context, *analysis.Study) (table.Table, error)

// studyCommand is a command that prints a table of a study.
func (a *app) studyCommand(name, summary string, run tabulate) *cobra.Command {
	return &cobra.Command{Use: name + " [PATH...]", Short: summary, Args: cobra.ArbitraryArgs, RunE: func(command *cobra.Command, paths []string) error {
		source, err := a.source(paths)
		if err == nil {
			err = a.checkOutput(a.flags.out)
		}
		if err != nil {
			return err
		}
		ctx := command.Context()
		s, err := a.open(ctx, source)
		if err != nil {
			return err
		}
		bar := a.progress()
		t, err := promptly(ctx, func() (table.Table, error) { return run(bar.during(ctx, name), s) })
		if bar.clear(); err != nil {
			return err
		}
		return a.emit(ctx, t)
	}}
}

// viewCommand is a studyCommand that opens the workbench instead when on a terminal.
func (a *app) viewCommand(name, summary string, run tabulate) *cobra.Command {
	command := a.studyCommand(name, summary, run)
	headless := command.RunE
	command.RunE = func(command *cobra.Command, paths []string) error {
		if !a.interactive(command) && !a.look.demo {
			return headless(command, paths)
		}
		return a.openWorkbench(command, paths)
	}
	return command
}
