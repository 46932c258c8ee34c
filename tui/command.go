package tui

import (
	"encoding/csv"
	"fmt"
	"maps"
	"slices"
	"strings"

	"idio/data/table"
)

// commandLine is the shell command that prints a view's table, for the study as it is now.
func (w *workbench) commandLine(own []string) string {
	source, args := w.Source, []string{"idio", "--batch", own[0]}
	for _, path := range source.Paths {
		args = append(args, when(strings.HasPrefix(path, "-"), "./")+path)
	}
	args = append(args, own[1:]...)
	flag := func(set bool, name string, value ...string) {
		if set {
			args = append(append(args, name), value...)
		}
	}
	selection := source.Selection
	if w.study != nil {
		selection = w.study.Selection
	}
	flag(len(source.Norms) > 0 && !slices.Contains(own, "--norms"), "--norms", listed(source.Norms...))
	flag(len(selection.Models) > 0, "--models", listed(selection.Models...))
	flag(w.WordList != "", "--only-words", w.WordList)
	for _, file := range source.HumanFiles {
		flag(own[0] == "align", "--human", file)
	}
	flag(own[0] == "align" && len(source.HumanColumns) > 0, "--human-column", assigned(source.HumanColumns))
	flag(len(source.Map) > 0, "--map", assigned(source.Map))
	flag(source.AsPublished, "--as-published")
	flag(source.Temperature != 0, "--sampled-at", fmt.Sprint(source.Temperature))
	flag(w.Seed != 1, "--seed", fmt.Sprint(w.Seed))
	return strings.Join(each(args, quoted), " ")
}

// listed is the value of a flag that takes several, which is a line of CSV.
func listed(values ...string) string {
	var b strings.Builder
	_ = csv.NewWriter(&b).WriteAll([][]string{values}) // a Builder can't fail
	return strings.TrimSuffix(b.String(), "\n")
}

func assigned(m map[string]string) string {
	pairs := each(slices.Sorted(maps.Keys(m)), func(key string) string { return key + "=" + m[key] })
	if len(pairs) == 1 && strings.Count(pairs[0], "=") == 1 {
		return pairs[0] // which the flag takes whole, commas and all
	}
	return listed(pairs...)
}

func plainInShell(r rune) bool {
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || strings.ContainsRune("_-./:=,@%+", r)
}

// quoted is a word that a shell takes as it is, and that shows as it is.
func quoted(word string) string {
	switch {
	case word != "" && word[0] != '=' && !strings.ContainsFunc(word, func(r rune) bool { return !plainInShell(r) }):
		return word
	case table.Inert(word) == word:
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	escaped := each([]byte(word), func(b byte) string {
		if plainInShell(rune(b)) {
			return string(rune(b))
		}
		return fmt.Sprintf(`\%03o`, b)
	})
	return "$'" + strings.Join(escaped, "") + "'"
}
