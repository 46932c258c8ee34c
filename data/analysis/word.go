package analysis

import (
	"context"

	"gonum.org/v1/gonum/stat"

	"idio/data"
	"idio/data/norms"
)

// RatedRow is a cell with the ratings behind it.
type RatedRow struct {
	WordRow
	Ratings       []float64
	Deterministic float64
}

// WordCard is all that is known of one word on one norm.
type WordCard struct {
	Result[RatedRow] // by the size of the BLUP
	Consensus        float64
	Low, High        float64 // the ends of the scale

	// Human is the human value as published, on a scale whose values run from HumanLow to HumanHigh.
	Human, HumanLow, HumanHigh float64
	// HumanPlace is where that lies on the models' scale. It is NaN where the scales differ.
	HumanPlace float64
}

// Word gathers every model's ratings of a word on a norm of the study.
func Word(ctx context.Context, s *Study, n *Norm, word string) (WordCard, error) {
	card := WordCard{Consensus: nan, Human: nan, HumanPlace: nan}
	list, err := Words(ctx, s.Only(n.ID), WordQuery{Word: word})
	if err != nil {
		return card, err
	}
	single := n.Ratings[data.Deterministic]
	for row := range list.All() {
		rated := RatedRow{row, n.Fitted.Values(row.Cell, nil), nan}
		if i, j := single.WordIndex(word), single.ModelIndex(row.Model); i >= 0 && j >= 0 && single.Cell(i, j) >= 0 {
			rated.Deterministic = stat.Mean(single.Values(single.Cell(i, j), nil), nil)
		}
		card.Rows, card.Consensus = append(card.Rows, rated), row.Consensus
	}
	card.Notices = list.Notices
	card.Low, card.High = n.Scale()
	if humans := s.Human[n.ID]; humans != nil {
		card.placeHuman(n, humans.Values, word)
	}
	return card, nil
}

// placeHuman takes human values to share the models' scale if they lie within it and cover half
// of it. Ages need only lie within it, since nobody learns words at its upper end.
func (c *WordCard) placeHuman(n *Norm, values map[string]float64, word string) {
	v, rated := values[word]
	if !rated {
		return
	}
	c.Human, c.HumanLow, c.HumanHigh = v, v, v
	for _, other := range values {
		c.HumanLow, c.HumanHigh = min(c.HumanLow, other), max(c.HumanHigh, other)
	}
	covers := 2*(c.HumanHigh-c.HumanLow) >= c.High-c.Low || n.Dimension == norms.AgeOfAcquisition
	if c.HumanLow >= c.Low && c.HumanHigh <= c.High && covers {
		if c.HumanPlace = v; n.Reflected {
			c.HumanPlace = n.Min + n.Max - v
		}
	}
}
