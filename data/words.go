package data

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"idio/data/sheet"
	"idio/data/table"
)

// ReadWords reads a word list, in its order and without repeats: a table with a column
// called word, or else one word to a line.
func ReadWords(path string) ([]string, error) {
	var words []string
	seen := map[string]bool{}
	add := func(word string) error {
		switch {
		case !utf8.ValidString(word):
			return fmt.Errorf("the word %q is not UTF-8; save the file as UTF-8", word)
		case len(word) > maxName || len(words) >= MaxWords:
			return fmt.Errorf("the limit is %d words of 64 KiB each", MaxWords)
		case word != "" && !seen[word]:
			words, seen[word] = append(words, word), true
		}
		return nil
	}
	err := eachWord(path, add)
	if err == nil && len(words) == 0 {
		err = errors.New("there are no words in it")
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return words, nil
}

func isWordColumn(name string) bool { return sheet.Key(name) == "word" || sheet.Key(name) == "words" }

func eachWord(path string, add func(string) error) error {
	var first []string
	r, err := sheet.OpenList(path, func(fields []string) bool {
		if first == nil && strings.Join(fields, "") != "" {
			first = fields
		}
		// In a bare list, "word" is a header only at the top, or below a title; further down it is a word.
		return slices.ContainsFunc(fields, isWordColumn) && (len(fields) > 1 || isWordColumn(first[0]) || strings.Count(first[0], " ") > 2)
	})
	if none := (*sheet.NoHeaderError)(nil); errors.As(err, &none) {
		return fmt.Errorf("no column called word among %s; call it that", sheet.List(none.Likely))
	} else if err != nil {
		return err
	}
	defer r.Close()
	word := max(slices.IndexFunc(r.Header, isWordColumn), 0)
	return r.Each(func(fields []string) error {
		if err := r.CheckWidth(fields); err != nil {
			return err
		}
		return add(table.Restore(fields[word]))
	})
}
