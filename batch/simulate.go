package batch

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"idio/core"
	"idio/data"
	"idio/data/analysis"
	"idio/data/norms"
	"idio/data/simulate"
	"idio/data/table"
)

func (a *app) simulateCommand() *cobra.Command {
	var s simulate.Study
	var words string
	var likert bool
	command := &cobra.Command{Use: "simulate", Short: "Generate ratings with known variances", Args: cobra.NoArgs,
		Long: `Generate ratings with known variances.

Here --models and --norms take a number (10 and 1 by default) or names. Ratings
are continuous, unless the norms are the paper's: name those, or say --likert.
An --out that is a folder, or ends in a slash, gets a file for each norm.`,
		Example: "  idio simulate --words 107083 --norms 14 --likert --missing 0.005 --out paper/",
		RunE: func(command *cobra.Command, _ []string) error {
			if err := a.describeSimulation(&s, words, likert); err != nil {
				return err
			}
			a.notify("these ratings are simulated")
			return a.writeSimulation(command.Context(), s)
		}}
	flags := command.Flags()
	flags.StringVar(&words, "words", "1000", "a number of made-up words, or a word list's file")
	flags.IntVar(&s.Reps, "reps", 5, "repetitions")
	for i, variance := range (core.Components{1, 0.3, 0.4, 0.5}) {
		flags.Float64Var(&s.Variance[i], analysis.ComponentNames[i], variance, "the "+analysis.ComponentNames[i]+" variance")
	}
	flags.Float64Var(&s.Slopes, "slopes", 0, "models stretch the trait by factors from 1-`S` to 1+S")
	flags.Float64Var(&s.Missing, "missing", 0, "the chance that a rating is left out")
	flags.BoolVar(&likert, "likert", false, "round and clip to the scales of the paper's norms, or to 1-7")
	flags.BoolVar(&s.Shuffle, "shuffle", false, "write the rows in random order")
	return command
}

// number reads a flag's values as one count, if that is what they are.
func number(values []string, otherwise int) (n int, ok bool) {
	if len(values) == 0 {
		return otherwise, true
	}
	n, err := strconv.Atoi(values[0])
	return n, err == nil && len(values) == 1
}

func (a *app) describeSimulation(s *simulate.Study, words string, likert bool) (err error) {
	nWords, madeUp := number([]string{words}, 0)
	nModels, numbered := number(a.flags.models, 10)
	nNorms, unnamed := number(a.flags.norms, 1)
	switch {
	case madeUp && (nWords < 1 || nWords > data.MaxWords), numbered && (nModels < 1 || nModels > data.MaxModels),
		unnamed && (nNorms < 1 || nNorms > data.MaxNorms), s.Reps < 1 || s.Reps > data.MaxRep:
		return usagef("there can be from 1 to %d words, %d models, %d norms and %d repetitions", data.MaxWords, data.MaxModels, data.MaxNorms, data.MaxRep)
	case !(s.Missing >= 0 && s.Missing < 1):
		return usagef("--missing is at least 0 and below 1")
	case slices.ContainsFunc(s.Variance[:], func(v float64) bool { return !(v >= 0 && v < 1e100) }):
		return usagef("a variance is a number from 0 up")
	}
	if s.Seed = a.flags.seed; madeUp {
		s.Words = simulate.Words(nWords)
	} else if s.Words, err = data.ReadWords(words); err != nil {
		return err
	}
	a.inputs = append(a.inputs, words)
	if numbered {
		s.Models = simulate.Names(simulate.Prefix, nModels)
	} else {
		for _, name := range a.flags.models {
			s.Models = append(s.Models, simulate.Prefix+strings.TrimPrefix(name, simulate.Prefix))
		}
	}
	names := a.flags.norms
	if unnamed {
		names = simulate.Names("norm_", nNorms)
	}
	for i, name := range names {
		own := slices.DeleteFunc(slices.Clone(norms.Paper), func(n norms.Norm) bool { return !data.Names(name, n.ID) })
		switch {
		case len(own) > 0:
		case likert && unnamed && i < len(norms.Paper):
			own = norms.Paper[i : i+1]
		case likert:
			own = []norms.Norm{{ID: name, Min: 1, Max: 7}}
		default:
			own = []norms.Norm{{ID: name}}
		}
		s.Norms = append(s.Norms, own...)
	}
	return nil
}

func (a *app) writeSimulation(ctx context.Context, s simulate.Study) error {
	rows := func(from, to int) table.Table {
		return table.Stream(s.Rows(from, to)).Sized(int((1 - s.Missing) * float64(s.Size()/len(s.Norms)*(to-from))))
	}
	if info, err := os.Stat(a.flags.out); !strings.HasSuffix(a.flags.out, "/") && (err != nil || !info.IsDir()) {
		return a.emit(ctx, rows(0, len(s.Norms)))
	}
	if err := os.MkdirAll(a.flags.out, 0o777); err != nil {
		return err
	}
	ending := map[string]string{"": ".parquet", "table": ".txt", "csv": ".csv", "json": ".json"}[a.flags.format]
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, n := range s.Norms {
		group.Go(func() error { return a.save(ctx, filepath.Join(a.flags.out, filepath.Base(n.ID)+ending), rows(i, i+1)) })
	}
	return group.Wait()
}
