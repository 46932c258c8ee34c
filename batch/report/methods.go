package report

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"idio/data"
)

type checksum struct{ File, SHA256 string }

func checksums(ctx context.Context, paths []string) (sums []checksum, err error) {
	for _, path := range paths {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		hash := sha256.New()
		for err == nil && ctx.Err() == nil {
			_, err = io.CopyN(hash, f, 16<<20)
		}
		if _ = f.Close(); err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		sums = append(sums, checksum{path, fmt.Sprintf("%x", hash.Sum(nil))})
	}
	return sums, ctx.Err()
}

func count(n int) string { return humanize.Comma(int64(n)) }

// methods describes this run in a paragraph that a paper can take over.
func (w *writer) methods(sections []*section) string {
	s, tally := w.study, w.study.Tally()
	var b strings.Builder
	say := func(when bool, format string, args ...any) {
		if when {
			fmt.Fprintf(&b, format+" ", args...)
		}
	}
	has := func(file string) bool {
		return slices.ContainsFunc(sections, func(s *section) bool {
			return slices.ContainsFunc(s.Tables, func(t namedTable) bool { return t.Name == file })
		})
	}
	fitted := 0
	for _, n := range s.Norms {
		fitted += n.Fitted.NumRatings()
	}
	say(s.Simulated, "THESE RATINGS ARE SIMULATED.")
	say(true, "We analysed ratings of %s words on %d norms by %d models with idio %s, following Kriegmair and Wulff (2026).",
		count(len(s.Words())), len(s.Norms), len(s.Models), w.Version)
	say(len(s.Selection.Models) > 0, "The analysis was restricted to the models %s.", strings.Join(s.Models, ", "))
	say(len(s.Selection.Words) > 0, "It was restricted to a list of %s words.", count(len(s.Selection.Words)))
	say(true, "Of %s rows read, %s were valid, and %s ratings entered the fits.", count(tally.Total()), count(tally.Rows[data.Valid]), count(fitted))
	say(tally.Total() > tally.Rows[data.Valid], "The rows left out were: %s.", tally.Reasons())
	say(w.Source.Temperature != 0, "Stochastic ratings were those sampled at temperature %g.", w.Source.Temperature)
	say(w.Source.AsPublished, "Stored ratings were kept as published, and words that any model lacked were dropped from that norm.")
	say(tally.Differ > 0, "For %s replies, idio's parser and the stored rating differed.", count(tally.Differ))
	say(true, "Each norm was fitted by restricted maximum likelihood with crossed random effects for word (trait), model (bias) "+
		"and their interaction (idiosyncrasy). Shares are variances over their total, and a dimension's is the mean of its norms'. "+
		"95%% intervals combine a sandwich estimate over words with pivotal draws over models.")
	say(has("split.csv"), "Idiosyncrasy was divided into scale use and word-specific disagreement by a piecewise linear curve per model against consensus.")
	say(has("null.csv"), "It was tested by a parametric bootstrap without the interaction (%d runs per norm, seed %d), with p = (hits + 1)/(runs + 1).", w.Runs, w.Seed)
	say(has("null_fair.csv"), "Its word-specific part was tested against as many studies drawn from each model's own answers to words of similar consensus.")
	say(has("specificity_blups.csv"), "Specificity is a model's R² in predicting one norm from its other norms, over the mean R² from each other model's "+
		"(ridge regression, five folds, penalty by generalised cross-validation), averaged over norms.")
	say(has("align.csv"), "Alignment is Pearson's r between mean ratings and human norms on the words that match exactly, averaged through Fisher's z; "+
		"a scale that runs against the human one (arousal) was reflected once.")
	return strings.TrimSpace(b.String())
}
