package data

import (
	"fmt"
	"io/fs"
	"slices"
	"time"

	"idio/data/sheet"
)

// input is one file of ratings.
type input struct {
	path  string
	stamp stamp
	named bool // by the user, and not found in a folder
	// open sets the layout, and cuts what is left to read into parts. It leaves no file open.
	open func(*session, *input) ([]*part, error)

	layout   *layout
	recovery bool // its rows make up for failures in other files
	order    int  // among the inputs; earlier rows come first in a cell
	parts    []*part
	progress
}

// progress is what has been read of a file. A following Loader keeps it from one Load to
// the next, for as long as the file only grows.
type progress struct {
	segments map[string][]segment // by norm
	votes    votes
	read     stamp           // the file as it was then
	done     map[string]bool // the questions of the parts that were read

	// For a file that grows at its end, where to go on: the tasks before settled are kept,
	// and the others, which held a row still being written, are done again.
	resume  sheet.Position
	settled int
	tail    []byte // the bytes before resume, by which a rewritten file is known
}

// restart forgets what was read of a file that has changed in some other way than by growing.
func (f *input) restart() {
	if f.read != f.stamp {
		f.progress = progress{}
	}
}

// upToDate reports whether a question's part was read from the file as it is now. If not, it
// drops the rows that will be read again.
func (f *input) upToDate(question string) bool {
	if f.read == f.stamp {
		return f.done[question]
	}
	for norm, segments := range f.segments {
		f.segments[norm] = slices.DeleteFunc(segments, func(s segment) bool { return s.seq >= f.settled })
	}
	f.read, f.done = f.stamp, map[string]bool{}
	return false
}

// part is a piece of a file that can be read by itself.
type part struct {
	file     *input
	question string // the norm of all its rows, or "" if that is not known
	size     int64  // about how many bytes
	// scan cuts the part into tasks and passes each to run, which waits for a free worker.
	scan func(run runner) error
}

// task codes some rows into the worker's batch and adds them. A file's tasks are numbered in order.
type task struct {
	seq   int
	bytes int64 // of the part's size
	do    func(*worker) error
}

// runner starts a task, or reports that the work has failed and should stop.
type runner func(task) (ok bool)

// stamp changes whenever a file does.
type stamp struct {
	Size              int64
	Modified, Changed int64
	Device, Inode     uint64
}

func stampOf(info fs.FileInfo) stamp {
	s := systemStamp(info)
	s.Size, s.Modified = info.Size(), info.ModTime().UnixNano()
	return s
}

// stampGrain covers the coarsest clock of a file system.
const stampGrain = 2 * time.Second

// settledBy reports whether any change after the given time would show in the stamp.
func (s stamp) settledBy(t time.Time) bool { return t.Sub(time.Unix(0, s.Changed)) > stampGrain }

func (f *input) fail(err error) error { return fmt.Errorf("%s: %w", f.path, err) }
