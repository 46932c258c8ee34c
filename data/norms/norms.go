// Package norms is the catalogue of rating scales: the paper's 14 norms under the
// authors' ids, and any more that a study declares.
package norms

import (
	"cmp"
	"math"
	"slices"
)

// Valence is asked as two unipolar questions, and analysed as positive minus negative.
const (
	Valence  = "valence_mohammad"
	Positive = Valence + "_positive"
	Negative = Valence + "_negative"
)

// The two decoding conditions of the paper's protocol.
const (
	Stochastic    = "stochastic"
	Deterministic = "deterministic"
)

// AgeOfAcquisition is the dimension whose scales are ages and grades, not degrees.
const AgeOfAcquisition = "Age of Acquisition"

// Norm is one rating scale.
type Norm struct {
	ID        string
	Name      string // for people; the id where there is no other
	Dimension string // the group it is averaged into (S5)

	Min, Max  float64   // equal where the scale is not known
	Values    []float64 // the only valid answers; empty for any number from Min to Max
	Low, High string    // what the poles mean

	// Reflected says that published human norms run the other way.
	Reflected bool
	// Aliases are this norm's column names in well-known files of human norms.
	Aliases []string
}

// Declared reports whether the scale is known.
func (n Norm) Declared() bool { return n.Max > n.Min }

// Accepts reports whether v is an answer on the scale. An undeclared scale accepts
// every finite number.
func (n Norm) Accepts(v float64) bool {
	switch {
	case len(n.Values) > 0:
		return slices.Contains(n.Values, v)
	case n.Declared():
		return v >= n.Min && v <= n.Max
	}
	return !math.IsNaN(v) && !math.IsInf(v, 0)
}

// Catalogue holds a study's own norms, which take precedence over the paper's.
// The zero value knows the paper's alone.
type Catalogue []Norm

// Get returns the norm with this id; an unknown id gives an undeclared norm.
func (c Catalogue) Get(id string) Norm {
	found := Norm{ID: id}
	for _, list := range [][]Norm{c, Paper, poles} {
		if i := slices.IndexFunc(list, func(n Norm) bool { return n.ID == id }); i >= 0 {
			found = list[i]
			break
		}
	}
	found.Name = cmp.Or(found.Name, id)
	found.Dimension = cmp.Or(found.Dimension, found.Name)
	return found
}

// Questions lists the ids under which a norm is asked: its own, or valence's two poles.
func Questions(id string) []string {
	if id == Valence {
		return []string{Positive, Negative}
	}
	return []string{id}
}

// Analysed is the id of the norm that a question's answers go into.
func Analysed(question string) string {
	if question == Positive || question == Negative {
		return Valence
	}
	return question
}
