package batch

import (
	"slices"

	"github.com/spf13/cobra"
)

var formats = []string{"table", "csv", "json"}

// commonFlags are the flags of every command.
type commonFlags struct {
	batch         bool
	norms, models []string
	format, out   string
	seed          uint64
}

func (f *commonFlags) register(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.BoolVar(&f.batch, "batch", false, "print results instead of opening the workbench")
	flags.StringSliceVar(&f.norms, "norms", nil, "only these norms")
	flags.StringSliceVar(&f.models, "models", nil, "only these models")
	flags.StringVar(&f.format, "format", "", "table, csv or json (default: table, or as --out ends)")
	flags.StringVar(&f.out, "out", "", "write to this file instead of stdout")
	flags.Uint64Var(&f.seed, "seed", 1, "seed for everything random")
}

func (f *commonFlags) check() error {
	if f.format != "" && !slices.Contains(formats, f.format) {
		return usagef("--format is table, csv or json, not %q", f.format)
	}
	return nil
}
