package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"idio/data/analysis"
	"idio/data/table"
)

const (
	topWords     = 1000
	tellingWords = 100
	// Past this many models, figures that name each one can't be read, and refitting without each is slow.
	maxNamedModels = 50
)

type part struct {
	title string
	fill  func(context.Context, *section) error
}

func (w *writer) parts() []part {
	return []part{
		{"Variance", w.variance}, {"Scale use or real disagreement", w.split}, {"Null tests", w.null},
		{"Specificity", w.specificity}, {"Human alignment", w.alignment}, {"Fingerprints", w.fingerprints},
		{"Oddest words", w.words}, {"Kinship", w.kinship}, {"Telling words", w.telling}, {"Planning", w.plan}, {"Data", w.audit},
	}
}

func percent(share float64) string {
	return table.Column{Kind: table.Share}.Show(table.Value{Number: share})
}

// span gives the lowest and highest of the values that are known.
func span[T any](rows []T, value func(T) float64) (low, high float64) {
	if values := analysis.Known(rows, value); len(values) > 0 {
		return slices.Min(values), slices.Max(values)
	}
	return math.NaN(), math.NaN()
}

func (w *writer) fewModels() bool { return len(w.study.Models) <= maxNamedModels }

func (w *writer) variance(ctx context.Context, s *section) error {
	fits, err1 := analysis.Variance(ctx, w.study, analysis.OverModels)
	overWords, err2 := analysis.Variance(ctx, w.study, analysis.OverWords)
	models, err3 := analysis.VarianceByModel(ctx, w.study)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return err
	}
	shares, dimensions := analysis.MeanShares(fits), analysis.ByDimension(fits)
	low, high := span(fits.Rows, func(r analysis.VarianceRow) float64 { return r.Idiosyncrasy })
	s.Text = fmt.Sprintf("On average trait is %s of a norm's variance, bias %s, idiosyncrasy %s (from %s to %s) and residual %s. "+
		"The intervals in fit.csv generalise over models and words; those in fit_these_models.csv over words alone.",
		percent(shares.Trait), percent(shares.Bias), percent(shares.Idiosyncrasy), percent(low), percent(high), percent(shares.Residual))
	s.add("fit", fits.Table())
	s.add("fit_these_models", overWords.Table())
	s.add("fit_by_dimension", dimensions.Table())
	s.add("fit_by_model", models.Table())
	if !w.fewModels() {
		s.Figures = append(s.Figures, varianceFigure(dimensions.Rows, nil))
		s.Notices = append(s.Notices, fmt.Sprintf("with over %d models, figures of single models and fit --leave-one-out are left out of the report", maxNamedModels))
		return nil
	}
	s.Figures = append(s.Figures, varianceFigure(dimensions.Rows, analysis.ModelsByDimension(models).Rows))
	refits, err := analysis.Influence(ctx, w.study)
	s.add("fit_leave_one_out", analysis.Ranges(refits).Table())
	return err
}

func (w *writer) split(ctx context.Context, s *section) error {
	fits, err1 := analysis.Variance(ctx, w.study, analysis.OverModels)
	split, err2 := analysis.Split(ctx, w.study)
	curves, err3 := analysis.Curves(ctx, w.study)
	if err := cmp.Or(err1, err2, err3); err != nil {
		return err
	}
	if len(curves.Rows) == 0 {
		return leftOut{errors.New("no norm could be fitted")}
	}
	s.Text = fmt.Sprintf("A model that stretches the scale, or sits on its floor, adds to idiosyncrasy without any view of its own. "+
		"On average %s of the variance is such scale use, and %s is disagreement about specific words.",
		percent(analysis.Mean(split.Rows, func(r analysis.SplitRow) float64 { return r.ScaleUse })),
		percent(analysis.Mean(split.Rows, func(r analysis.SplitRow) float64 { return r.Specific })))
	s.add("split", split.Table())
	s.add("split_curves", curves.Table())
	if s.Figures = append(s.Figures, splitFigure(w.study, fits.Rows, split.Rows)); w.fewModels() {
		s.Figures = append(s.Figures, curvesFigure(w.study, curves.Rows))
	}
	return nil
}

func (w *writer) null(ctx context.Context, s *section) error {
	r, err := analysis.Null(ctx, w.study, analysis.NullOptions{Runs: w.Runs, Seed: w.Seed})
	if err != nil {
		return err
	}
	_, share := span(r.Rows, func(r analysis.NullRow) float64 { return r.MaxShare })
	_, p := span(r.Rows, func(r analysis.NullRow) float64 { return r.P })
	if math.IsNaN(p) {
		return leftOut{errors.New("no norm has repetitions that differ")}
	}
	s.Text = fmt.Sprintf("In %d simulated studies without idiosyncrasy per norm, the largest share found was %s; the largest p is %.4f. ", w.Runs, percent(share), p)
	if s.add("null", r.Table()); !w.Fair {
		s.Text += "Scale use alone passes this test; report --fair adds one that it does not pass."
		return nil
	}
	r, err = analysis.Null(ctx, w.study, analysis.NullOptions{Runs: w.Runs, Seed: w.Seed, Fair: true})
	_, p = span(r.Rows, func(r analysis.NullRow) float64 { return r.P })
	s.Text += fmt.Sprintf("Against the fair null, in which each model keeps its own use of the scale, the largest p is %.4f.", p)
	s.add("null_fair", r.Table())
	return err
}

func (w *writer) specificity(ctx context.Context, s *section) error {
	var byBasis [][]analysis.ModelSpecificityRow
	for _, basis := range analysis.Bases {
		r, err := analysis.Specificity(ctx, w.study, basis)
		if err != nil {
			return err
		}
		models := analysis.SpecificityByModel(r)
		s.add("specificity_"+basis, r.Table())
		s.add("specificity_"+basis+"_by_model", models.Table())
		byBasis = append(byBasis, models.Rows)
	}
	if len(analysis.Known(slices.Concat(byBasis...), func(r analysis.ModelSpecificityRow) float64 { return r.Within })) == 0 {
		return leftOut{errors.New("it needs two models, two norms, and 50 words rated on every norm")}
	}
	s.Text = "A ratio above 1 says that a model's other norms predict its values better than other models' do."
	for i, rows := range byBasis {
		if low, high := span(rows, func(r analysis.ModelSpecificityRow) float64 { return r.Ratio }); !math.IsNaN(low) {
			s.Text += fmt.Sprintf(" On %s the models' mean ratios run from %.2f to %.2f.", basisNames[i], low, high)
		}
	}
	if w.fewModels() {
		s.Figures = append(s.Figures, specificityFigure(byBasis))
	}
	return nil
}

func (w *writer) alignment(ctx context.Context, s *section) error {
	r, err := analysis.Align(ctx, w.study)
	if errors.Is(err, analysis.ErrNoHuman) {
		return leftOut{err}
	}
	models := analysis.AlignByModel(r)
	if low, high := span(models.Rows, func(m analysis.ModelAlignRow) float64 { return m.R }); !math.IsNaN(low) {
		s.Text = fmt.Sprintf("The models' Fisher-z mean correlations with human norms run from %.2f to %.2f.", low, high)
	}
	if delta := analysis.Mean(r.Rows, func(a analysis.AlignRow) float64 { return a.Delta }); !math.IsNaN(delta) {
		s.Text += fmt.Sprintf(" The mean of the stochastic ratings differs from the deterministic one by Δr = %+.3f on average.", delta)
	}
	s.add("align_by_model", models.Table())
	if s.add("align", r.Table()); w.fewModels() {
		s.Figures = append(s.Figures, alignmentFigure(models.Rows, r.Rows))
	}
	return err
}

func (w *writer) fingerprints(ctx context.Context, s *section) error {
	r, err := analysis.Fingerprints(ctx, w.study)
	s.Text = "Each model's bias, its own individuality and noise, the reliability of its deviations, and its response style."
	s.add("fingerprint_by_model", analysis.ByModel(r).Table())
	s.add("fingerprint", r.Table())
	return err
}

func (w *writer) words(ctx context.Context, s *section) error {
	list, err := analysis.Words(ctx, w.study, analysis.WordQuery{Top: topWords})
	if err == nil {
		s.Text = "The cells with the largest BLUPs. Every cell is in blups.parquet."
		s.add("words", list.Table())
	}
	return err
}

func (w *writer) kinship(ctx context.Context, s *section) error {
	kin, err := analysis.Kinship(ctx, w.study)
	if err == nil && len(analysis.Known(kin.Rows, func(r analysis.KinRow) float64 { return r.Distance })) == 0 {
		return leftOut{errors.New("it needs two models with repetitions of the same words")}
	}
	s.Text = "The distance of two models is the variance of their difference over words, net of their noise, as a share of a norm's total variance."
	if s.add("kinship", kin.Table()); w.fewModels() {
		s.Figures = append(s.Figures, kinshipFigure(kin))
	}
	return err
}

func (w *writer) telling(ctx context.Context, s *section) error {
	r, err := analysis.TellingWords(ctx, w.study, tellingWords)
	if err != nil && ctx.Err() == nil {
		return leftOut{err}
	}
	s.Text = "The words that best tell these models apart. Ask an unknown model for them, and give its ratings to idio identify."
	s.add("identify_words", r.Table())
	return err
}

func (w *writer) plan(ctx context.Context, s *section) error {
	goal := analysis.DefaultGoal
	goal.Rate = w.Rate
	r, err := analysis.Plan(ctx, w.study, goal)
	s.Text = fmt.Sprintf("The words and repetitions with which these models' idiosyncrasy share is known to ± %s, and their deviations have a reliability of %g.",
		percent(goal.Precision), goal.Reliability)
	s.add("plan", table.Of(r.Rows))
	return err
}

func (w *writer) audit(ctx context.Context, s *section) error {
	r, err := analysis.Audit(ctx, w.study)
	s.Text = "Every row that was read is valid, or left out for one counted reason."
	s.add("audit", r.Table())
	return err
}
