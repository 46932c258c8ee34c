package monitor

import (
	"gonum.org/v1/gonum/stat"

	"idio/data/plan"
	"idio/elicit/telemetry"
)

// MeasuredRate is how many repetitions one GPU has settled per second in the studies at these
// paths, or 0 if none was measured. Each model has the same work to do, so it is their harmonic mean.
func MeasuredRate(paths []string) float64 {
	var rates []float64
	for _, path := range paths {
		p, err := plan.Load(path)
		if err != nil {
			continue
		}
		for _, model := range p.Models {
			var all telemetry.Counts
			for _, slot := range telemetry.Slots(path, model.Name) {
				if h, _, err := slot.Read(); err == nil {
					all.Add(h.Earlier, 1)
					all.Add(h.Run, 1)
				}
			}
			if all.Settled > 0 && all.GPUMillis > 0 {
				rates = append(rates, 1000*float64(all.Settled)/float64(all.GPUMillis))
			}
		}
	}
	if len(rates) == 0 {
		return 0
	}
	return stat.HarmonicMean(rates, nil)
}
