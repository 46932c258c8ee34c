package journal

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/segmentio/encoding/json"
)

const (
	openEnding     = ".jsonl"
	finishedEnding = ".parquet"
	maxLine        = 128 << 20 // far above the longest reply that is accepted, fully escaped
)

// Part is one writer's run of attempts in a series. It keeps its name, and the order of its
// attempts, when it is finished.
type Part struct {
	Name     string // the path without its ending
	Finished bool
}

// Path is the part's file.
func (p Part) Path() string {
	if p.Finished {
		return p.Name + finishedEnding
	}
	return p.Name + openEnding
}

// header is the first line of an open part.
type header struct {
	Format    int             `json:"format"`
	Model     string          `json:"model"`
	Question  string          `json:"norm"`
	Condition string          `json:"condition"`
	Settings  json.RawMessage `json:"settings"`
}

// Parts lists the series' parts, oldest first.
func (s Series) Parts(study string) ([]Part, error) { return listParts(s.Dir(study)) }

func listParts(dir string) ([]Part, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var parts []Part
	for _, entry := range entries {
		ending := filepath.Ext(entry.Name())
		if ending != openEnding && ending != finishedEnding || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		part := Part{filepath.Join(dir, strings.TrimSuffix(entry.Name(), ending)), ending == finishedEnding}
		// Both forms exist for a moment, or after a crash. The finished one sorts second.
		if n := len(parts); n > 0 && parts[n-1].Name == part.Name {
			parts = parts[:n-1]
		}
		parts = append(parts, part)
	}
	return parts, err
}

// Cursor is how far a part has been read. The zero value is its start.
type Cursor struct {
	Attempts int
	Offset   int64 // in the open form
	Damaged  int   // lines that were skipped
}

// Fields says which fields of an Attempt a reader needs; the others may be left zero.
type Fields uint8

// Word and Rep are always read.
const (
	Replies  Fields = 1 << iota // Attempt, Reply, Finish and Rating
	Progress                    // Attempt, Stage, Outcome and Settled
	details
	Everything = Replies | Progress | details
)

// Read visits the attempts after the cursor, and moves it. It follows a part that has been
// finished since it was listed. visit may keep an attempt's strings, but not the attempt.
func (p Part) Read(at *Cursor, fields Fields, visit func(*Attempt)) error {
	if !p.Finished {
		_, err := readOpen(p.Path(), at, visit)
		if _, gone := os.Stat(p.Name + finishedEnding); err == nil || gone != nil {
			return err
		}
	}
	return readFinished(p.Name+finishedEnding, at, fields, visit)
}

// readOpen leaves a last line without its newline unread: it is being written, or was torn.
func readOpen(path string, at *Cursor, visit func(*Attempt)) (head header, err error) {
	f, err := os.Open(path)
	if err != nil {
		return head, err
	}
	defer f.Close()
	if _, err := f.Seek(at.Offset, io.SeekStart); err != nil {
		return head, err
	}
	lines := bufio.NewScanner(f)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	lines.Split(wholeLines)
	var a Attempt
	for lines.Scan() {
		line := lines.Bytes()
		a = Attempt{}
		switch {
		case at.Offset == 0 && json.Unmarshal(line, &head) == nil && head.Format > 0:
			if err := checkFormat(path, head.Format); err != nil {
				return head, err
			}
		case json.Unmarshal(line, &a) == nil && a.Word != "" && a.Rep > 0:
			visit(&a)
			at.Attempts++
		default:
			at.Damaged++
		}
		at.Offset += int64(len(line))
	}
	if err := lines.Err(); err != nil {
		return head, fmt.Errorf("%s: %w", path, err)
	}
	return head, nil
}

// wholeLines splits after each newline.
func wholeLines(data []byte, _ bool) (int, []byte, error) {
	if n := bytes.IndexByte(data, '\n') + 1; n > 0 {
		return n, data[:n], nil
	}
	return 0, nil, nil
}
