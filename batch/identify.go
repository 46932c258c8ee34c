package batch

import (
	"context"

	"github.com/spf13/cobra"

	"idio/data/analysis"
	"idio/data/table"
)

func (a *app) identifyCommand() *cobra.Command {
	var probes []string
	var top int
	command := a.viewCommand("identify", "Tell which of the study's models gave some ratings, or list the words that tell them apart",
		func(ctx context.Context, s *analysis.Study) (table.Table, error) {
			if len(probes) == 0 {
				return tabled(analysis.TellingWords(ctx, s, top))
			}
			source := analysis.At(probes)
			source.Options = a.flags.Options
			probe, err := a.open(ctx, source)
			if err != nil {
				return table.Table{}, err
			}
			return tabled(analysis.Identify(ctx, s, probe))
		})
	command.PreRunE = func(*cobra.Command, []string) error {
		if top < 1 || top > 5000 {
			return usagef("--top is from 1 to 5000, not %d", top)
		}
		return nil
	}
	command.Flags().StringArrayVar(&probes, "probe", nil, "ratings of the unknown model in `PATH`; without it, the words to ask for are listed")
	command.Flags().IntVar(&top, "top", 100, "how many words to choose")
	return command
}
