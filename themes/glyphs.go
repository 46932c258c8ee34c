package themes

import "strings"

// Glyphs says which characters the terminal's font can be trusted with.
type Glyphs int

// The glyph sets, from the richest.
const (
	Braille Glyphs = iota
	Block
	ASCII
)

// GlyphNames are the names of the glyph sets, in their order.
var GlyphNames = []string{"braille", "block", "ascii"}

// plain pairs each character that the workbench draws with its stand-in.
var plain = func() map[rune]rune {
	m := map[rune]rune{}
	for pair := range strings.FieldsSeq(`─- │| ╭+ ╮+ ╰+ ╯+ ├+ ┤+ ┬+ ┴+ ┼+ └+ ┌+ ┐+ ┘+ ┊: ━= ╸- ╺- ╴- ╶- ╵| ╷| ┃# ▸> ›> ‹< …~ ·. •o ●O ◆* ▲^ ▼v ±~ ×x ²2 ←< →> ↑^ ↓v
		█# ▓% ▒= ░: ▁_ ▂. ▃- ▄= ▅+ ▆* ▇# ▀" ✓x Δd –-`) {
		runes := []rune(pair)
		m[runes[0]] = runes[1]
	}
	return m
}()

// Fold returns the character that this set draws for r.
func (g Glyphs) Fold(r rune) rune {
	if g == ASCII && plain[r] != 0 {
		return plain[r]
	}
	return r
}
