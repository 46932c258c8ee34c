package batch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"idio/data"
	"idio/data/norms"
)

// commonFlags are the flags of every command.
type commonFlags struct {
	batch, example bool
	norms, models  []string
	format, out    string
	seed           uint64

	human        []string
	humanColumns map[string]string
	onlyWords    string
	data.Options
}

func (f *commonFlags) register(root *cobra.Command) {
	flags := root.PersistentFlags()
	flags.BoolVar(&f.batch, "batch", false, "print results instead of opening the workbench")
	flags.BoolVar(&f.example, "example", false, "in place of a PATH, the built-in study of three real, small models")
	flags.StringSliceVar(&f.norms, "norms", nil, "only the norms `a,b`; the paper's may be shortened, as in arousal")
	flags.StringSliceVar(&f.models, "models", nil, "only the models `a,b`")
	flags.StringVar(&f.onlyWords, "only-words", "", "only the words listed in `FILE`")
	flags.StringArrayVar(&f.human, "human", nil, "human norms in `FILE` (repeatable)")
	flags.StringToStringVar(&f.humanColumns, "human-column", nil, "which column of the human norms is which norm, as `NORM=COLUMN`")
	flags.StringToStringVar(&f.Map, "map", nil, "which column of the ratings is which, as `model=rater,word=item,rating=score`")
	flags.BoolVar(&f.AsPublished, "as-published", false, "keep stored ratings, and drop words that any model lacks, as the authors' code does")
	flags.Float64Var(&f.Temperature, "sampled-at", 0, "read the authors' raw files of temperature `T` (default 1)")
	flags.BoolVar(&f.NoCache, "no-cache", false, "neither read nor write the cache")
	choose(root, flags, &f.format, "format", "output format (default: as --out ends, else table on a terminal, else csv)", "", "table", "csv", "json")
	flags.StringVar(&f.out, "out", "", "write to `FILE` instead of stdout")
	flags.Uint64Var(&f.seed, "seed", 1, "seed `N` for everything random")
	flags.Lookup("map").DefValue, flags.Lookup("human-column").DefValue = "", ""
	var ids []string
	for _, n := range norms.Paper {
		ids = append(ids, n.ID)
	}
	complete(root, "norms", ids)
}

func (f *commonFlags) check() error {
	if err := data.CheckMap(f.Map); err != nil {
		return usageError{err}
	}
	return nil
}

// choice is a flag that takes one of a few words.
type choice struct {
	value   *string
	options []string
}

func (c choice) String() string { return *c.value }
func (c choice) Type() string   { return strings.Join(c.options, "|") }
func (c choice) Set(s string) error {
	if !slices.Contains(c.options, s) {
		return fmt.Errorf("it is one of %s", strings.Join(c.options, ", "))
	}
	*c.value = s
	return nil
}

// choose adds a choice whose default is the first option; "" there stands for none.
func choose(command *cobra.Command, flags *pflag.FlagSet, value *string, name, usage string, options ...string) {
	if *value = options[0]; *value == "" {
		options = options[1:]
	}
	flags.Var(choice{value, options}, name, usage)
	complete(command, name, options)
}

func complete(command *cobra.Command, flag string, options []string) {
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(options, cobra.ShellCompDirectiveNoFileComp)) // the flag exists
}

func ownFlagsSet(command *cobra.Command) (set bool) {
	command.LocalNonPersistentFlags().VisitAll(func(f *pflag.Flag) { set = set || f.Changed })
	return set
}
