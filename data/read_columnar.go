package data

import (
	"sync"

	"idio/data/columnar"
	"idio/data/sheet"
)

// openColumnar makes a Parquet or Arrow file into a part for each norm that has row groups
// to itself, and one for the rest, so that other norms' groups need not be read.
func openColumnar(s *session, f *input) (parts []*part, err error) {
	if f.stamp.Size == 0 {
		return nil, sheet.ErrEmpty
	}
	file, err := columnar.Open(f.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	defer columnar.Guard(&err)
	if f.layout, err = newLayout(f.path, file.Columns(), s.Map); err != nil {
		return nil, err
	}
	f.restart()
	return f.columnarParts(file), nil
}

func (f *input) columnarParts(file columnar.File) (parts []*part) {
	groups := map[string][]int{}
	for group := range file.Groups() {
		question := f.layout.constant[roleNorm]
		if f.layout.has(roleNorm) {
			question = file.Constant(group, f.layout.column[roleNorm])
		}
		if groups[question] == nil {
			parts = append(parts, &part{file: f, question: question, scan: func(run runner) error { return f.scanGroups(groups[question], run) }})
		}
		groups[question] = append(groups[question], group)
	}
	for _, p := range parts {
		for _, group := range groups[p.question] {
			p.size += f.groupSize(file, group)
		}
	}
	return parts
}

func (f *input) groupSize(file columnar.File, group int) int64 {
	return int64(file.Share(group) * float64(f.stamp.Size))
}

func (f *input) scanGroups(groups []int, run runner) error {
	file, err := columnar.Open(f.path)
	if err != nil {
		return err
	}
	var tasks sync.WaitGroup
	for _, group := range groups {
		tasks.Add(1)
		if !run(task{seq: group, bytes: f.groupSize(file, group), do: func(w *worker) error {
			defer tasks.Done()
			return w.addGroup(file, group)
		}}) {
			tasks.Done()
			break
		}
	}
	go func() { // not waited for, so that the next part can start on a worker that is free
		tasks.Wait()
		_ = file.Close()
	}()
	return nil
}

func (w *worker) addGroup(file columnar.File, index int) (err error) {
	defer columnar.Guard(&err)
	group, err := file.Open(index)
	if err != nil {
		return err
	}
	var columns [roles]func([]uint32) error
	for r := range roles {
		if w.reads(r) {
			if columns[r], err = group.Column(w.part.file.layout.column[r], w.memo(r)); err != nil {
				return err
			}
		}
	}
	done := 0
	w.place = func(i int) int { return file.RowsBefore(index) + done + i + 1 }
	for ; done < group.Rows() && w.ctx.Err() == nil; done += batchRows {
		n := min(batchRows, group.Rows()-done)
		for r, read := range columns {
			if read != nil {
				if err := read(w.codes[r][:n]); err != nil {
					return err
				}
			}
		}
		if err := w.add(n); err != nil {
			return err
		}
	}
	return nil
}
