// Package batch is idio's command line: it reads the arguments, runs the headless
// commands, and hands over to the workbench where one is wanted.
package batch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"idio/data/analysis"
	"idio/data/table"
)

// Version is this release of idio.
const Version = "0.1.0"

// app is one run of the program.
type app struct {
	stdout, stderr io.Writer
	flags          commonFlags
	workbench      Workbench
	look           workbenchFlags
	inputs         []string // files that no output may replace
}

// usageError is a mistake on the command line, which ends with status 2.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Run carries out a command line and returns its exit status: 0 done, 1 failed or
// unfinished, 2 wrong usage.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer, workbench Workbench) int {
	a := &app{stdout: stdout, stderr: stderr, workbench: workbench}
	root := a.rootCommand()
	root.SetArgs(append([]string{}, args...))
	root.SetOut(stdout)
	root.SetErr(stderr)
	started := false
	root.PersistentPreRunE = func(*cobra.Command, []string) error {
		started = true
		return a.flags.check()
	}
	command, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil, errors.Is(err, syscall.EPIPE):
		return 0
	case !started, errors.As(err, new(usageError)), errors.As(err, new(analysis.UnknownError)):
		a.notify(fmt.Sprintf("%v (see '%s --help')", err, command.CommandPath()))
		return 2
	case errors.Is(err, context.Canceled):
		a.notify("interrupted")
	default:
		a.notify(err.Error())
	}
	return 1
}

func (a *app) rootCommand() *cobra.Command {
	root := a.fitCommand()
	root.Use, root.Version, root.SilenceErrors, root.SilenceUsage = "idio [COMMAND] [PATH...]", Version, true, true
	root.Short = "Measure machine individuality in word ratings by language models"
	root.Long = `idio splits word ratings by language models into trait (consensus), bias,
idiosyncrasy and residual, and collects such ratings from model servers.

A PATH is a ratings file, a folder of them, or a study folder. With none, idio
uses a simulated example. On a terminal it opens the workbench; with --batch,
or when its output goes elsewhere, it prints a table (by default that of fit).`
	root.Example = `  idio ratings.parquet --human norms.csv
  idio --batch fit ratings.csv --format json
  idio --batch report outputs/ --human psychNorms.zip --out results`
	root.Args = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		// A first word that is no file may be a mistyped command.
		if _, err := os.Stat(args[0]); err != nil && !strings.ContainsAny(args[0], "./") {
			if root.SuggestionsMinimumDistance = 2; len(root.SuggestionsFor(args[0])) > 0 {
				return fmt.Errorf("there is no command or file %q; did you mean %s?", args[0], root.SuggestionsFor(args[0])[0])
			}
		}
		return nil
	}
	a.flags.register(root)
	a.registerWorkbench(root)
	group := func(id, title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: id, Title: title})
		for _, command := range commands {
			command.GroupID = id
			root.AddCommand(command)
		}
	}
	group("analyse", "Analyse:", a.fitCommand(), a.wordsCommand(), a.fingerprintCommand(), a.nullCommand(), a.specificityCommand(),
		a.alignCommand(), a.splitCommand(), a.kinshipCommand(), a.identifyCommand(), a.planCommand(), a.reportCommand())
	group("collect", "Collect:", a.collectCommands()...)
	group("data", "Data:", a.auditCommand(), a.exportCommand(), a.simulateCommand(), a.fetchCommand())
	return root
}

// notify writes lines for the user to stderr.
func (a *app) notify(lines ...string) {
	for _, line := range lines {
		_, _ = fmt.Fprintln(a.stderr, "idio:", table.Inert(line))
	}
}

// terminalWidth is the number of columns of w, or 0 if it is not a terminal.
func terminalWidth(w io.Writer) int {
	f, ok := w.(*os.File)
	if !ok || !term.IsTerminal(int(f.Fd())) {
		return 0
	}
	if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
		return width
	}
	return 80
}
