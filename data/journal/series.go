package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"idio/data/table"
)

const seriesFile = "_series.json" // readers of Parquet folders skip names that start with "_"

// Series is one model's replies to one question in one condition, and all that shapes them.
type Series struct {
	Format    int    `json:"format"`
	Model     string `json:"model"`
	Question  string `json:"norm"`
	Condition string `json:"condition"`

	Prompt      string    `json:"prompt"`
	Min         float64   `json:"min"`
	Max         float64   `json:"max"`
	Values      []float64 `json:"values,omitempty"`
	Temperature float64   `json:"temperature"`

	ModelID   string `json:"model_id"`
	MaxTokens int    `json:"max_tokens"`
	Thinking  bool   `json:"thinking"`
	Effort    string `json:"effort,omitempty"`
	Simulated bool   `json:"simulated,omitempty"`
}

// Dir is the series' folder.
func (s Series) Dir(study string) string {
	return filepath.Join(study, Dir, FileName(s.Model), FileName(s.Question), s.Condition)
}

// Poolable says why the replies of two series must not meet in one study, if that is so:
// all models get the same prompts and temperature, and one name means one model.
func (s Series) Poolable(stored Series) error {
	question, model := s.Question == stored.Question, s.Model == stored.Model
	var change string
	switch {
	case s.Simulated != stored.Simulated:
		change = "whether the models are simulated"
	case question && s.Prompt != stored.Prompt:
		change = "the prompt of " + s.Question
	case question && (s.Min != stored.Min || s.Max != stored.Max || !slices.Equal(s.Values, stored.Values)):
		change = "the scale of " + s.Question
	case s.Condition == stored.Condition && s.Temperature != stored.Temperature:
		change = fmt.Sprintf("the temperature (%v, not %v)", stored.Temperature, s.Temperature)
	case model && s.ModelID != stored.ModelID:
		change = fmt.Sprintf("the id of %s (%s, not %s)", s.Model, stored.ModelID, s.ModelID)
	case model && (s.MaxTokens != stored.MaxTokens || s.Thinking != stored.Thinking || s.Effort != stored.Effort):
		change = "max_tokens, thinking or effort of " + s.Model
	default:
		return nil
	}
	return fmt.Errorf("the replies in %s differ in %s, and are never pooled with others: "+
		"restore what its %s records, move that folder out of the study, or start a new study", stored.Dir(""), change, seriesFile)
}

// List finds a study's series, ordered by folder.
func List(study string) ([]Series, error) {
	dirs := []string{filepath.Join(study, Dir)}
	for range 3 {
		var deeper []string
		for _, dir := range dirs {
			names, err := folders(dir)
			if err != nil {
				return nil, err
			}
			for _, name := range names {
				deeper = append(deeper, filepath.Join(dir, name))
			}
		}
		dirs = deeper
	}
	var all []Series
	for _, dir := range dirs {
		s, err := readSeries(dir)
		if errors.Is(err, fs.ErrNotExist) {
			if parts, _ := listParts(dir); len(parts) == 0 {
				continue
			}
			s, err = readSeries(dir) // its writer may only just have started
		}
		if err == nil && s.Dir(study) != dir {
			err = fmt.Errorf("%s belongs at %s; move it there, or out of the study", dir, s.Dir(study))
		}
		if err != nil {
			return nil, err
		}
		all = append(all, s)
	}
	return all, nil
}

func readSeries(dir string) (s Series, err error) {
	path := filepath.Join(dir, seriesFile)
	text, err := os.ReadFile(path)
	if err != nil {
		return s, err
	}
	err = json.Unmarshal(text, &s)
	if newer := checkFormat(path, s.Format); newer != nil {
		return s, newer
	}
	if err != nil {
		return s, fmt.Errorf("%s is damaged (%w); restore it from a backup", path, err)
	}
	return s, nil
}

// declare records the series, or checks it against its record.
func (s Series) declare(study string) error {
	dir := s.Dir(study)
	stored, err := readSeries(dir)
	if err == nil {
		return s.Poolable(stored)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	s.Format = Format
	return table.WriteFile(filepath.Join(dir, seriesFile), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(s)
	})
}
