package data

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"path/filepath"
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
	err := EachWord(path, func(word, _ string) { words = append(words, word) })
	seen := make(map[string]bool, len(words))
	return slices.DeleteFunc(words, func(word string) bool {
		repeat := seen[word]
		seen[word] = true
		return repeat
	}), err
}

// EachWord visits a word list's words, each with its norm where the list has such a column.
func EachWord(path string, visit func(word, norm string)) error {
	count := 0
	add := func(word, norm string) error {
		switch {
		case !utf8.ValidString(word):
			return fmt.Errorf("the word %q is not UTF-8; save the file as UTF-8", word)
		case len(word) > maxName || count >= MaxWords:
			return fmt.Errorf("the limit is %d words of 64 KiB each", MaxWords)
		case word != "":
			count++
			visit(word, norm)
		}
		return nil
	}
	err := eachInTable(path, add)
	if none := (*sheet.NoHeaderError)(nil); errors.As(err, &none) {
		if err = fmt.Errorf("no column called word among %s; call it that", sheet.List(none.Likely)); len(none.Likely) == 1 || filepath.Ext(path) == ".txt" {
			err = eachLine(path, add)
		}
	}
	if err == nil && count == 0 {
		err = errors.New("there are no words in it")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func isWordColumn(name string) bool { return sheet.Key(name) == "word" || sheet.Key(name) == "words" }

func eachInTable(path string, add func(word, norm string) error) error {
	var first []string
	r, err := sheet.Open(path, func(fields []string) bool {
		if first == nil && strings.Join(fields, "") != "" {
			first = fields
		}
		// In a bare list, "word" is a header only at the top, or below a title; further down it is a word.
		return slices.ContainsFunc(fields, isWordColumn) && (len(fields) > 1 || isWordColumn(first[0]) || strings.Count(first[0], " ") > 2)
	})
	if err != nil {
		return err
	}
	defer r.Close()
	word := slices.IndexFunc(r.Header, isWordColumn)
	norm := slices.IndexFunc(r.Header, func(name string) bool { return sheet.Key(name) == "norm" })
	return r.Each(func(fields []string) error {
		if err := r.CheckWidth(fields); err != nil {
			return err
		}
		if norm < 0 {
			return add(table.Restore(fields[word]), "")
		}
		return add(table.Restore(fields[word]), fields[norm])
	})
}

func eachLine(path string, add func(word, norm string) error) error {
	if ending := strings.ToLower(filepath.Ext(path)); ending == ".xlsx" || ending == ".gz" || ending == ".zip" {
		return errors.New("no column called word; put that above the words")
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	lines := bufio.NewScanner(sheet.Decode(f))
	for row := 1; lines.Scan(); row++ {
		for line := range strings.SplitSeq(lines.Text(), "\r") {
			if err := add(string(sheet.Unquote([]byte(line))), ""); err != nil {
				return fmt.Errorf("row %d: %w", row, err)
			}
		}
	}
	return lines.Err()
}
