// Package report writes a whole study's results to a folder: tables, figures, one web page
// and a methods paragraph.
package report

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"idio/data/analysis"
	"idio/data/table"
)

// Page is the name of the web page.
const Page = "report.html"

// Options are a report's settings.
type Options struct {
	Folder  string
	Source  *analysis.Source
	Inputs  []string // never replaced
	Version string
	Runs    int
	Seed    uint64
	Fair    bool
	Rate    float64 // as in analysis.Goal
	// Progress is told the fraction done, and the section in hand.
	Progress func(float64, string)
}

// section is one part of the page, with its files.
type section struct {
	Title   string
	Text    string
	LeftOut string // why it has nothing
	Notices []string
	Figures []figure
	Tables  []namedTable
}

type namedTable struct {
	Name string
	table.Table
}

func (s *section) add(name string, t table.Table) {
	s.Tables = append(s.Tables, namedTable{name + ".csv", t})
	s.Notices = append(s.Notices, t.Notices...)
}

// leftOut is the error of a section that lacks its input.
type leftOut struct{ error }

// writer makes one report.
type writer struct {
	Options
	study   *analysis.Study
	written sync.Map // names
}

// Write makes the report, and returns what the user should know about it.
func Write(ctx context.Context, s *analysis.Study, o Options) (notices []string, err error) {
	if err := os.MkdirAll(o.Folder, 0o777); err != nil {
		return nil, err
	}
	w := &writer{Options: o, study: s}
	files, ctx := errgroup.WithContext(ctx)
	var inputs []checksum
	files.Go(func() (err error) {
		inputs, err = checksums(ctx, slices.Concat(s.Files, o.Source.HumanFiles))
		return err
	})
	files.Go(func() error { return w.writeBLUPs(ctx) })
	var sections []*section
	files.Go(func() error {
		for i, p := range w.parts() {
			o.Progress(float64(i)/float64(len(w.parts())), p.title)
			part := &section{Title: p.title}
			if err := p.fill(ctx, part); errors.As(err, new(leftOut)) {
				part = &section{Title: p.title, LeftOut: err.Error()}
				notices = append(notices, fmt.Sprintf("left out of the report: %s: %v", p.title, err))
			} else if err != nil {
				return err
			}
			part.Notices = slices.DeleteFunc(part.Notices, func(notice string) bool {
				seen := slices.Contains(notices, notice)
				if !seen {
					notices = append(notices, notice)
				}
				return seen
			})
			sections = append(sections, part)
			files.Go(func() error { return w.writeFiles(part) })
		}
		return nil
	})
	if err := files.Wait(); err != nil {
		return nil, err
	}
	return append(notices, w.leftovers()...), w.writePage(sections, inputs)
}

// optional matches the files that only some reports have.
var optional = regexp.MustCompile(`^(align|null|specificity|split|kinship|identify_words|fit_leave_one_out|figure)\w*\.(csv|svg|png)$`)

// leftovers warns of an earlier report's files that this one did not replace.
func (w *writer) leftovers() []string {
	var names []string
	entries, _ := os.ReadDir(w.Folder) // what can't be listed goes without a warning
	for _, entry := range entries {
		if _, fresh := w.written.Load(entry.Name()); !fresh && optional.MatchString(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	if names == nil {
		return nil
	}
	return []string{"these files in " + w.Folder + " are not from this run: " + strings.Join(names, ", ")}
}

// path is where a file of the report goes.
func (w *writer) path(name string) (string, error) {
	path := filepath.Join(w.Folder, name)
	w.written.Store(name, true)
	if table.Replaces(path, w.Inputs) {
		return "", fmt.Errorf("%s is an input, and inputs are never changed; choose another --out", path)
	}
	return path, nil
}

func (w *writer) writeBytes(name string, content []byte) error {
	path, err := w.path(name)
	if err != nil {
		return err
	}
	return table.WriteBytes(path, content)
}

func (w *writer) writeTable(ctx context.Context, name string, t table.Table) error {
	path, err := w.path(name)
	if err != nil {
		return err
	}
	return t.SaveContext(ctx, path)
}

func (w *writer) writeBLUPs(ctx context.Context) error {
	cells, err := analysis.Cells(ctx, w.study)
	if err != nil {
		return err
	}
	return w.writeTable(ctx, "blups.parquet", cells)
}

func (w *writer) writeFiles(s *section) (err error) {
	for _, t := range s.Tables {
		err = errors.Join(err, w.writeTable(context.Background(), t.Name, t.Table))
	}
	for i := range s.Figures {
		f := &s.Figures[i]
		png, failure := f.render(w.study.Simulated)
		err = errors.Join(err, failure, w.writeBytes(f.Name+".svg", f.SVG), w.writeBytes(f.Name+".png", png))
	}
	return err
}
