package tui

import (
	"testing"

	"idio/data/analysis"
)

// BenchmarkFrame times each view from a message to its finished frame, at 160×45.
func BenchmarkFrame(b *testing.B) {
	frames := func(u *user) func(*testing.B) {
		return func(b *testing.B) {
			for b.Loop() {
				u.Update(func() {})
			}
		}
	}
	b.Run("Monitor/80 workers", frames(watchingTroubled(b).resize(160, 45)))
	u := open(b, Options{Source: analysis.Example()}).resize(160, 45)
	u.eachView(func(name string) {
		if !u.monitoring() {
			b.Run(name, frames(u))
		}
	})
}
