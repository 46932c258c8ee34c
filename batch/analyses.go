package batch

import (
	"cmp"
	"context"
	"regexp"

	"github.com/spf13/cobra"

	"idio/data/analysis"
	"idio/data/table"
	"idio/elicit/monitor"
)

func tabled[T any](r analysis.Result[T], err error) (table.Table, error) { return r.Table(), err }

func (a *app) fitCommand() *cobra.Command {
	var by, over string
	var leaveOut bool
	command := a.viewCommand("fit", "Split each norm into trait, bias, idiosyncrasy and residual", func(ctx context.Context, s *analysis.Study) (table.Table, error) {
		if leaveOut {
			refits, err := analysis.Influence(ctx, s)
			if by == "model" {
				return refits.Table(), err
			}
			return analysis.Ranges(refits).Table(), err
		}
		if by == "model" {
			return tabled(analysis.VarianceByModel(ctx, s))
		}
		r, err := analysis.Variance(ctx, s, map[string]analysis.Over{"models": analysis.OverModels, "words": analysis.OverWords}[over])
		if by == "dimension" {
			return analysis.ByDimension(r).Table(), err
		}
		return r.Table(), err
	})
	command.PreRunE = func(*cobra.Command, []string) error {
		if leaveOut && by == "dimension" {
			return usagef("--leave-one-out goes by norm or by model")
		}
		return nil
	}
	choose(command, command.Flags(), &by, "by", "a row per norm, per dimension, or per model and norm", "norm", "dimension", "model")
	choose(command, command.Flags(), &over, "intervals", "intervals over other models and words, or over words for these models", "models", "words")
	command.Flags().BoolVar(&leaveOut, "leave-one-out", false, "the range of each share when one model is left out; with --by model, every refit")
	return command
}

func (a *app) wordsCommand() *cobra.Command {
	var q analysis.WordQuery
	var top uint
	var pattern, sign string
	command := a.viewCommand("words", "List the cells with the largest BLUPs", func(ctx context.Context, s *analysis.Study) (table.Table, error) {
		if err := analysis.CheckModel(q.Model, s.Models); q.Model != "" && err != nil {
			return table.Table{}, err
		}
		list, err := analysis.Words(ctx, s, q)
		if err != nil {
			return table.Table{}, err
		}
		return list.Table(), nil
	})
	command.PreRunE = func(*cobra.Command, []string) error {
		q.Top, q.Sign = int(min(top, 1<<40)), map[string]int{"positive": 1, "negative": -1}[sign]
		if pattern != "" {
			expression, err := regexp.Compile(pattern)
			if err != nil {
				return usagef("--match: %v", err)
			}
			q.Match = expression.MatchString
		}
		return nil
	}
	flags := command.Flags()
	flags.UintVar(&top, "top", 20, "the first `N` rows; 0 for all")
	flags.StringVar(&q.Model, "model", "", "only the rows of the model `NAME`; unlike --models, this leaves the fit as it is")
	flags.StringVar(&q.Word, "word", "", "only the rows of `WORD`")
	flags.StringVar(&pattern, "match", "", "only words that match `REGEX`")
	flags.BoolVar(&q.Reverse, "reverse", false, "reverse the order")
	choose(command, flags, &sign, "sign", "only effects of this sign", "", "positive", "negative")
	choose(command, flags, &q.Order, "sort", "the column to rank by", analysis.WordOrders...)
	return command
}

// byModel adds the flag that asks for a table's summary per model.
func byModel(command *cobra.Command, by *string, summary string) *cobra.Command {
	choose(command, command.Flags(), by, "by", "a row per model and norm, or per model: "+summary, "norm", "model")
	return command
}

func (a *app) fingerprintCommand() *cobra.Command {
	var by string
	return byModel(a.viewCommand("fingerprint", "Describe each model: bias, individuality, noise and response style", func(ctx context.Context, s *analysis.Study) (table.Table, error) {
		r, err := analysis.Fingerprints(ctx, s)
		if by == "model" {
			return analysis.ByModel(r).Table(), err
		}
		return r.Table(), err
	}), &by, "the consistency of its bias")
}

func (a *app) nullCommand() *cobra.Command {
	var o analysis.NullOptions
	command := a.viewCommand("null", "Test idiosyncrasy against studies that have none", func(ctx context.Context, s *analysis.Study) (table.Table, error) {
		o.Seed = a.flags.seed
		return tabled(analysis.Null(ctx, s, o))
	})
	command.PreRunE = func(*cobra.Command, []string) error { return checkRuns(o.Runs) }
	command.Flags().IntVar(&o.Runs, "runs", 100, "the number of simulated studies")
	command.Flags().BoolVar(&o.Fair, "fair", false, "test the word-specific part, against models that keep their own use of the scale")
	return command
}

func checkRuns(runs int) error {
	if runs < 1 || runs > 1e6 {
		return usagef("--runs is from 1 to 1000000, not %d", runs)
	}
	return nil
}

func (a *app) specificityCommand() *cobra.Command {
	var by, on string
	command := a.viewCommand("specificity", "Predict each norm from the model's other norms, and from other models'", func(ctx context.Context, s *analysis.Study) (table.Table, error) {
		r, err := analysis.Specificity(ctx, s, on)
		if by == "model" {
			return analysis.SpecificityByModel(r).Table(), err
		}
		return r.Table(), err
	})
	choose(command, command.Flags(), &on, "on", "what is predicted", analysis.Bases...)
	return byModel(command, &by, "the mean of its ratios")
}

func (a *app) alignCommand() *cobra.Command {
	var by string
	return byModel(a.viewCommand("align", "Correlate the models with human norms", func(ctx context.Context, s *analysis.Study) (table.Table, error) {
		r, err := analysis.Align(ctx, s)
		if by == "model" {
			return analysis.AlignByModel(r).Table(), err
		}
		return r.Table(), err
	}), &by, "the Fisher-z mean")
}

func (a *app) splitCommand() *cobra.Command {
	var curves bool
	command := a.viewCommand("split", "Divide idiosyncrasy into scale use and word-specific disagreement", func(ctx context.Context, s *analysis.Study) (table.Table, error) {
		if curves {
			return tabled(analysis.Curves(ctx, s))
		}
		return tabled(analysis.Split(ctx, s))
	})
	command.Flags().BoolVar(&curves, "curves", false, "each model's mean rating at each level of consensus")
	return command
}

func (a *app) kinshipCommand() *cobra.Command {
	return a.viewCommand("kinship", "Measure the distances between models, net of their noise", func(ctx context.Context, s *analysis.Study) (table.Table, error) {
		kin, err := analysis.Kinship(ctx, s)
		return kin.Table(), err
	})
}

func (a *app) auditCommand() *cobra.Command {
	return a.viewCommand("audit", "Account for every row: coverage and exclusions", func(ctx context.Context, s *analysis.Study) (table.Table, error) {
		return tabled(analysis.Audit(ctx, s))
	})
}

func (a *app) exportCommand() *cobra.Command {
	return a.studyCommand("export", "Write every valid rating as a long table", func(_ context.Context, s *analysis.Study) (table.Table, error) {
		return table.Stream(s.Rows()).Sized(s.NumRatings()), nil
	})
}

func (a *app) planCommand() *cobra.Command {
	goal := analysis.DefaultGoal
	command := a.viewCommand("plan", "Size a study from a pilot: words, repetitions and GPU hours", func(ctx context.Context, s *analysis.Study) (table.Table, error) {
		return tabled(analysis.Plan(ctx, s, goal))
	})
	command.PreRunE = func(_ *cobra.Command, paths []string) error {
		goal.Rate = cmp.Or(goal.Rate, monitor.MeasuredRate(paths))
		if !(goal.Precision > 0 && goal.Precision < 1 && goal.Reliability > 0 && goal.Reliability < 1 && goal.Rate >= 0) {
			return usagef("--precision and --reliability lie between 0 and 1, and --rate is not negative")
		}
		return nil
	}
	flags := command.Flags()
	flags.Float64Var(&goal.Precision, "precision", goal.Precision, "the wanted half-width of the idiosyncrasy share's 95% interval over words")
	flags.Float64Var(&goal.Reliability, "reliability", goal.Reliability, "the wanted reliability of a model's deviation on a word")
	flags.Float64Var(&goal.Rate, "rate", 0, "replies per second and GPU (default: as measured in the study)")
	return command
}
