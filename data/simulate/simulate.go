// Package simulate generates ratings with known variances, at any size, in constant memory.
package simulate

import (
	"fmt"
	"iter"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"

	"idio/core"
	"idio/data"
	"idio/data/norms"
)

// Prefix starts the name of every simulated model, and so marks the data wherever it goes.
const Prefix = "sim-"

// Study describes what to simulate.
type Study struct {
	Words, Models []string
	Norms         []norms.Norm // ratings are rounded and clipped to those that are declared
	Reps          int
	Variance      core.Components
	Slopes        float64 // the models stretch the trait by factors from 1 − Slopes to 1 + Slopes
	Missing       float64 // the chance that a rating is left out
	Shuffle       bool
	Seed          uint64
}

// Dice gives each combination of indices its own random numbers, so that a rating is the
// same in whatever order the rows are made. It serves one goroutine.
type Dice struct {
	seed   uint64
	source rand.PCG
	rng    *rand.Rand
}

// NewDice returns the dice of a seed.
func NewDice(seed uint64) *Dice {
	d := &Dice{seed: seed}
	d.rng = rand.New(&d.source)
	return d
}

// mix is the finaliser of SplitMix64.
func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

// At returns the generator for some indices, valid until the next call.
func (d *Dice) At(indices ...int) *rand.Rand {
	state := mix(d.seed + 1)
	for _, i := range indices {
		state = mix(state + 0x9e3779b97f4a7c15*uint64(i+1))
	}
	d.source.Seed(state, mix(state))
	return d.rng
}

// Round returns the answer on a norm's scale that is nearest to v.
func Round(n norms.Norm, v float64) float64 {
	if !n.Declared() {
		return v
	}
	nearest := min(max(math.Round(v), n.Min), n.Max)
	if len(n.Values) == 0 || slices.Contains(n.Values, nearest) {
		return nearest
	}
	return slices.MinFunc(n.Values, func(a, b float64) int { return int(math.Copysign(1, math.Abs(a-v)-math.Abs(b-v))) })
}

// Size is the number of rows, before any go missing.
func (s Study) Size() int { return len(s.Norms) * len(s.Models) * len(s.Words) * s.Reps }

// Rows yields the ratings of the norms from..to, by norm, model, word and repetition, or shuffled.
func (s Study) Rows(from, to int) iter.Seq[data.Row] {
	return func(yield func(data.Row) bool) {
		dice, size := NewDice(s.Seed), s.Size()/len(s.Norms)*(to-from)
		var sd core.Components
		for i, v := range s.Variance {
			sd[i] = math.Sqrt(v)
		}
		lastCell, latent := -1, 0.0
		for i := range size {
			if s.Shuffle {
				i = permute(i, size, s.Seed)
			}
			cell := i / s.Reps
			rep, word, model, norm := i%s.Reps, cell%len(s.Words), cell/len(s.Words)%len(s.Models), from+cell/len(s.Words)/len(s.Models)
			scale := &s.Norms[norm]
			if cell != lastCell {
				slope := 1 + s.Slopes*(2*float64(model)/float64(max(len(s.Models)-1, 1))-1)
				lastCell, latent = cell, min(scale.Min+scale.Max, 2*scale.Min+18)/2+
					slope*sd[core.Trait]*dice.At(core.Trait, norm, word).NormFloat64()+
					sd[core.Bias]*dice.At(core.Bias, norm, model).NormFloat64()+
					sd[core.Idiosyncrasy]*dice.At(core.Idiosyncrasy, norm, word, model).NormFloat64()
			}
			rng := dice.At(core.Residual, norm, word, model, rep)
			rating := Round(*scale, latent+sd[core.Residual]*rng.NormFloat64())
			if rng.Float64() >= s.Missing && !yield(data.Row{Model: s.Models[model], Norm: scale.ID, Word: s.Words[word],
				Condition: norms.Stochastic, Rep: rep + 1, Rating: rating}) {
				return
			}
		}
	}
}

// permute is a seeded bijection of 0..n, by a Feistel network and cycle walking.
func permute(i, n int, seed uint64) int {
	half := (bits.Len(uint(n-1)) + 1) / 2
	mask := uint64(1)<<half - 1
	for x := uint64(i); ; {
		left, right := x>>half, x&mask
		for round := range uint64(4) {
			left, right = right, left^mix(right+seed<<34+round<<32)&mask
		}
		if x = left<<half | right; x < uint64(n) {
			return int(x)
		}
	}
}

// Names returns n numbered names.
func Names(prefix string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("%s%0*d", prefix, len(fmt.Sprint(n)), i+1)
	}
	return names
}

// Words returns n distinct made-up words, about as long as English ones, sorted.
func Words(n int) []string {
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	endings := []string{"", "", "h", "ch", "ws", "che", "hing", "wer", "chness", "whically"} // none starts as a syllable does
	words := make([]string, n)
	for i := range words {
		var word strings.Builder
		for rest := i + 70; rest > 0; rest /= 70 {
			word.WriteString(string(consonants[rest%14]) + string(vowels[rest/14%5]))
		}
		words[i] = word.String() + endings[mix(uint64(i))%uint64(len(endings))]
	}
	slices.Sort(words)
	return words
}
