package data

// builder assembles Ratings in order, leaving out cells, words and models that have none.
type builder struct{ Ratings }

func newBuilder(ratings, cells int, exact bool) *builder {
	b := &builder{Ratings{Reps: make([]uint16, 0, ratings)}}
	b.Start, b.Model, b.First = []uint32{0}, make([]uint16, 0, cells), make([]uint32, 1, cells+1)
	if exact {
		b.Exact = make([]float64, 0, ratings)
	} else {
		b.Whole = make([]int8, 0, ratings)
	}
	return b
}

func (b *builder) add(rep uint16, value float64) {
	b.Reps = append(b.Reps, rep)
	if b.Exact != nil {
		b.Exact = append(b.Exact, value)
	} else {
		b.Whole = append(b.Whole, int8(value))
	}
}

func (b *builder) endCell(model uint16) {
	if len(b.Reps) > int(b.First[len(b.Model)]) {
		b.Model, b.First = append(b.Model, model), append(b.First, uint32(len(b.Reps)))
	}
}

func (b *builder) endWord(word string) {
	if len(b.Model) > int(b.Start[len(b.Words)]) {
		b.Words, b.Start = append(b.Words, word), append(b.Start, uint32(len(b.Model)))
	}
}

// finish renumbers the cells' models, which so far index the names given.
func (b *builder) finish(models []string) *Ratings {
	renumbered := make([]uint16, len(models))
	for _, model := range b.Model {
		renumbered[model] = 1
	}
	for j, name := range models {
		if renumbered[j] == 1 {
			renumbered[j], b.Models = uint16(len(b.Models)), append(b.Models, name)
		}
	}
	for cell := 0; len(b.Models) < len(models) && cell < len(b.Model); cell++ {
		b.Model[cell] = renumbered[b.Model[cell]]
	}
	b.NumModels = len(b.Models)
	if len(b.Exact) == 0 {
		b.Exact = nil
	}
	return &b.Ratings
}
