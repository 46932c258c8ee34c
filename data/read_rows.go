package data

import (
	"iter"
	"math"
	"strconv"

	"idio/data/memo"
)

// Row is one row of a long table.
type Row struct {
	Model     string  `col:"model"`
	Norm      string  `col:"norm"`
	Word      string  `col:"word"`
	Condition string  `col:"condition"`
	Rep       int     `col:"rep"`
	Rating    float64 `col:"rating"`
}

// generatedInput is an input for rows that are in no file.
func generatedInput(rows iter.Seq[Row]) *input {
	return &input{path: "generated ratings", named: true, stamp: stamp{Size: 1}, open: func(_ *session, f *input) ([]*part, error) {
		f.layout = &layout{}
		for r := roleReply; r < roles; r++ {
			f.layout.column[r] = -1
		}
		f.restart()
		return []*part{{file: f, size: 1, scan: func(run runner) error {
			run(task{bytes: 1, do: func(w *worker) error { return w.addRows(rows) }})
			return nil
		}}}, nil
	}}
}

func (w *worker) addRows(rows iter.Seq[Row]) error {
	var memos [roleReply]*memo.Memo
	for r := range memos {
		memos[r] = w.memo(role(r))
	}
	done, n := 0, 0
	w.place = func(i int) int { return done + i + 1 }
	var text []byte
	for r := range rows {
		for i, value := range [...]string{roleModel: r.Model, roleNorm: r.Norm, roleWord: r.Word, roleRep: strconv.Itoa(r.Rep), roleCondition: r.Condition} {
			text = append(text[:0], value...)
			w.codes[i][n] = memos[i].Text(text)
		}
		if !math.IsNaN(r.Rating) {
			w.codes[roleRating][n] = memos[roleRating].Number(r.Rating)
		}
		if n++; n == batchRows {
			if err := w.add(n); err != nil {
				return err
			}
			done, n = done+n, 0
		}
	}
	return w.add(n)
}
