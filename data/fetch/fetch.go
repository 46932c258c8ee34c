// Package fetch downloads the paper's public inputs, from addresses pinned to a commit.
package fetch

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"idio/data/table"
)

// Host serves the files of GitHub repositories.
const Host = "https://raw.githubusercontent.com"

const (
	maxBytes = 256 << 20
	patience = 10 * time.Minute
)

// File is a file in a repository, and the id of its Git blob.
type File struct{ Path, Blob, Credit string }

// Paper lists the paper's vocabulary and its human norms.
var Paper = []File{
	{"valentinkm/MachineIndividuality/8f37d156c5a7c357437357e797cdb09740e92090/resources/psychNorms_vocab.csv",
		"9767ed6e81f5c80f3ee9bf374904954927aeebfc", "Kriegmair & Wulff (2026), CC BY 4.0"},
	{"Zak-Hussain/psychNorms/56513f1db7ef897c4c7bd2a825d0fe865e4ecff1/psychNorms.zip",
		"e939d0cafe8165fae4ec88fbef90ea6a15c775bb", "Hussain, Mata, Newell & Wulff (2024), and the studies that they gathered"},
}

// Outcome says what became of a File.
type Outcome struct {
	File   string `col:"file"`
	Bytes  int    `col:"bytes"`
	Status string `col:"status"`
	Credit string `col:"credit"`
}

func (f File) matches(content []byte) bool {
	return fmt.Sprintf("%x", sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(content)), content...))) == f.Blob
}

// Get puts the file in a folder, once it is verified. It never replaces a file that differs.
func (f File) Get(ctx context.Context, host, folder string) (Outcome, error) {
	target := filepath.Join(folder, path.Base(f.Path))
	content, err := os.ReadFile(target)
	switch {
	case err == nil && f.matches(content):
		return Outcome{target, len(content), "already there", f.Credit}, nil
	case err == nil:
		return Outcome{}, fmt.Errorf("%s exists and is not the pinned file; move it, or choose another --out", target)
	case !errors.Is(err, fs.ErrNotExist):
		return Outcome{}, err
	}
	address := strings.TrimSuffix(host, "/") + "/" + f.Path
	if content, err = download(ctx, address); err != nil {
		return Outcome{}, fmt.Errorf("%w; try again, or download it elsewhere and copy it to %s", err, target)
	}
	if !f.matches(content) {
		return Outcome{}, fmt.Errorf("%s does not have the pinned checksum, so it was not saved; try again", address)
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return Outcome{}, err
	}
	return Outcome{target, len(content), "downloaded", f.Credit}, table.WriteBytes(target, content)
}

func download(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: patience}).Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered %s", address, response.Status)
	}
	return io.ReadAll(io.LimitReader(response.Body, maxBytes))
}
