package batch

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/zeebo/xxh3"

	"idio/data"
	"idio/data/plan"
	"idio/data/table"
	"idio/elicit/design"
	"idio/elicit/telemetry"
)

func (a *app) initCommand() *cobra.Command {
	var study studyFlags
	command := &cobra.Command{
		Use:     "init STUDY",
		Short:   "Start a study: write a commented study.toml in the folder STUDY",
		Example: "  idio init replication --models paper --words psychNorms_vocab.csv",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			var entries []plan.Entry
			for _, name := range a.flags.models {
				if name != "paper" {
					entries = append(entries, plan.Entry{Name: name})
					continue
				}
				for _, preset := range plan.Presets {
					entries = append(entries, plan.Entry{Name: preset.Name, ID: preset.ID})
				}
			}
			draft, err := a.draftStudy(command, args[0], study, entries)
			if err != nil {
				return err
			}
			if !draft.New {
				return fmt.Errorf("%s exists already; edit it, or name another folder", draft.Path())
			}
			if _, err := design.New(draft.Plan, []string{}); err != nil {
				return usageError{err}
			}
			if err := draft.save(command.Context(), a.notify); err != nil {
				return err
			}
			a.notify("name the words and models there, then run 'idio elicit' or 'idio submit' on the folder")
			return nil
		},
	}
	study.register(command)
	return command
}

// studyFlags describe a study on the command line.
type studyFlags struct {
	endpoints                  []string
	model, name, words, keyEnv string
	reps                       int
}

func (f *studyFlags) register(command *cobra.Command) {
	flags := command.Flags()
	flags.StringSliceVar(&f.endpoints, "endpoint", nil, "the server's address, such as http://127.0.0.1:8000/v1; repeat it for replicas")
	flags.StringVar(&f.model, "model", "", "the model, as the server or study.toml names it")
	flags.StringVar(&f.name, "name", "", "the model's name in the results (default: as --model)")
	flags.StringVar(&f.words, "words", "", "the word list: one a line, or a table with a word column")
	flags.StringVar(&f.keyEnv, "key-env", "", "the environment variable that holds the API key (default IDIO_API_KEY)")
	flags.IntVar(&f.reps, "reps", 0, "repetitions of each question, besides the deterministic one (default 5)")
}

func (f studyFlags) entry() plan.Entry {
	entry := plan.Entry{Name: cmp.Or(f.name, f.model), Endpoints: f.endpoints, KeyEnv: f.keyEnv}
	if f.name != "" {
		entry.ID = f.model
	}
	return entry
}

// studyDraft is a study with the flags worked in, of which nothing is written yet.
type studyDraft struct {
	plan.Draft
	amendment plan.Amendment
	words     []string // from --words
}

func (a *app) draftStudy(command *cobra.Command, dir string, f studyFlags, models []plan.Entry) (d studyDraft, err error) {
	d.amendment = plan.Amendment{Reps: f.reps, Norms: a.flags.norms, Models: models}
	if command.Flags().Changed("reps") && (f.reps < 1 || f.reps > plan.MaxReps) {
		return d, usagef("--reps runs from 1 to %d", plan.MaxReps)
	}
	if _, err := (plan.Model{}).WithEndpoints(f.endpoints); err != nil {
		return d, usagef("--endpoint: %w", err)
	}
	if command.Flags().Changed("seed") {
		d.amendment.Seed = &a.flags.seed
	}
	if f.model != "" {
		d.amendment.Models = append(models, f.entry())
	}
	if f.words != "" {
		if d.words, err = data.ReadWords(f.words); err != nil {
			return d, err
		}
		// The study gets a copy, named by its content so that it replaces no other list.
		d.amendment.Words = fmt.Sprintf("words-%08x.csv", uint32(xxh3.HashString(strings.Join(d.words, "\n"))))
	}
	d.Draft, err = plan.Amend(dir, d.amendment)
	return d, err
}

// save amends the plan afresh, under a lock, since other runs may be adding their models too.
func (d studyDraft) save(ctx context.Context, notify func(...string)) error {
	if !d.Changed && d.words == nil {
		return nil
	}
	unlock, err := telemetry.LockStudy(ctx, d.Dir)
	if err != nil {
		return err
	}
	defer unlock()
	if d.words != nil {
		type row struct {
			Word string `col:"word"`
		}
		rows := make([]row, len(d.words))
		for i, word := range d.words {
			rows[i].Word = word
		}
		if err := table.Of(rows).Save(d.WordsPath()); err != nil {
			return err
		}
	}
	fresh, err := plan.Amend(d.Dir, d.amendment)
	if err == nil {
		err = fresh.Save()
	}
	if err == nil && fresh.Changed {
		notify("wrote " + fresh.Path())
	}
	return err
}
