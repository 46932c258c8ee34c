// Package plan is study.toml: which models rate which words on which norms, how they
// are sampled, and where they run.
package plan

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"idio/data/norms"
	"idio/data/sheet"
)

// File is the name of a study's plan inside its folder.
const File = "study.toml"

// Plan is a study as its study.toml describes it, with the paper's protocol for all that it omits.
type Plan struct {
	Dir string `toml:"-"` // the study folder

	Words         string   // the word list's path, from Dir
	Norms         []string // to be asked
	Reps          int
	Temperature   float64
	Deterministic bool // one more repetition at temperature 0
	Seed          uint64
	Simulated     bool // the models are stand-ins

	Models []Model `toml:"model"`
	Own    []Norm  `toml:"norm"`
	Slurm  Slurm
	Scrape []string // addresses of dcgm-exporters
}

// Model is one rater.
type Model struct {
	Name      string // in the results
	ID        string // on the server
	Endpoints []string
	KeyEnv    string   `toml:"key_env"`
	Dialect   string   // detected where empty
	Omit      []string // request fields that a hosted API refuses

	Thinking  *bool  // the reply follows reasoning; never nil once loaded
	Effort    string // of the reasoning
	MaxTokens int    `toml:"max_tokens"`

	Concurrency int           // the most requests in flight on one replica
	Timeout     time.Duration // of one request
	Patience    time.Duration // with a server that is down

	Slurm // overrides the study's
}

// Slurm says how a model's server is started, and what its jobs ask for.
type Slurm struct {
	Serve   string        // shell command, given $MODEL, $PORT and $GPUS
	Startup time.Duration // allowed for loading the model

	Partition, Account, Time, Memory string
	GPUs                             *int // never nil in a loaded Model
	CPUs, Shards                     int
	Options                          []string // further arguments of sbatch
	Setup                            string   // shell lines that start each task
}

// Norm is a study's own question, or its change to one of the paper's.
type Norm struct {
	ID, Name, Dimension string
	Prompt              string
	Min, Max            *float64
	Values              []float64
	Whole               bool // only whole numbers are valid
	Low, High           string
	Reflected           *bool
	Aliases             []string
}

// Load reads the plan of the study in dir. The error for a folder without one is fs.ErrNotExist.
func Load(dir string) (*Plan, error) {
	text, err := read(dir)
	if err != nil {
		return nil, err
	}
	return parse(dir, text)
}

func read(dir string) (string, error) {
	f, err := os.Open(filepath.Join(dir, File))
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(sheet.Decode(f), maxBytes+1))
	if len(text) > maxBytes {
		return "", fmt.Errorf("%s is over %d MB; words belong in a file of their own", f.Name(), maxBytes>>20)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n"), err
}

func parse(dir, text string) (*Plan, error) {
	p := &Plan{Dir: dir, Reps: 5, Temperature: 1, Deterministic: true, Seed: 1}
	meta, err := toml.Decode(text, p)
	if syntax := (toml.ParseError{}); errors.As(err, &syntax) {
		err = fmt.Errorf("line %d: %s; text goes in straight double quotes, and a Windows path in single ones",
			syntax.Position.Line, syntax.Message)
	} else if unknown := meta.Undecoded(); err == nil && len(unknown) > 0 {
		err = fmt.Errorf("there is no setting %q; check its spelling, and that it stands under the right [heading]", unknown[0].String())
	}
	if err == nil {
		p.fillDefaults()
		err = p.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", p.Path(), err)
	}
	return p, nil
}

func (p *Plan) fillDefaults() {
	for i := range p.Models {
		p.Models[i].fillDefaults(p.Slurm)
	}
	if len(p.Norms) > 0 {
		p.Norms = p.NormIDs(p.Norms)
		return
	}
	for _, own := range p.Own {
		if id := norms.Analysed(own.ID); own.Prompt != "" && !slices.Contains(p.Norms, id) {
			p.Norms = append(p.Norms, id)
		}
	}
	if len(p.Norms) == 0 {
		for _, n := range norms.Paper {
			p.Norms = append(p.Norms, n.ID)
		}
	}
}

// NormIDs spells out the starts of the paper's ids, such as "arousal", unless the study has a norm of that name.
func (p *Plan) NormIDs(names []string) (ids []string) {
	for _, name := range names {
		found, own := len(ids), slices.ContainsFunc(p.Own, func(n Norm) bool { return n.ID == name })
		for _, n := range norms.Paper {
			if !own && strings.HasPrefix(n.ID, name+"_") {
				ids = append(ids, n.ID)
			}
		}
		if len(ids) == found {
			ids = append(ids, name)
		}
	}
	return ids
}

// Path is the path of study.toml.
func (p *Plan) Path() string { return filepath.Join(p.Dir, File) }

// WordsPath is the path of the word list.
func (p *Plan) WordsPath() string {
	if filepath.IsAbs(p.Words) {
		return p.Words
	}
	return filepath.Join(p.Dir, p.Words)
}

// find is the index of the model with this name, or else with this id, or -1.
func (p *Plan) find(name string) int {
	if i := slices.IndexFunc(p.Models, func(m Model) bool { return m.Name == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(p.Models, func(m Model) bool { return m.ID == name })
}

// Select returns the named models, or all of them for no names.
func (p *Plan) Select(names []string) ([]Model, error) {
	var known []string
	for _, m := range p.Models {
		known = append(known, m.Name)
	}
	names = slices.Clone(names)
	for i, name := range names {
		at := p.find(name)
		if at < 0 {
			return nil, fmt.Errorf("%s has no model %q; it has: %s", p.Path(), name, cmp.Or(strings.Join(known, ", "), "none"))
		}
		names[i] = known[at]
	}
	if len(known) == 0 {
		return nil, fmt.Errorf("%s names no model; add a [[model]], or give --endpoint and --model", p.Path())
	}
	return slices.DeleteFunc(slices.Clone(p.Models), func(m Model) bool {
		return len(names) > 0 && !slices.Contains(names, m.Name)
	}), nil
}

// Catalogue holds the study's own norms.
func (p *Plan) Catalogue() norms.Catalogue {
	var catalogue norms.Catalogue
	for _, own := range p.Own {
		catalogue = append(catalogue, own.resolve())
	}
	return catalogue
}

// resolve lays a declaration over the paper's norm of the same id, if there is one.
func (own Norm) resolve() norms.Norm {
	n := norms.Catalogue{}.Get(own.ID)
	if !n.Declared() {
		n = norms.Norm{ID: own.ID}
	}
	n.Name, n.Dimension = cmp.Or(own.Name, n.Name), cmp.Or(own.Dimension, n.Dimension)
	n.Low, n.High = cmp.Or(own.Low, n.Low), cmp.Or(own.High, n.High)
	n.Reflected, n.Aliases = *cmp.Or(own.Reflected, &n.Reflected), slices.Concat(own.Aliases, n.Aliases)
	switch {
	case len(own.Values) > 0:
		n.Min, n.Max, n.Values = slices.Min(own.Values), slices.Max(own.Values), own.Values
	case own.Min != nil && own.Max != nil:
		n.Min, n.Max, n.Values = *own.Min, *own.Max, nil
	}
	if own.Whole && n.Values == nil {
		for i := range int(math.Floor(n.Max)-math.Ceil(n.Min)) + 1 {
			n.Values = append(n.Values, math.Ceil(n.Min)+float64(i))
		}
	}
	return n
}
