package batch

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/BurntSushi/toml"
	"github.com/spf13/cobra"

	"idio/data/analysis"
	"idio/data/plan"
	"idio/data/table"
	"idio/elicit"
	"idio/elicit/design"
	"idio/elicit/telemetry"
)

// unknownModel is a model to be asked for the telling words.
type unknownModel struct {
	plan.Entry
	keep    string   // the folder for its replies
	studies []string // whose prompts it gets
}

func (a *app) identifyCommand() *cobra.Command {
	var probes []string
	var top int
	var unknown unknownModel
	command := a.viewCommand("identify", "Tell which of the study's models gave some ratings, or list the words that tell them apart",
		func(ctx context.Context, s *analysis.Study) (table.Table, error) {
			if len(probes) == 0 {
				telling, err := analysis.TellingWords(ctx, s, top)
				if err != nil || unknown.Name == "" {
					return telling.Table(), err
				}
				if unknown.keep == "" {
					if unknown.keep, err = os.MkdirTemp("", "idio-identify"); err != nil {
						return table.Table{}, err
					}
					defer os.RemoveAll(unknown.keep)
				}
				if err := a.ask(ctx, unknown, telling); err != nil {
					return table.Table{}, err
				}
				probes = []string{unknown.keep}
			}
			source := analysis.At(probes)
			source.Options = a.flags.Options
			probe, err := a.open(ctx, source)
			if err != nil {
				return table.Table{}, err
			}
			return tabled(analysis.Identify(ctx, s, probe))
		})
	command.PreRunE = func(_ *cobra.Command, paths []string) error {
		unknown.studies = paths
		switch asked := len(unknown.Endpoints) > 0; {
		case top < 1 || top > 5000:
			return usagef("--top is from 1 to 5000, not %d", top)
		case asked != (unknown.Name != "") || asked && len(probes) > 0:
			return usagef("give either --probe, or --endpoint with --model")
		}
		if _, err := os.Stat(filepath.Join(unknown.keep, plan.File)); unknown.keep != "" && err == nil {
			return usagef("%s is a study already; give it as --probe, or --keep a new folder", unknown.keep)
		}
		return nil
	}
	flags := command.Flags()
	flags.StringArrayVar(&probes, "probe", nil, "ratings of the unknown model in `PATH`")
	flags.StringSliceVar(&unknown.Endpoints, "endpoint", nil, "ask the unknown model at this server's `URL`")
	flags.StringVar(&unknown.Name, "model", "", "the unknown model's `NAME` on that server")
	flags.StringVar(&unknown.keep, "keep", "", "keep its replies as a study in the folder `DIR`")
	flags.IntVar(&top, "top", 100, "how many words to choose")
	return command
}

// ask collects one rating of each telling word on each of their norms, with the study's own prompts and temperature.
func (a *app) ask(ctx context.Context, m unknownModel, telling analysis.Result[analysis.TellingRow]) error {
	const list = "words.csv"
	settings := map[string]any{"words": list, "reps": 1, "deterministic": false, "seed": a.flags.seed, "model": []plan.Entry{m.Entry}}
	for _, study := range m.studies {
		if p, err := plan.Load(study); err == nil {
			settings["norm"], settings["temperature"] = p.Own, p.Temperature
		}
	}
	var ids []string
	for _, row := range telling.Rows {
		ids = append(ids, row.Norm)
	}
	slices.Sort(ids)
	settings["norms"] = slices.Compact(ids)
	text, err := toml.Marshal(settings)
	if err = cmp.Or(err, os.MkdirAll(m.keep, 0o777), a.checkOutput(filepath.Join(m.keep, list))); err != nil {
		return err
	}
	if err := cmp.Or(telling.Table().Save(filepath.Join(m.keep, list)), table.WriteBytes(filepath.Join(m.keep, plan.File), text)); err != nil {
		return err
	}
	p, err := plan.Load(m.keep)
	if err != nil {
		return err
	}
	d, err := design.New(p, nil)
	if err != nil {
		return err
	}
	bar := a.progress()
	defer bar.clear()
	return elicit.Run(ctx, elicit.Job{Design: d, Model: p.Models[0], Shard: design.Whole, Notify: func(text string) { a.notify(text) },
		Beat: func(h telemetry.Heartbeat) { bar.update(summarize([]telemetry.Heartbeat{h})) }})
}
