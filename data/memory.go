package data

import (
	"os"
	"runtime/debug"
	"sync"
)

const (
	largeInput = 8 << 20
	// The heap of a large study is arrays without pointers, which are cheap to collect, so
	// it need not be let grow to twice its size.
	largeGCPercent = 25
)

var tuned sync.Once

// tuneMemory sets the process up for a large study, the first time that it meets one.
func (l *listing) tuneMemory() {
	var size int64
	for _, f := range l.files {
		size += f.stamp.Size
	}
	if size >= largeInput {
		tuned.Do(func() {
			preferHugePages(min(8*size, 16<<30))
			if os.Getenv("GOGC") == "" {
				debug.SetGCPercent(largeGCPercent)
			}
		})
	}
}
