package analysis

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"

	"idio/core"
	"idio/data/table"
)

// WordRow is one cell: a model's ratings of a word on a norm.
type WordRow struct {
	CellRow
	Z         float64 `col:"z"`
	Consensus float64 `col:"consensus"`
	// Deviation is the mean less consensus and the model's bias: the BLUP before shrinkage.
	Deviation float64 `col:"deviation,detail"`
	// Specific is what is left of the BLUP after the model's use of the scale.
	Specific float64 `col:"specific"`

	Cell int // in the norm's Fitted ratings
}

// WordOrders are the columns that words can be sorted by. Signed effects go by their size,
// numbers from the largest, and names from the first.
var WordOrders = []string{"blup", "specific", "z", "mean", "consensus", "se", "n", "word", "model", "norm"}

// WordQuery picks and orders cells. The zero value is every cell, by the size of its BLUP.
type WordQuery struct {
	Model string
	Word  string                 // exactly this word
	Match func(word string) bool // called once for each word of the study
	Sign  int                    // +1 or -1 for only the effects of that sign

	Order   string // one of WordOrders
	Reverse bool
	Top     int // how many rows to keep; 0 for all
}

// WordList is the outcome of a query. Rows are made only when asked for.
type WordList struct {
	Total   int // cells that match, of which the list has the top
	Notices []string

	cells []rankedCell
	norms []cellSource
}

type rankedCell struct {
	key        float64
	norm, cell uint32
}

// cellSource has all that is known of one norm's cells.
type cellSource struct {
	*Norm
	fit     *core.Fit
	effects *core.Effects
	split   *core.Split
}

func (s *Study) cellSources(ctx context.Context) (Result[cellSource], error) {
	return perNorm(ctx, s, func(ctx context.Context, n *Norm, f *core.Fit) ([]cellSource, error) {
		split, err := n.Split(ctx)
		return []cellSource{{n, f, f.Effects(), split}}, err
	})
}

func (c *cellSource) row(word, cell int) WordRow {
	r := cellRow(c.Norm, c.fit, c.effects, word, cell)
	return WordRow{r, r.BLUP / r.SE, c.effects.Consensus(word), c.effects.Deviation(word, cell), c.split.Effect[cell], cell}
}

// effect is a cell's BLUP, or its deviation where there are no BLUPs.
func (c *cellSource) effect(word, cell int) float64 {
	if blup := c.effects.BLUP[cell]; !math.IsNaN(blup) {
		return blup
	}
	return c.effects.Deviation(word, cell)
}

// Len is the number of rows.
func (l *WordList) Len() int { return len(l.cells) }

// Row returns row i.
func (l *WordList) Row(i int) WordRow {
	source, cell := &l.norms[l.cells[i].norm], int(l.cells[i].cell)
	return source.row(source.fit.Word(cell), cell)
}

// All yields the rows in order.
func (l *WordList) All() iter.Seq[WordRow] {
	return func(yield func(WordRow) bool) {
		for i := range l.cells {
			if !yield(l.Row(i)) {
				return
			}
		}
	}
}

// Table is the list as it is printed and exported.
func (l *WordList) Table() table.Table { return table.Stream(l.All(), l.Notices...).Sized(l.Len()) }

// Words ranks the cells of all the study's norms; Study.Only narrows it to one.
func Words(ctx context.Context, s *Study, q WordQuery) (*WordList, error) {
	sources, err := s.cellSources(ctx)
	if err != nil {
		return nil, err
	}
	var matches []bool
	if q.Match != nil {
		matches = make([]bool, len(s.Words()))
		for i, word := range s.Words() {
			matches[i] = q.Match(word)
		}
	}
	tops, err := parallel(WithProgress(ctx, func(float64) {}), len(s.Norms), func(_ context.Context, norm int) (*topCells, error) {
		return q.scan(s, norm, &sources.Rows[norm], matches), nil
	})
	if err != nil {
		return nil, err
	}
	list := &WordList{Notices: sources.Notices, norms: sources.Rows}
	for _, top := range tops {
		list.Total += top.offered
	}
	for len(tops) > 1 && ctx.Err() == nil {
		tops = append(tops[2:], tops[0].merge(tops[1]))
	}
	if len(tops) == 1 {
		list.cells = tops[0].cells
	}
	return list, ctx.Err()
}

func (q WordQuery) scan(s *Study, norm int, c *cellSource, matches []bool) *topCells {
	top := &topCells{keep: q.Top, floor: math.Inf(-1)}
	first, last, model := 0, c.fit.NumWords(), c.Fitted.ModelIndex(q.Model)
	if q.Word != "" {
		first = c.Fitted.WordIndex(q.Word)
		last = first + 1
	}
	if first < 0 || q.Model != "" && model < 0 {
		return top
	}
	var shared []int32
	if matches != nil || q.Order == "word" {
		shared = s.vocabulary().shared[norm]
	}
	signed, key := q.keys(s, norm, c, shared)
	for word := first; word < last; word++ {
		if matches != nil && !matches[shared[word]] {
			continue
		}
		cell, to := c.fit.Span(word)
		if q.Model != "" {
			cell = c.fit.Cell(word, model)
			to = cell + 1
		}
		for ; cell >= 0 && cell < to; cell++ {
			if q.Sign != 0 && !(signed(word, cell)*float64(q.Sign) > 0) {
				continue
			}
			k := key(word, cell)
			if q.Reverse {
				k = -k
			}
			if math.IsNaN(k) {
				k = -math.MaxFloat64
			}
			if top.offered++; k > top.floor {
				top.add(rankedCell{k, uint32(norm), uint32(cell)})
			}
		}
	}
	top.trim()
	return top
}

// keys returns the effect whose sign the query tests, and the key that it sorts by, largest first.
func (q WordQuery) keys(s *Study, norm int, c *cellSource, shared []int32) (signed, key func(word, cell int) float64) {
	signed = c.effect
	switch q.Order {
	case "specific":
		signed = func(_, cell int) float64 { return c.split.Effect[cell] }
	case "z":
		signed = func(word, cell int) float64 { return c.effects.BLUP[cell] / c.effects.SE(word, cell) }
	case "mean":
		return signed, func(_, cell int) float64 { return c.fit.Mean[cell] }
	case "consensus":
		return signed, func(word, _ int) float64 { return c.effects.Consensus(word) }
	case "se":
		return signed, c.effects.SE
	case "n":
		return signed, func(_, cell int) float64 { return float64(c.fit.Count(cell)) }
	case "word":
		return signed, func(word, _ int) float64 { return -float64(shared[word]) }
	case "model":
		models := s.indicesOf(c.Fitted.Models)
		return signed, func(_, cell int) float64 { return -float64(models[c.fit.Model[cell]]) }
	case "norm":
		return signed, func(int, int) float64 { return -float64(norm) }
	}
	return signed, func(word, cell int) float64 { return math.Abs(signed(word, cell)) }
}

// topCells keeps the cells with the largest keys. Ties go by norm, word and model.
type topCells struct {
	cells   []rankedCell
	keep    int     // 0 for all
	floor   float64 // a later cell must beat this
	offered int
}

func byRank(a, b rankedCell) int {
	if a.key != b.key {
		return cmp.Compare(b.key, a.key)
	}
	return cmp.Compare(uint64(a.norm)<<32|uint64(a.cell), uint64(b.norm)<<32|uint64(b.cell))
}

func (t *topCells) add(c rankedCell) {
	if t.cells = append(t.cells, c); t.keep > 0 && len(t.cells) >= 2*t.keep+256 {
		t.trim()
		t.floor = t.cells[t.keep-1].key
	}
}

func (t *topCells) trim() {
	if slices.SortFunc(t.cells, byRank); t.keep > 0 {
		t.cells = t.cells[:min(len(t.cells), t.keep)]
	}
}

func (t *topCells) merge(other *topCells) *topCells {
	a, b := t.cells, other.cells
	size := len(a) + len(b)
	merged := make([]rankedCell, min(size, cmp.Or(t.keep, size)))
	for i := range merged {
		if len(b) == 0 || len(a) > 0 && byRank(a[0], b[0]) < 0 {
			merged[i], a = a[0], a[1:]
		} else {
			merged[i], b = b[0], b[1:]
		}
	}
	t.cells, other.cells = nil, nil
	return &topCells{cells: merged, keep: t.keep}
}
