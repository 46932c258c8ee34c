package batch_test

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/xml"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"idio/batch"
)

type outcome struct {
	stdout, stderr string
	status         int
}

func cli(t *testing.T, args ...string) outcome {
	var stdout, stderr bytes.Buffer
	status := batch.Run(t.Context(), append(args, "--no-cache"), &stdout, &stderr, nil)
	return outcome{stdout.String(), stderr.String(), status}
}

func succeed(t *testing.T, args ...string) string {
	t.Helper()
	got := cli(t, args...)
	if got.status != 0 {
		t.Fatalf("%v: status %d: %s", args, got.status, got.stderr)
	}
	return got.stdout
}

func objects(t *testing.T, args ...string) (rows []map[string]any) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeed(t, append(args, "--format", "json")...)), &rows); err != nil {
		t.Fatal(err)
	}
	return rows
}

func scratchFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestCommandsKeepTheirColumns(t *testing.T) {
	for _, c := range []struct {
		command, columns string
		rows             int
	}{
		{"--batch", "norm n_obs n_words n_models intercept reml_criterion var_trait var_bias var_idiosyncrasy var_residual " +
			"share_trait share_bias share_idiosyncrasy share_residual share_bias_low share_bias_high interval_over", 14},
		{"fit --by dimension", "dimension n_norms share_trait", 9},
		{"fit --by model --norms aoa --models sim-alder,sim-birch", "model norm share_bias", 4},
		{"fit --leave-one-out --norms humor", "norm component share_min share_max", 4},
		{"words --top 7", "norm model word n mean blup se z specific", 7},
		{"words --top 0 --norms humor --model sim-hazel", "blup", 300},
		{"fingerprint", "model norm bias blup_sd var_noise var_individuality reliability entropy_bits", 112},
		{"fingerprint --by model", "model mean_bias_z t p p_adjusted", 8},
		{"null --runs 5", "norm runs observed null_mean null_max p", 14},
		{"null --fair --runs 5 --norms humor", "norm p", 1},
		{"specificity --on ratings", "model norm n_words within_r2 cross_r2 ratio difference", 112},
		{"specificity --by model", "model ratio n_ratios", 8},
		{"align", "model norm n_words r r_deterministic delta_r r_mode r_low", 112},
		{"align --by model", "model r delta_r", 8},
		{"audit", "model norm condition n_rows n_valid n_unparsed n_refused n_out_of_scale n_duplicate n_surplus", 224},
		{"split", "norm share_idiosyncrasy share_scale_use share_specific", 14},
		{"kinship", "model other distance", 28},
		{"plan --rate 100", "norm words reps gpu_hours", 14},
		{"identify --top 12", "word norm", 12},
	} {
		rows := objects(t, strings.Fields(c.command)...)
		for column := range strings.FieldsSeq(c.columns) {
			if len(rows) != c.rows || rows[0][column] == nil {
				t.Errorf("%s: %d rows, want %d with %s", c.command, len(rows), c.rows, column)
			}
		}
	}
}

func TestAuditAddsUpAndAsPublishedDropsIncompleteWords(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	succeed(t, "simulate", "--words", "200", "--reps", "2", "--missing", "0.3", "--out", path)
	text, _ := os.ReadFile(path)
	read := 0.0
	for _, row := range objects(t, "audit", path, "--as-published") {
		if read += row["n_rows"].(float64); row["n_rows"] != row["n_valid"].(float64)+row["n_surplus"].(float64) || row["n_surplus_dropped"] == 0.0 {
			t.Errorf("%v", row)
		}
	}
	fit := objects(t, "fit", path, "--as-published")[0]
	if cells := objects(t, "words", "--top", "0", path, "--as-published"); int(read) != bytes.Count(text, []byte("\n"))-1 || float64(len(cells)) != 10*fit["n_words"].(float64) {
		t.Errorf("%v rows read; %d cells of %v words", read, len(cells), fit["n_words"])
	}
}

func TestSimulatedVariancesAreRecovered(t *testing.T) {
	folder := t.TempDir()
	succeed(t, "simulate", "--words", "16000", "--norms", "2", "--trait", "2", "--idiosyncrasy", "0.25", "--residual", "1", "--missing", "0.1", "--shuffle", "--out", folder)
	got := cli(t, folder, "--format", "json")
	var rows []map[string]any
	if err := json.Unmarshal([]byte(got.stdout), &rows); err != nil || len(rows) != 2 || !strings.Contains(got.stderr, "simulated") {
		t.Fatalf("%v: %+v", err, got)
	}
	for column, want := range map[string]float64{"var_trait": 2, "var_idiosyncrasy": 0.25, "var_residual": 1, "n_obs": 720000} {
		if v := rows[1][column].(float64); math.Abs(v/want-1) > 0.06 {
			t.Errorf("%s is %v, want %v", column, v, want)
		}
	}
}

const awkward = "model,norm,word,rating\nm,n,=1+1,1\nm,n,''@x,2\nm,n,'em,3\nm,n,\"a,\"\"b\"\"\",4\nm,n,\x1b[2J<b>,5\nm,n,\" pad\",0.1\nm,n,\"\u00a0hard\",1\n" +
	"<i>,n,=1+1,2\n<i>,n,'em,2\n<i>,n,'em,3\n<i>,n,\x1b[2J<b>,1\n<i>,<u>,x,1\n"

func TestExportsReadBackAndWordsStayText(t *testing.T) {
	source := scratchFile(t, "a.csv", awkward)
	want := succeed(t, "export", source, "--format", "json")
	for _, name := range []string{"b.csv", "b.tsv", "b.csv.gz", "b.parquet"} {
		path := filepath.Join(t.TempDir(), name)
		if succeed(t, "export", source, "--out", path); succeed(t, "export", path, "--format", "json") != want {
			t.Errorf("%s does not read back the same", name)
		}
	}
	if text := succeed(t, "export", source); strings.Contains(text, ",=") || !strings.Contains(text, ",'=1+1,") || !strings.Contains(text, ",'em,") {
		t.Errorf("CSV:\n%s", text)
	}
	if text := succeed(t, "words", source, "--format", "table"); strings.Contains(text, "\x1b") || !strings.Contains(text, `\x1b[2J`) {
		t.Errorf("table: %q", text)
	}
}

func TestMistakesGetOneLineAndTheirStatus(t *testing.T) {
	good := scratchFile(t, "good.csv", awkward)
	for _, c := range []struct {
		status int
		want   string
		args   []string
	}{
		{1, "no word column", []string{scratchFile(t, "a.csv", "model,norm,rating\nm,n,1\n")}},
		{1, "cut short", []string{scratchFile(t, "a.parquet", "PAR1 and then nothing")}},
		{1, "empty", []string{scratchFile(t, "a.csv", "")}},
		{1, "no rows", []string{scratchFile(t, "a.csv", "model,norm,word,rating\n")}},
		{1, "no such file", []string{"fit", "absent.csv"}},
		{2, "did you mean", []string{"fingerprnt"}},
		{2, "unknown flag", []string{"fit", "--nrms", "a"}},
		{2, "table, csv, json", []string{"--format", "xml"}},
		{2, "not one of", []string{"--map", "rater=model"}},
		{2, "--runs", []string{"null", "--runs", "0"}},
		{2, `no model "z"`, []string{good, "--models", "z"}},
		{2, `norm "z"`, []string{good, "--norms", "z"}},
		{2, "is an input", []string{"export", good, "--out", good}},
		{2, "read as more ratings", []string{"export", filepath.Dir(good), "--out", good + ".parquet"}},
		{2, "needs --out", []string{"report"}},
	} {
		if got := cli(t, c.args...); got.status != c.status || got.stdout != "" || strings.Count(got.stderr, "\n") != 1 || !strings.Contains(got.stderr, c.want) {
			t.Errorf("%v: %+v", c.args, got)
		}
	}
	if text, _ := os.ReadFile(good); string(text) != awkward {
		t.Error("an input was changed")
	}
}

func TestAnInterruptedCommandLeavesNoFile(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var output bytes.Buffer
	folder := t.TempDir()
	status := batch.Run(ctx, []string{"simulate", "--out", filepath.Join(folder, "a.csv")}, &output, &output, nil)
	if left, _ := os.ReadDir(folder); status != 1 || len(left) > 0 {
		t.Errorf("status %d, leaving %v", status, left)
	}
}

func TestOutputIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, command := range []string{"fit", "null --runs 9", "null --runs 3 --fair", "specificity", "words --top 300", "identify"} {
		runtime.GOMAXPROCS(1)
		want := succeed(t, strings.Fields(command)...)
		if runtime.GOMAXPROCS(7); succeed(t, strings.Fields(command)...) != want {
			t.Errorf("%s differs", command)
		}
	}
	if succeed(t, "null", "--runs", "9") == succeed(t, "null", "--runs", "9", "--seed", "2") {
		t.Error("the seed changes nothing")
	}
}

func TestReportHasEveryPart(t *testing.T) {
	folder := t.TempDir()
	succeed(t, "report", "--out", folder, "--runs", "5", "--fair")
	read := func(name string) []byte {
		content, err := os.ReadFile(filepath.Join(folder, name))
		if err != nil {
			t.Error(err)
		}
		return content
	}
	for file, command := range map[string]string{"fit.csv": "fit", "null_fair.csv": "null --fair --runs 5", "align.csv": "align",
		"specificity_ratings_by_model.csv": "specificity --on ratings --by model", "audit.csv": "audit", "split.csv": "split"} {
		if string(read(file)) != succeed(t, strings.Fields(command)...) {
			t.Errorf("%s is not what %s prints", file, command)
		}
	}
	for _, name := range []string{"figure_1a", "figure_1b", "figure_alignment", "figure_split", "figure_curves", "figure_kinship"} {
		if _, err := png.DecodeConfig(bytes.NewReader(read(name + ".png"))); err != nil || xml.Unmarshal(read(name+".svg"), new(struct{})) != nil || !bytes.Contains(read(name+".svg"), []byte("simulated")) {
			t.Errorf("%s is no whole figure, marked as simulated (%v)", name, err)
		}
	}
	if page := string(read("report.html")); strings.Contains(page, "Left out") || strings.Contains(page, "http") || !bytes.HasPrefix(read("blups.parquet"), []byte("PAR1")) ||
		!bytes.Contains(read("methods.txt"), []byte("300 words on 14 norms by 8 models")) {
		t.Errorf("the page, the BLUPs or the methods are off: %s", read("methods.txt"))
	}
}

func TestReportLeavesOutWhatLacksItsInputAndEscapesNames(t *testing.T) {
	folder := t.TempDir()
	got := cli(t, "report", scratchFile(t, "a.csv", awkward), "--out", folder)
	page, _ := os.ReadFile(filepath.Join(folder, "report.html"))
	figure, _ := os.ReadFile(filepath.Join(folder, "figure_1a.svg"))
	methods, _ := os.ReadFile(filepath.Join(folder, "methods.txt"))
	if got.status != 0 || !strings.Contains(got.stderr, "Human alignment: no human norms") || !bytes.Contains(page, []byte("Left out: it needs two models, two norms")) ||
		!bytes.Contains(methods, []byte("SHA-256")) || bytes.Contains(methods, []byte("Alignment")) {
		t.Errorf("%+v", got)
	}
	for _, markup := range []string{"<i>", "<u>", "<b>", "\x1b"} {
		if bytes.Contains(slices.Concat(page, figure), []byte(markup)) {
			t.Errorf("%q is not escaped", markup)
		}
	}
}

// BenchmarkCommand is for profiling: it runs the command line in IDIO_BENCH, or fit on the example.
func BenchmarkCommand(b *testing.B) {
	for b.Loop() {
		if status := batch.Run(b.Context(), strings.Fields(os.Getenv("IDIO_BENCH")), io.Discard, io.Discard, nil); status != 0 {
			b.Fatalf("status %d", status)
		}
	}
}
