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
	habitWords    = 5000    // about how many of a model's words its habits are learned from
	blendWords    = 1000    // and its blend
)

// Profile predicts each model's next answer to each word of one norm.
type Profile struct {
	*core.Design
	value func(rating int) float64
	cuts  []float64 // between the categories
	// A cell's level is its own mean, weighted by trust[model], and the other models' for the rest.
	trust []float64
	// habits[model][level] is how the model answers next at that level.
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
	p.learnTrust()
	p.learnHabits()
	p.learnBlends()
	return p
}

func (p *Profile) categories() int { return len(p.cuts) + 1 }

func (p *Profile) category(v float64) int { return sort.SearchFloat64s(p.cuts, v) }

// cell is one model's answers to a word, as categories.
type cell struct {
	model   int
	answers []int
	sum     int
	others  float64 // the mean of the other models' means
}

// mean leaves out one answer if skip is not negative.
func (c *cell) mean(skip int) float64 {
	if skip < 0 {
		return float64(c.sum) / float64(len(c.answers))
	}
	return float64(c.sum-c.answers[skip]) / float64(len(c.answers)-1)
}

// cells returns a word's cells, reusing to.
func (p *Profile) cells(word int, to []cell) []cell {
	from, end := p.Span(word)
	to = slices.Grow(to[:0], end-from)[:end-from]
	total := 0.0
	for i := range to {
		c := cell{model: int(p.Model[from+i]), answers: to[i].answers[:0]}
		for r := p.First[from+i]; r < p.First[from+i+1]; r++ {
			answer := p.category(p.value(int(r)))
			c.answers, c.sum = append(c.answers, answer), c.sum+answer
		}
		to[i], total = c, total+c.mean(-1)
	}
	for i := range to {
		if to[i].others = total; len(to) > 1 {
			to[i].others = (total - to[i].mean(-1)) / float64(len(to)-1)
		}
	}
	return to
}

// sample visits the cells of about so many words for each model.
func (p *Profile) sample(words int, visit func([]cell)) {
	var cells []cell
	for word := 0; word < p.NumWords(); word += p.NumCells()/p.NumModels/words + 1 {
		cells = p.cells(word, cells)
		visit(cells)
	}
}

// eachAnswer visits the sampled answers that their cell's others can predict.
func (p *Profile) eachAnswer(visit func(c *cell, i int)) {
	p.sample(habitWords, func(cells []cell) {
		for k := range cells {
			for i := 0; len(cells[k].answers) > 1 && i < len(cells[k].answers); i++ {
				visit(&cells[k], i)
			}
		}
	})
}

func (p *Profile) habit(c *cell, skip int) []float64 {
	trust := p.trust[c.model]
	return p.habits[c.model][int(steps*(trust*c.mean(skip)+(1-trust)*c.others)+0.5)]
}

// learnTrust regresses an answer's departure from the other models on that of its cell's other answers.
func (p *Profile) learnTrust() {
	sums := make([]struct{ n, x, y, xx, xy float64 }, p.NumModels)
	p.eachAnswer(func(c *cell, i int) {
		s, x, y := &sums[c.model], c.mean(i)-c.others, float64(c.answers[i])-c.others
		s.n, s.x, s.y, s.xx, s.xy = s.n+1, s.x+x, s.y+y, s.xx+x*x, s.xy+x*y
	})
	p.trust = slices.Repeat([]float64{1}, p.NumModels)
	for j, s := range sums {
		if slope := (s.n*s.xy - s.x*s.y) / (s.n*s.xx - s.x*s.x); slope < 1 {
			p.trust[j] = max(slope, 0)
		}
	}
}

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
	p.eachAnswer(func(c *cell, i int) { p.habit(c, i)[c.answers[i]]++ })
	for _, habits := range p.habits {
		for _, h := range habits {
			floats.Scale(1/floats.Sum(h), h)
		}
	}
}

// guides visits a word's cells, each with the mean habit of the other models.
func (p *Profile) guides(cells []cell, visit func(c *cell, others []float64)) {
	all, others := make([]float64, p.categories()), make([]float64, p.categories())
	for i := range cells {
		floats.Add(all, p.habit(&cells[i], -1))
	}
	for i := range cells {
		own := p.habit(&cells[i], -1)
		if copy(others, own); len(cells) > 1 {
			floats.Scale(1/float64(len(cells)-1), floats.SubTo(others, all, own))
		}
		visit(&cells[i], others)
	}
}

// learnBlends finds the weights that best predict each answer from the cell's others, by EM.
func (p *Profile) learnBlends() {
	chances := make([][][3]float64, p.NumModels)
	p.sample(blendWords, func(cells []cell) {
		p.guides(cells, func(c *cell, others []float64) {
			var counts [maxCategories]float64
			for _, answer := range c.answers {
				counts[answer]++
			}
			for rest, i := len(c.answers)-1, 0; rest > 0 && i <= rest; i++ {
				answer := c.answers[i]
				chances[c.model] = append(chances[c.model], [3]float64{(counts[answer] - 1) / float64(rest), p.habit(c, i)[answer], others[answer]})
			}
		})
	})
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
	cells := p.cells(word, nil)
	p.guides(cells, func(c *cell, others []float64) {
		chances, blend := make([]float64, p.categories()), p.blends[c.model]
		for _, answer := range c.answers {
			chances[answer] += blend[0] / float64(len(c.answers))
		}
		floats.AddScaled(chances, blend[1], p.habit(c, -1))
		floats.AddScaled(chances, blend[2], others)
		floats.AddScaled(f.Panel, 1/float64(len(cells)), chances)
		f.Models[place[c.model]] = chances
	})
	for j := range f.Models {
		if f.Models[j] == nil {
			f.Models[j] = f.Panel
		}
	}
	return f
}
