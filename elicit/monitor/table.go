package monitor

import (
	"math"

	"idio/data/table"
)

// tables are a snapshot's facts, by what a row stands for.
var tables = map[string]func(*Snapshot) table.Table{
	"model":   statusByModel,
	"norm":    statusByNorm,
	"worker":  func(s *Snapshot) table.Table { return table.Of(s.Workers) },
	"job":     func(s *Snapshot) table.Table { return table.Of(s.Jobs) },
	"gpu":     func(s *Snapshot) table.Table { return table.Of(s.GPUs) },
	"failure": func(s *Snapshot) table.Table { return table.Of(s.Failures) },
}

// Table tabulates the snapshot by model, norm, worker, job, gpu or failure.
func (s *Snapshot) Table(by string) table.Table { return tables[by](s) }

// progressColumns are floats because a total may be unknown.
type progressColumns struct {
	Done  int     `col:"done"`
	Total float64 `col:"total,whole"`
	Share float64 `col:"progress,share"`
}

func progressOf(p Progress) progressColumns {
	if p.Total == 0 {
		return progressColumns{p.Done, math.NaN(), p.Fraction()}
	}
	return progressColumns{p.Done, float64(p.Total), p.Fraction()}
}

func statusByModel(s *Snapshot) table.Table {
	type row struct {
		Name string `col:"model"`
		progressColumns
		Pace
		Left  string `col:"eta"`
		State State  `col:"state"`
	}
	var rows []row
	for _, m := range s.Models {
		rows = append(rows, row{m.Name, progressOf(m.Progress), m.Pace, Span(m.ETA), m.State})
	}
	return table.Of(rows)
}

func statusByNorm(s *Snapshot) table.Table {
	type row struct {
		Model string `col:"model"`
		Norm  string `col:"norm"`
		progressColumns
	}
	var rows []row
	for _, m := range s.Models {
		for i, p := range m.ByNorm {
			rows = append(rows, row{m.Name, s.Norms[i], progressOf(p)})
		}
	}
	return table.Of(rows)
}
