// Package human reads published human norms: any table with a column of words and a
// column for each norm.
package human

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"idio/data/norms"
	"idio/data/sheet"
	"idio/data/table"
)

// Norm is the human ratings of one norm, on their own scale.
type Norm struct {
	File, Column string
	Values       map[string]float64
}

// Set holds human norms by id.
type Set map[string]*Norm

// WordKey is the key, among the chosen columns, that names the column of words.
const WordKey = "word"

// Read finds the wanted norms in the files. A column is a norm's if it has the norm's id,
// name or an alias, or if chosen says so, as COLUMN or FILE:COLUMN by norm id.
func Read(paths []string, wanted []norms.Norm, chosen map[string]string) (Set, error) {
	set := Set{}
	for _, path := range paths {
		found, err := readFile(path, wanted, chosen)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		for _, id := range slices.Sorted(maps.Keys(found)) {
			if other := set[id]; other != nil && other.File != path {
				return nil, fmt.Errorf("both %s and %s have %s; choose with --human-column %[3]s=%s:%s",
					other.File, path, id, filepath.Base(path), found[id].Column)
			}
			set[id] = found[id]
		}
	}
	for _, n := range wanted {
		if column, ok := chosen[n.ID]; ok && set[n.ID] == nil {
			return nil, fmt.Errorf("no file of human norms has the column %q; correct --human-column %s", column, n.ID)
		}
	}
	return set, nil
}

// file is one table being read.
type file struct {
	path    string
	header  []string
	word    int
	columns map[string]int // by norm id; nil until the header is complete
	words   []string
	values  map[string][]float64
}

func readFile(path string, wanted []norms.Norm, chosen map[string]string) (Set, error) {
	findWord := func(header []string) int {
		for _, name := range []string{chosen[WordKey], "word", "words", "item", "cue", "term"} {
			if at := slices.IndexFunc(header, func(h string) bool { return h != "" && sheet.Key(h) == sheet.Key(name) }); at >= 0 {
				return at
			}
		}
		return -1
	}
	r, err := sheet.Open(path, func(header []string) bool { return len(header) > 1 && findWord(header) >= 0 })
	if none := (*sheet.NoHeaderError)(nil); errors.As(err, &none) {
		return nil, fmt.Errorf("no column of words among %s; name it with --human-column word=COLUMN", sheet.List(none.Likely))
	} else if err != nil {
		return nil, err
	}
	defer r.Close()
	f := &file{path: path, header: r.Header, word: findWord(r.Header), values: map[string][]float64{}}
	var unmatched error
	err = r.Each(func(fields []string) error {
		if err := r.CheckWidth(fields); err != nil {
			return err
		}
		if f.columns == nil {
			if fields[f.word] == "" && !slices.ContainsFunc(fields, isNumber) {
				f.joinHeader(fields)
				return nil
			}
			if unmatched = f.match(wanted, chosen); unmatched != nil {
				return unmatched
			}
		}
		return f.add(fields)
	})
	if err == nil && len(f.words) == 0 {
		err = errors.New("there are no words below the header")
	}
	return f.norms(), cmp.Or(unmatched, err)
}

func isNumber(s string) bool {
	v, _ := sheet.Number(s)
	return !math.IsNaN(v)
}

// joinHeader adds a second header row, under which a name spans the empty cells after it.
func (f *file) joinHeader(second []string) {
	above := ""
	for i, name := range f.header {
		above = cmp.Or(name, above)
		f.header[i] = strings.TrimSpace(above + " " + second[i])
	}
}

func (f *file) find(names ...string) (int, error) {
	at, err := sheet.Find(f.header, names...)
	if at == f.word {
		at = -1
	}
	return at, err
}

func (f *file) match(wanted []norms.Norm, chosen map[string]string) error {
	f.columns = map[string]int{}
	known := false
	for i, n := range slices.Concat(wanted, norms.Paper) {
		names := append([]string{n.ID}, append(slices.Clone(n.Aliases), n.Name)...)
		at, err := f.find(names...)
		known = known || at >= 0
		if column, ok := chosen[n.ID]; ok {
			column = strings.TrimPrefix(strings.TrimPrefix(column, f.path+":"), filepath.Base(f.path)+":")
			at, err = f.find(column)
		}
		if err != nil {
			return err
		}
		if known = known || at >= 0; at >= 0 && i < len(wanted) {
			f.columns[n.ID] = at
		}
	}
	if !known {
		return fmt.Errorf("can't tell which norm is in which of the columns %s; say so with --human-column NORM=COLUMN", sheet.List(f.header))
	}
	return nil
}

func (f *file) add(fields []string) error {
	word := table.Restore(strings.TrimSpace(fields[f.word]))
	if !utf8.ValidString(word) {
		return fmt.Errorf("the word %q is not UTF-8; save the file as CSV UTF-8", word)
	}
	if word == "" || slices.Equal(fields, f.header) {
		return nil
	}
	f.words = append(f.words, word)
	for id, at := range f.columns {
		v, ok := sheet.Number(fields[at])
		if !ok {
			return fmt.Errorf("%s is %q, not a number; correct it, or leave it empty", f.header[at], fields[at])
		}
		f.values[id] = append(f.values[id], v)
	}
	return nil
}

// norms averages the rows of each word. A file wholly in capitals is read as lower case.
func (f *file) norms() Set {
	if !slices.ContainsFunc(f.words, func(word string) bool { return strings.ContainsFunc(word, unicode.IsLower) }) {
		for i, word := range f.words {
			f.words[i] = strings.ToLower(word)
		}
	}
	set := Set{}
	for id, values := range f.values {
		n, repeats := &Norm{File: f.path, Column: f.header[f.columns[id]], Values: map[string]float64{}}, map[string]float64{}
		for i, v := range values {
			word := f.words[i]
			if mean, seen := n.Values[word]; seen && !math.IsNaN(v) {
				repeats[word]++
				n.Values[word] = mean + (v-mean)/(repeats[word]+1)
			} else if !math.IsNaN(v) {
				n.Values[word] = v
			}
		}
		set[id] = n
	}
	return set
}
