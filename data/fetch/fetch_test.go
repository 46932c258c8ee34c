package fetch

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestOnlyVerifiedFilesAreSaved(t *testing.T) {
	server := httptest.NewServer(http.FileServerFS(fstest.MapFS{"repo/good.txt": {Data: []byte("hello\n")}, "repo/bad.txt": {Data: []byte("hullo\n")}}))
	defer server.Close()
	const blob = "ce013625030ba8dba906f756967f9e9ca394464a" // git hash-object of "hello\n"
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "mine.txt"), []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{{"good.txt", "downloaded"}, {"good.txt", "already there"}, {"bad.txt", "checksum"}, {"gone.txt", "404"}, {"mine.txt", "exists"}} {
		outcome, err := File{Path: "repo/" + c[0], Blob: blob}.Get(t.Context(), server.URL, folder)
		if outcome.Status != c[1] && (err == nil || !strings.Contains(err.Error(), c[1])) {
			t.Errorf("%s: %+v, %v; want %s", c[0], outcome, err, c[1])
		}
	}
	saved, _ := os.ReadDir(folder)
	if content, _ := os.ReadFile(filepath.Join(folder, "good.txt")); len(saved) != 2 || string(content) != "hello\n" {
		t.Errorf("the folder has %v", saved)
	}
}

func TestVocabularyHasItsPinnedChecksum(t *testing.T) {
	if os.Getenv("IDIO_TESTDATA") == "" {
		t.Skip("IDIO_TESTDATA is not set")
	}
	if content, err := os.ReadFile(filepath.Join(os.Getenv("IDIO_TESTDATA"), "paper/psychNorms_vocab.csv")); err != nil || !Paper[0].matches(content) {
		t.Errorf("it does not (%v)", err)
	}
}
