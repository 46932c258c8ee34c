package analysis

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"idio/data"
	"idio/data/example"
	"idio/data/human"
	"idio/data/norms"
)

// Source is where a study comes from, as the command line gave it.
type Source struct {
	*data.Loader
	Name      string   // for the screen
	Norms     []string // as data.Request takes them
	Selection Selection

	HumanFiles   []string
	HumanColumns map[string]string
	// StandIns are used where there are no HumanFiles.
	StandIns human.Set
}

// Example is the built-in simulated study.
func Example() *Source {
	return &Source{Loader: &data.Loader{Generated: example.Rows()}, Name: "example", StandIns: example.Human()}
}

// At is the study in these files and folders.
func At(paths []string) *Source {
	name, _ := filepath.Abs(paths[0]) // without a working folder, the name is only poorer
	return &Source{Loader: &data.Loader{Paths: paths}, Name: filepath.Base(name)}
}

// UnknownError says that a norm or model was asked for that the study lacks.
type UnknownError struct{ error }

// Open reads the study. If partial is set, it is given the study so far after each norm.
func (src *Source) Open(ctx context.Context, partial func(*Study)) (*Study, error) {
	s, err := src.load(ctx, &Study{Selection: src.Selection.sorted(), Human: src.StandIns}, src.Norms, partial)
	if err != nil {
		return nil, err
	}
	for _, name := range src.Norms {
		if !slices.ContainsFunc(s.Norms, func(n *Norm) bool { return data.Names(name, n.ID) }) {
			return nil, UnknownError{fmt.Errorf("there are no ratings of the norm %q; fit without --norms lists those there are", name)}
		}
	}
	for _, model := range src.Selection.Models {
		if err := CheckModel(model, s.AllModels); err != nil {
			return nil, err
		}
	}
	if len(src.HumanFiles) == 0 {
		return s, nil
	}
	return s.WithHuman(src.HumanFiles, src.HumanColumns)
}

// CheckModel reports a model that is not among those given.
func CheckModel(model string, models []string) error {
	if slices.Contains(models, model) {
		return nil
	}
	return UnknownError{fmt.Errorf("there is no model %q; there are %s", model, strings.Join(models[:min(len(models), 30)], ", "))}
}

// Refresh reads some norms again, or all if none is named, and keeps the others as they are.
// With a following Loader it reads only what is new.
func (src *Source) Refresh(ctx context.Context, s *Study, ids ...string) (*Study, error) {
	if len(ids) == 0 {
		return src.load(ctx, s.withNorms(nil), src.Norms, nil)
	}
	return src.load(ctx, s, ids, nil)
}

func (src *Source) load(ctx context.Context, base *Study, names []string, partial func(*Study)) (*Study, error) {
	var mu sync.Mutex
	list := slices.Clone(base.Norms)
	summary, err := src.Load(ctx, data.Request{Norms: names, Progress: progressOf(ctx), Each: func(whole *data.Norm, version string) error {
		n := base.Selection.apply(whole, version)
		mu.Lock()
		defer mu.Unlock()
		list = append(slices.DeleteFunc(list, func(old *Norm) bool { return old.ID == n.ID }), n)
		if partial != nil {
			partial(base.withNorms(list))
		}
		return ctx.Err()
	}})
	if err != nil {
		return nil, err
	}
	next := *base
	next.Summary = summary
	return next.withNorms(list), nil
}

// WithHuman returns the study with the human norms in these files. Columns chooses a
// column for a norm, as --human-column does.
func (s *Study) WithHuman(files []string, columns map[string]string) (*Study, error) {
	wanted, chosen := make([]norms.Norm, len(s.Norms)), map[string]string{}
	for i, n := range s.Norms {
		wanted[i] = n.Norm.Norm
	}
	for name, column := range columns {
		known := name == human.WordKey
		chosen[name] = column
		for _, n := range slices.Concat(wanted, norms.Paper) {
			if data.Names(name, n.ID) {
				chosen[n.ID], known = column, true
			}
		}
		if !known {
			return nil, UnknownError{fmt.Errorf("--human-column names the norm %q, which the study doesn't have", name)}
		}
	}
	set, err := human.Read(files, wanted, chosen)
	if err != nil {
		return nil, err
	}
	next := *s
	next.Human = set
	return &next, nil
}
