// Package identify tells which of a panel of models gave some ratings, and which words tell
// the models apart best.
package identify

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"

	"idio/core"
)

const (
	maxCategories = 16
	sampleSize    = 1 << 16 // ratings from which the categories are cut
	steps         = 2       // a cell's mean is rounded to this many steps per category
	priorWeight   = 3       // a bell around a cell's mean counts as this many ratings, beside a model's habits
	habitWords    = 10000   // about how many of a model's words its habits are learned from
	blendWords    = 1000    // and its blend
)

// Profile predicts each model's next answer to each word of one norm.
type Profile struct {
	*core.Design
	value func(rating int) float64
	cuts  []float64 // between the categories
	// habits[model][level] is how the model answers where its other answers to the word have that mean.
	habits [][][]float64
	// blends[model] weighs three guides to its next answer: its earlier answers to the word,
	// its habits, and the other models' habits. A noisy model leans on the last.
	blends [][3]float64
}

// NewProfile learns from ratings that are laid out as the design says.
func NewProfile(d *core.Design, value func(rating int) float64) *Profile {
	p := &Profile{Design: d, value: value}
	var sample []float64
	for i := 0; i < d.NumRatings(); i += (d.NumRatings()/sampleSize + 1) | 1 {
		sample = append(sample, value(i))
	}
	slices.Sort(sample)
	levels := slices.Compact(slices.Clone(sample))
	if len(levels) > maxCategories {
		for i := range maxCategories {
			levels[i] = sample[(2*i+1)*len(sample)/(2*maxCategories)]
		}
		levels = slices.Compact(levels[:maxCategories])
	}
	for i := 1; i < len(levels); i++ {
		p.cuts = append(p.cuts, (levels[i-1]+levels[i])/2)
	}
	p.learnHabits()
	p.learnBlends()
	return p
}

func (p *Profile) categories() int { return len(p.cuts) + 1 }

func (p *Profile) category(v float64) int { return sort.SearchFloat64s(p.cuts, v) }

// answers appends a cell's categories, and returns their sum too.
func (p *Profile) answers(cell int, to []int) (all []int, sum int) {
	for i := p.First[cell]; i < p.First[cell+1]; i++ {
		to = append(to, p.category(p.value(int(i))))
		sum += to[len(to)-1]
	}
	return to, sum
}

func level(sum, n int) int { return (2*steps*sum + n) / (2 * n) }

func (p *Profile) learnHabits() {
	p.habits = make([][][]float64, p.NumModels)
	for model := range p.habits {
		for at := range steps*len(p.cuts) + 1 {
			bell := make([]float64, p.categories())
			for c := range bell {
				bell[c] = math.Exp(-math.Abs(float64(c) - float64(at)/steps))
			}
			floats.Scale(priorWeight/floats.Sum(bell), bell)
			p.habits[model] = append(p.habits[model], bell)
		}
	}
	var answers []int
	for word := 0; word < p.NumWords(); word += p.NumCells()/p.NumModels/habitWords + 1 {
		for cell, to := p.Span(word); cell < to; cell++ {
			var sum int
			answers, sum = p.answers(cell, answers[:0])
			for i := 0; len(answers) > 1 && i < len(answers); i++ {
				p.habits[p.Model[cell]][level(sum-answers[i], len(answers)-1)][answers[i]]++
			}
		}
	}
	for _, habits := range p.habits {
		for _, h := range habits {
			floats.Scale(1/floats.Sum(h), h)
		}
	}
}

// guides visits a word's cells with their answers, and with the mean habit of the other models.
func (p *Profile) guides(word int, visit func(model int, answers []int, sum int, others []float64)) {
	from, to := p.Span(word)
	var answers []int
	habit := func(cell int) (sum int, chances []float64) {
		answers, sum = p.answers(cell, answers[:0])
		return sum, p.habits[p.Model[cell]][level(sum, len(answers))]
	}
	all, others := make([]float64, p.categories()), make([]float64, p.categories())
	for cell := from; cell < to; cell++ {
		_, own := habit(cell)
		floats.Add(all, own)
	}
	for cell := from; cell < to; cell++ {
		sum, own := habit(cell)
		if copy(others, own); to-from > 1 {
			floats.Scale(1/float64(to-from-1), floats.SubTo(others, all, own))
		}
		visit(int(p.Model[cell]), answers, sum, others)
	}
}

// learnBlends finds the weights that best predict each answer from the cell's others, by EM.
func (p *Profile) learnBlends() {
	chances := make([][][3]float64, p.NumModels)
	for word := 0; word < p.NumWords(); word += p.NumCells()/p.NumModels/blendWords + 1 {
		p.guides(word, func(model int, answers []int, sum int, others []float64) {
			var counts [maxCategories]float64
			for _, c := range answers {
				counts[c]++
			}
			for rest, i := len(answers)-1, 0; rest > 0 && i <= rest; i++ {
				c := answers[i]
				chances[model] = append(chances[model], [3]float64{(counts[c] - 1) / float64(rest), p.habits[model][level(sum-c, rest)][c], others[c]})
			}
		})
	}
	for _, cases := range chances {
		blend := [3]float64{1. / 3, 1. / 3, 1. / 3}
		for range 20 {
			next := [3]float64{1, 1, 1}
			for _, c := range cases {
				scale := 1 / (blend[0]*c[0] + blend[1]*c[1] + blend[2]*c[2])
				for g := range next {
					next[g] += scale * blend[g] * c[g]
				}
			}
			floats.ScaleTo(blend[:], 1/float64(len(cases)+3), next[:])
		}
		p.blends = append(p.blends, blend)
	}
}

// Forecast is the chance of each category of answer to one word.
type Forecast struct {
	Models [][]float64 // by the panel's models; the Panel's for one that did not rate the word
	Panel  []float64   // the mean over the models that did
}

// Forecast predicts the answers to a word. Place is the index, in a panel of the given size, of each of the design's models.
func (p *Profile) Forecast(word int, place []int, size int) Forecast {
	f := Forecast{Models: make([][]float64, size), Panel: make([]float64, p.categories())}
	from, to := p.Span(word)
	p.guides(word, func(model int, answers []int, sum int, others []float64) {
		chances, blend := make([]float64, p.categories()), p.blends[model]
		for _, c := range answers {
			chances[c] += blend[0] / float64(len(answers))
		}
		floats.AddScaled(chances, blend[1], p.habits[model][level(sum, len(answers))])
		floats.AddScaled(chances, blend[2], others)
		floats.AddScaled(f.Panel, 1/float64(to-from), chances)
		f.Models[place[model]] = chances
	})
	for j := range f.Models {
		if f.Models[j] == nil {
			f.Models[j] = f.Panel
		}
	}
	return f
}
