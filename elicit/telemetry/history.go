package telemetry

import "time"

// Steps are the resolutions of history. With TrackLength they span 5 minutes, 2½ hours and 3 days.
var Steps = [...]time.Duration{2 * time.Second, time.Minute, 30 * time.Minute}

// TrackLength is the number of steps that history keeps.
const TrackLength = 150

// Track counts settled repetitions per step of time.
type Track struct {
	Last   int64 // the step of the last count, from the Unix epoch
	Counts []int
}

// add counts n in the step that t falls in. A clock that runs behind an earlier worker's
// takes the track back with it, so that its counts don't pile up in one step.
func (k *Track) add(t time.Time, step time.Duration, n int) {
	now := t.UnixNano() / int64(step)
	if len(k.Counts) == 0 {
		k.Counts = []int{0}
	} else if gap := now - k.Last; gap > 0 {
		k.Counts = append(k.Counts, make([]int, min(gap, TrackLength+2))...)
		k.Counts = k.Counts[max(0, len(k.Counts)-TrackLength-2):]
	}
	k.Last = now
	k.Counts[len(k.Counts)-1] += n
}

// Spread shares n evenly over the time that elapsed until the end, so that a late report makes no spike.
func Spread(tracks *[len(Steps)]Track, n int, end time.Time, elapsed time.Duration) {
	slivers := int(min(max(elapsed/(20*time.Millisecond), 1), 100_000))
	for k := range slivers {
		at := end.Add(-elapsed / time.Duration(slivers) * time.Duration(slivers-1-k))
		for i, step := range Steps {
			tracks[i].add(at, step, n*(k+1)/slivers-n*k/slivers)
		}
	}
}
