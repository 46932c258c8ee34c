// Package themes holds the workbench's palettes and glyph sets, and reads a user's own.
package themes

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"
	"github.com/charmbracelet/lipgloss"
)

// Color is a number of the terminal's 256 colours, "#rrggbb", or "" for the terminal's own.
type Color = lipgloss.Color

// Theme is a palette. Plain text and the background always keep the terminal's colours.
type Theme struct {
	Name string `toml:"-"`

	Accent Color `toml:"accent"`
	Muted  Color `toml:"muted"`
	Border Color `toml:"border"`
	// Selection is the background of the selected row. Without it, the row's name is reversed.
	Selection Color `toml:"selection"`
	Good      Color `toml:"good"`
	Warning   Color `toml:"warning"`
	Bad       Color `toml:"bad"`

	Trait        Color `toml:"trait"`
	Bias         Color `toml:"bias"`
	Idiosyncrasy Color `toml:"idiosyncrasy"`
	ScaleUse     Color `toml:"scale_use"`
	Residual     Color `toml:"residual"`
	Human        Color `toml:"human"`

	// Series tell lines apart. The ramps run from low to high; without them, heatmaps are shaded.
	Series     []Color `toml:"series"`
	Sequential []Color `toml:"sequential"`
	Diverging  []Color `toml:"diverging"`
}

// Line is the colour of the i-th of several series.
func (t *Theme) Line(i int) Color {
	if len(t.Series) == 0 {
		return ""
	}
	return t.Series[i%len(t.Series)]
}

func colors(list string) (all []Color) {
	for c := range strings.FieldsSeq(list) {
		all = append(all, Color(c))
	}
	return all
}

// The built-in themes.
var (
	Dark = Theme{Name: "dark", Accent: "111", Muted: "246", Border: "239", Selection: "237", Good: "114", Warning: "215", Bad: "203",
		Trait: "68", Bias: "179", Idiosyncrasy: "204", ScaleUse: "139", Residual: "242", Human: "79",
		Series: colors("111 215 114 176 80 210 186 147"), Sequential: colors("236 23 30 37 73 116"),
		Diverging: colors("117 74 31 24 236 236 236 95 131 173 216")}
	Light = Theme{Name: "light", Accent: "25", Muted: "242", Border: "250", Selection: "254", Good: "28", Warning: "130", Bad: "160",
		Trait: "67", Bias: "172", Idiosyncrasy: "161", ScaleUse: "175", Residual: "247", Human: "29",
		Series: colors("26 166 28 127 30 124 100 61"), Sequential: colors("255 152 116 73 30 23"),
		Diverging: colors("25 68 110 153 255 255 255 224 217 174 124")}
	// ColorBlind follows Okabe and Ito's hues, with ramps that also run in lightness.
	ColorBlind = Theme{Name: "colorblind", Accent: "117", Muted: "246", Border: "239", Selection: "237", Good: "74", Warning: "221", Bad: "208",
		Trait: "32", Bias: "153", Idiosyncrasy: "208", ScaleUse: "222", Residual: "242", Human: "175",
		Series: colors("74 214 36 227 175 166 32 250"), Sequential: colors("17 24 60 102 144 185 227"),
		Diverging: colors("153 75 32 24 236 236 236 94 130 172 221")}
	Sixteen = Theme{Name: "16", Accent: "6", Border: "8", Good: "2", Warning: "3", Bad: "1",
		Trait: "4", Bias: "3", Idiosyncrasy: "1", ScaleUse: "5", Residual: "8", Human: "2", Series: colors("6 3 2 5 4 1"),
		Sequential: []Color{"", "4", "6", "14"}, Diverging: []Color{"14", "4", "", "", "", "1", "11"}}
	Mono = Theme{Name: "mono"}

	All = []Theme{Dark, Light, ColorBlind, Sixteen, Mono}
)

// Names lists the built-in themes.
func Names() (names []string) {
	for _, t := range All {
		names = append(names, t.Name)
	}
	return names
}

// Find returns the built-in theme of this name, or else reads the TOML file of that name.
func Find(name string) (Theme, error) {
	if i := slices.Index(Names(), name); i >= 0 {
		return All[i], nil
	}
	if !strings.HasSuffix(name, ".toml") {
		return Theme{}, fmt.Errorf("there is no theme %q; give %s, or a .toml file", name, strings.Join(Names(), ", "))
	}
	t, err := read(name)
	if err != nil {
		return t, fmt.Errorf("theme %s: %w", name, err)
	}
	return t, nil
}

// read takes the colours that a file leaves out from its base.
func read(path string) (Theme, error) {
	file := struct {
		Base string `toml:"base"`
		Theme
	}{Base: Dark.Name}
	if _, err := toml.DecodeFile(path, &file); err != nil {
		return Theme{}, err
	}
	base := slices.Index(Names(), file.Base)
	if base < 0 {
		return Theme{}, fmt.Errorf("base is one of %s, not %q", strings.Join(Names(), ", "), file.Base)
	}
	t := &file.Theme
	*t = All[base]
	t.Name, t.Series, t.Sequential, t.Diverging = "own", slices.Clone(t.Series), slices.Clone(t.Sequential), slices.Clone(t.Diverging)
	meta, err := toml.DecodeFile(path, &file)
	if err != nil {
		return Theme{}, err
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return Theme{}, fmt.Errorf("a theme has no colour called %q", unknown[0].String())
	}
	for _, c := range slices.Concat(t.Series, t.Sequential, t.Diverging, []Color{t.Accent, t.Muted, t.Border, t.Selection,
		t.Good, t.Warning, t.Bad, t.Trait, t.Bias, t.Idiosyncrasy, t.ScaleUse, t.Residual, t.Human}) {
		if _, err := strconv.ParseUint(string(c), 10, 8); err != nil && c != "" && !hex.MatchString(string(c)) {
			return Theme{}, fmt.Errorf(`%q is no colour; write "#rrggbb" or "0" to "255"`, c)
		}
	}
	return *t, nil
}

var hex = regexp.MustCompile(`^#[0-9a-fA-F]{6}$`)
