// Package collected is a small real study that idio collected itself, from three small open
// models. scripts/real-servers.sh repeats it. It is stored as format 1 of the journal, and stays
// so, to show that every release still opens that.
package collected

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"idio/data/table"
)

//go:embed all:study
var study embed.FS

// Unpack returns the study's folder in the user's cache, having written whatever it lacks.
func Unpack() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("there is no folder to unpack the example into: %w", err)
	}
	dir := filepath.Join(cache, "idio", "examples", "small-models")
	files, _ := fs.Sub(study, "study") // the name is valid
	return dir, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, _ error) error {
		path := filepath.Join(dir, name)
		if entry.IsDir() {
			return os.MkdirAll(path, 0o700)
		}
		content, err := fs.ReadFile(files, name)
		if present, _ := os.ReadFile(path); err != nil || bytes.Equal(present, content) {
			return err
		}
		return table.WriteBytes(path, content)
	})
}
