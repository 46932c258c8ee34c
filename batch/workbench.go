package batch

import (
	"context"

	"github.com/spf13/cobra"

	"idio/data/analysis"
	"idio/themes"
)

// Launch says what the workbench is to open, and how it looks.
type Launch struct {
	Command  string // whose view comes first; "idio" where none was named
	Source   *analysis.Source
	WordList string // the file behind the source's selection of words
	Seed     uint64
	Look     themes.Look
	Mouse    bool
	Demo     bool // watch a simulated run, in place of Source
}

// Workbench runs the interactive program until the user leaves it.
type Workbench func(context.Context, Launch) error

// workbenchFlags are the flags that only the workbench heeds.
type workbenchFlags struct {
	theme, glyphs, color string
	mouse, demo          bool
}

func (a *app) registerWorkbench(root *cobra.Command) {
	f, flags := &a.look, root.PersistentFlags()
	flags.StringVar(&f.theme, "theme", "", "the workbench's `THEME`: dark, light, colorblind, 16, mono, or a .toml file")
	complete(root, "theme", themes.Names())
	choose(root, flags, &f.glyphs, "glyphs", "what charts are drawn with (default: as the locale allows)", append([]string{""}, themes.GlyphNames...)...)
	choose(root, flags, &f.color, "color", "the workbench's colours (default: as the terminal allows)", append([]string{""}, themes.DepthNames...)...)
	flags.BoolVar(&f.mouse, "mouse", false, "let the mouse scroll and select in the workbench")
	root.Flags().BoolVar(&f.demo, "demo", false, "watch a simulated run in the workbench")
}

// onScreen reports whether the workbench can be shown, and no table is asked for.
func (a *app) onScreen() bool {
	return a.workbench != nil && !a.flags.batch && a.flags.out == "" && a.flags.format == "" && terminalWidth(a.stdout) > 0
}

// interactive reports whether a command that has a view should open it. A flag of the
// command's own shapes its table, and so asks for the table.
func (a *app) interactive(command *cobra.Command) bool { return a.onScreen() && !ownFlagsSet(command) }

func (a *app) openWorkbench(command *cobra.Command, paths []string) error {
	f := a.look
	if f.demo && (len(paths) > 0 || !a.onScreen()) {
		return usagef("--demo shows the workbench, so it needs a terminal, and takes no PATH, --batch, --format or --out")
	}
	look, err := themes.Choose(f.theme, f.glyphs, f.color)
	if err != nil {
		return usageError{err}
	}
	source, err := a.source(paths)
	if err != nil {
		return err
	}
	source.Follow = true
	return a.workbench(command.Context(), Launch{command.Name(), source, a.flags.onlyWords, a.flags.seed, look, f.mouse, f.demo})
}
