package data

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestCacheIsNeverStaleAndNeverNeeded(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("XDG_CACHE_HOME", "")
	l := &Loader{Paths: []string{folderOf(t, "a.csv", cleanTable)}}
	path := filepath.Join(l.Paths[0], "a.csv")
	entries := func() []string {
		root, _ := os.UserCacheDir()
		files, _ := filepath.Glob(filepath.Join(root, "idio/ratings/*/*"))
		return files
	}
	// load reports whether the sources were read.
	load := func(want string) (read bool) {
		t.Helper()
		got := loaded{norms: map[string]*Norm{}}
		_, err := l.Load(t.Context(), Request{Progress: func(float64) { read = true }, Each: func(n *Norm, _ string) error {
			got.norms[n.ID] = n
			return nil
		}})
		if err != nil {
			t.Fatal(err)
		}
		got.expect(t, "n m May: ["+want+"]\nn m ice cream: [4]\nn m null: [1 2.5]", "1 unparsed")
		return read
	}
	if load("3"); len(entries()) > 0 {
		t.Error("a file that could still change unnoticed was cached")
	}
	time.Sleep(stampGrain + 100*time.Millisecond)
	if !load("3") || load("3") {
		t.Error("the second load did not come from the cache")
	}
	for i := range entries() {
		content, _ := os.ReadFile(entries()[i])
		content[len(content)/2] ^= 1
		if err := os.WriteFile(entries()[i], content, 0o600); err != nil || !load("3") || load("3") {
			t.Errorf("a damaged cache was not rebuilt (%v)", err)
		}
	}
	t.Setenv("HOME", path) // nothing can be written below a file
	load("3")
	t.Setenv("HOME", home)
	before, _ := os.Stat(path)
	if os.WriteFile(path, []byte(strings.Replace(cleanTable, "3", "7", 1)), 0o600) != nil || os.Chtimes(path, before.ModTime(), before.ModTime()) != nil {
		t.Fatal("can't change the file")
	}
	load("7")
}
