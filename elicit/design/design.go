// Package design lays out the repetitions that a study asks for, shares them among shards,
// and finds out from the journal which of them are settled.
package design

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"idio/data"
	"idio/data/journal"
	"idio/data/norms"
	"idio/data/plan"
	"idio/elicit/prompt"
)

// maxRepetitions bounds one model's work, at 400 times the paper's.
const maxRepetitions = 4_000_000_000

// Design is a plan with its words and prompts at hand.
type Design struct {
	*plan.Plan
	// Words are in the order of their hashes. Every model takes them in this order, so what
	// has arrived at any moment is a random sample that all the models share.
	Words     []Word
	Questions []Question
	// Fingerprint changes whenever the repetitions of a question do.
	Fingerprint string
}

// Word is a word with the hash that decides its turn and its shard.
type Word struct {
	Text string
	Hash uint64
}

// Question is a norm, or one pole of valence, with its template.
type Question struct {
	norms.Norm
	Prompt string
}

// Load reads the plan of the study in dir, and its words.
func Load(dir string) (*Design, error) {
	p, err := plan.Load(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s has no %s; 'idio init' writes one", dir, plan.File)
	} else if err != nil {
		return nil, err
	}
	return New(p, nil)
}

// New lays out a plan. If words is nil, they are read from its word list.
func New(p *plan.Plan, words []string) (*Design, error) {
	if words == nil {
		var err error
		if words, err = data.ReadWords(p.WordsPath()); p.Words == "" || errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("the study has no word list at %s; put one there, set words in %s, or give --words", p.WordsPath(), plan.File)
		} else if err != nil {
			return nil, err
		}
	}
	d := &Design{Plan: p, Words: make([]Word, len(words))}
	for i, word := range words {
		d.Words[i] = Word{word, xxh3.HashString(word)}
	}
	slices.SortFunc(d.Words, func(a, b Word) int {
		if a.Hash == b.Hash {
			return strings.Compare(a.Text, b.Text)
		}
		return cmp.Compare(a.Hash, b.Hash)
	})
	d.Words = slices.Compact(d.Words)
	var sum uint64
	for _, word := range d.Words {
		sum += word.Hash
	}
	d.Fingerprint = fmt.Sprintf("%x-%d-%t", sum, p.Reps, p.Deterministic)
	if err := d.addQuestions(); err != nil {
		return nil, err
	}
	if len(d.Words)*len(d.Questions)*d.PerWord() > maxRepetitions {
		return nil, fmt.Errorf("words × questions × repetitions is over the limit of %d for a model; split the study", maxRepetitions)
	}
	return d, nil
}

func (d *Design) addQuestions() error {
	catalogue := d.Catalogue()
	for _, norm := range d.Norms {
		for _, id := range norms.Questions(norm) {
			q := Question{catalogue.Get(id), prompt.Paper(id)}
			if i := slices.IndexFunc(d.Own, func(n plan.Norm) bool { return n.ID == id }); i >= 0 {
				q.Prompt = cmp.Or(d.Own[i].Prompt, q.Prompt)
			}
			if q.Prompt == "" {
				var known []string
				for _, n := range norms.Paper {
					known = append(known, n.ID)
				}
				return fmt.Errorf("there is no prompt for the norm %q; give it a [[norm]] in %s, or choose from %s", id, plan.File, strings.Join(known, ", "))
			}
			if !slices.ContainsFunc(d.Questions, func(other Question) bool { return other.ID == id }) {
				d.Questions = append(d.Questions, q)
			}
		}
	}
	return nil
}

// A repetition's number is 0 for the deterministic one, and from 1 for the stochastic ones.
func (d *Design) firstRep() int {
	if d.Deterministic {
		return 0
	}
	return 1
}

// PerWord is the number of repetitions of one word and question, in both conditions.
func (d *Design) PerWord() int { return d.Reps + 1 - d.firstRep() }

// WordsPerShard counts the words in each of n shards.
func (d *Design) WordsPerShard(n int) []int {
	counts := make([]int, n)
	for _, word := range d.Words {
		counts[word.shard(n)]++
	}
	return counts
}

// Series describes a model's replies to a question, at the study's temperature or at 0.
func (d *Design) Series(m plan.Model, q Question, stochastic bool) journal.Series {
	s := journal.Series{
		Model: m.Name, Question: q.ID, Condition: norms.Deterministic, Prompt: q.Prompt, Min: q.Min, Max: q.Max, Values: q.Values,
		ModelID: m.ID, MaxTokens: m.MaxTokens, Thinking: *m.Thinking, Effort: m.Effort, Simulated: d.Simulated,
	}
	if stochastic {
		s.Condition, s.Temperature = norms.Stochastic, d.Temperature
	}
	return s
}

// CheckJournal refuses to let models add replies that must not be pooled with those stored.
func (d *Design) CheckJournal(models ...plan.Model) error {
	stored, err := journal.List(d.Dir)
	for _, m := range models {
		for _, q := range d.Questions {
			for _, s := range []journal.Series{d.Series(m, q, true), d.Series(m, q, false)} {
				for _, old := range stored {
					if err := s.Poolable(old); err != nil {
						return fmt.Errorf("%s: %w", d.Path(), err)
					}
				}
			}
		}
	}
	return err
}

// Shard is share I, from 0, of the words divided among N.
type Shard struct{ I, N int }

// Whole is the shard that has every word.
var Whole = Shard{0, 1}

func (w Word) shard(n int) int { return int(w.Hash % uint64(n)) }

// ParseShard reads "i/n", or "iofn" as in file names.
func ParseShard(text string) (Shard, error) {
	i, n, _ := strings.Cut(strings.Replace(text, "of", "/", 1), "/")
	index, errI := strconv.Atoi(i)
	count, errN := strconv.Atoi(n)
	if errI != nil || errN != nil || index < 0 || index >= count || count > plan.MaxShards {
		return Shard{}, fmt.Errorf("a shard is i/n, with i from 0 to n-1 and n up to %d, not %q", plan.MaxShards, text)
	}
	return Shard{index, count}, nil
}

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.I, s.N) }

// Label names the shard in file names.
func (s Shard) Label() string { return fmt.Sprintf("%dof%d", s.I, s.N) }

// Overlaps reports whether two shards can have a word in common.
func (s Shard) Overlaps(other Shard) bool {
	gcd, rest := s.N, other.N
	for rest != 0 {
		gcd, rest = rest, gcd%rest
	}
	return s.I%gcd == other.I%gcd
}
