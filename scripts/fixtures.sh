#!/usr/bin/env bash
# Make the simulated test fixtures again, with reference values from real lme4 and scikit-learn.
# Needs Rscript with lme4, data.table and arrow, and Python with pandas, openpyxl, pyarrow,
# polars, duckdb and scikit-learn.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
go build -o "$work/idio" .

echo model,norm,word,rating >"$work/ratings.csv"
design() { "$work/idio" simulate --norms "$@" 2>/dev/null | tail -n +2 | cut -d, -f1-3,6 >>"$work/ratings.csv"; }
design balanced --likert --words 30 --models 5 --reps 3
design heavy_missingness --likert --words 80 --models 6 --missing 0.6
design empty_cells --likert --words 70 --models 7 --reps 2 --missing 0.55
design two_models --likert --words 60 --models 2 --missing 0.2
design sparse_raters --likert --words 120 --models 200 --reps 3 --missing 0.98
design continuous --words 25 --models 4 --reps 3 --missing 0.2
design no_trait --likert --words 40 --models 5 --missing 0.2 --trait 0
design no_bias --likert --words 40 --models 5 --missing 0.2 --bias 0
design no_idiosyncrasy --likert --words 40 --models 5 --missing 0.2 --idiosyncrasy 0 --seed 2
design noise_only --likert --words 20 --models 3 --missing 0.2 --trait 0 --bias 0 --idiosyncrasy 0 --seed 4

to=data/analysis/testdata
Rscript scripts/lme4.R "$work/ratings.csv" "$work" blups
for name in ratings fit blups; do gzip -9n <"$work/$name.csv" >"$to/lme4/$name.csv.gz"; done

"$work/idio" export --norms arousal,concreteness,humor,morality --models sim-alder,sim-cedar,sim-hazel >"$work/example.csv" 2>/dev/null
python3 scripts/fixtures.py "$work/example.csv" "$to/sklearn" data/testdata/writers
