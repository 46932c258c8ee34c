// Package journal stores every attempt that a study makes to get a rating.
//
//	STUDY/journal/MODEL/QUESTION/CONDITION/_series.json    what was asked, and how
//	                                       NAME.jsonl      a part that is being written
//	                                       NAME.parquet    the same part, finished
//
// A file has one writer and is only appended to, so a journal is safe on NFS and can be
// read at any moment. docs/journal.md defines the format.
package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/zeebo/xxh3"

	"idio/data/reply"
)

// Format is the version of the stored format. A release reads every version up to its own.
const Format = 1

// Dir is the journal's folder inside a study.
const Dir = "journal"

// Attempt is one reply to one repetition of a question.
type Attempt struct {
	Word    string `json:"word"`
	Rep     int    `json:"rep"`     // from 1
	Attempt int    `json:"attempt"` // 0, or the number of the retry
	Stage   int    `json:"stage"`   // 0, or the retry stage of S4.1

	Reply     string `json:"reply"`
	Reasoning string `json:"reasoning,omitempty"`
	Finish    string `json:"finish_reason"`

	Outcome string   `json:"outcome"` // a reply.Kind, as judged at the time
	Rating  *float64 `json:"rating"`  // nil unless valid
	Settled bool     `json:"settled"` // the repetition's last attempt, valid or given up

	Temperature float64 `json:"temperature"`
	Seed        int64   `json:"seed"`
	Endpoint    string  `json:"endpoint"`
	Time        int64   `json:"time"` // of the reply, in Unix milliseconds

	// These describe the request, whose Choices replies each repeat them. Unknown counts are -1.
	Latency          float64 `json:"latency_ms"`
	Choices          int     `json:"choices"`
	PromptTokens     int     `json:"prompt_tokens"`
	CompletionTokens int     `json:"completion_tokens"`
}

// Answer parses the reply. One that was cut off counts only if it opens with its number:
// anything else may be reasoning whose closing tag never came.
func (a *Attempt) Answer() reply.Answer {
	answer := reply.Parse(a.Reply)
	switch a.Finish {
	case "content_filter":
		return reply.Answer{Kind: reply.SafetyRefusal}
	case "length":
		if start := strings.TrimLeft(a.Reply, " \n*"); answer.Kind == reply.Rating && (start[0] < '0' || start[0] > '9') {
			return reply.Answer{Kind: reply.Unparsed}
		}
	}
	return answer
}

// FileName turns any name into one that is safe as a file's, on any system and in any shell.
// Different names stay different.
func FileName(name string) string {
	safe := strings.TrimLeft(strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || strings.ContainsRune("._-", r) {
			return r
		}
		return '-'
	}, name), "._-")
	if safe == name {
		return name
	}
	return fmt.Sprintf("%s+%08x", safe, uint32(xxh3.HashString(name)))
}

// Questions lists the folder names of the questions that a model has replies to.
func Questions(study, model string) ([]string, error) {
	return folders(filepath.Join(study, Dir, FileName(model)))
}

func folders(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var names []string
	for _, entry := range entries {
		if !entry.Type().IsRegular() && !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func checkFormat(path string, format int) error {
	if format > Format {
		return fmt.Errorf("%s has format %d, and this idio reads up to %d; use a newer release", path, format, Format)
	}
	return nil
}
