package batch

import (
	"context"

	"github.com/spf13/cobra"

	"idio/data/analysis"
)

// Launch says what the workbench is to open.
type Launch struct {
	Command string // whose view comes first; "idio" where none was named
	Source  *analysis.Source
	Seed    uint64
}

// Workbench runs the interactive program until the user leaves it.
type Workbench func(context.Context, Launch) error

func (a *app) registerWorkbench(*cobra.Command) {}

// interactive reports whether a command that has a view should open it. A flag of the
// command's own shapes its table, and so asks for the table.
func (a *app) interactive(command *cobra.Command) bool {
	return a.workbench != nil && !a.flags.batch && a.flags.out == "" && a.flags.format == "" &&
		terminalWidth(a.stdout) > 0 && !ownFlagsSet(command)
}

func (a *app) openWorkbench(command *cobra.Command, source *analysis.Source) error {
	source.Follow = true
	return a.workbench(command.Context(), Launch{Command: command.Name(), Source: source, Seed: a.flags.seed})
}
