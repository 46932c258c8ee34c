package tui

import "testing"

func TestWhatRoundsToZeroHasNoSign(t *testing.T) {
	for v, want := range map[float64]string{-0.004: "0.00", 0.004: "0.00", -0.006: "-0.01", 10: "+10.00"} {
		if got := signed(v); got != want {
			t.Errorf("%v shows as %s, want %s", v, got, want)
		}
	}
}
