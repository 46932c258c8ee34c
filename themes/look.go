package themes

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/muesli/termenv"
)

// Look is how the workbench is drawn.
type Look struct {
	Theme  Theme
	Glyphs Glyphs
	Depth  termenv.Profile
}

// DepthNames are the colour depths, in the order of termenv's profiles.
var DepthNames = []string{"truecolor", "256", "16", "none"}

// Choose makes a look of the three flags. What they leave open is taken from the environment;
// the terminal is never asked, since one that doesn't answer would stall the start.
func Choose(theme, glyphs, depth string) (Look, error) {
	look := Look{Glyphs: guessGlyphs(), Depth: guessDepth()}
	if i := slices.Index(GlyphNames, glyphs); i >= 0 {
		look.Glyphs = Glyphs(i)
	}
	if i := slices.Index(DepthNames, depth); i >= 0 {
		look.Depth = termenv.Profile(i)
	}
	var err error
	look.Theme, err = Find(cmp.Or(theme, os.Getenv("IDIO_THEME"), guessTheme(look.Depth)))
	if look.Depth == termenv.Ascii {
		look.Theme = Mono // any other would leave the parts of a bar alike
	}
	return look, err
}

func guessDepth() termenv.Profile {
	switch term := os.Getenv("TERM"); {
	case os.Getenv("NO_COLOR") != "", term == "dumb", strings.HasPrefix(term, "vt"):
		return termenv.Ascii
	case slices.Contains([]string{"truecolor", "24bit"}, os.Getenv("COLORTERM")):
		return termenv.TrueColor
	case slices.Contains([]string{"linux", "ansi", "screen", "xterm-color", "xterm-16color"}, term):
		return termenv.ANSI
	}
	return termenv.ANSI256
}

func guessGlyphs() Glyphs {
	// ssh often passes on no locale at all, from terminals that do speak UTF-8.
	locale := strings.ToLower(cmp.Or(os.Getenv("LC_ALL"), os.Getenv("LC_CTYPE"), os.Getenv("LANG"), "utf"))
	switch {
	case !strings.Contains(locale, "utf"):
		return ASCII
	case os.Getenv("TERM") == "linux":
		return Block
	}
	return Braille
}

func guessTheme(depth termenv.Profile) string {
	own := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(os.Getenv("HOME"), ".config")), "idio", "theme.toml")
	_, missing := os.Stat(own)
	switch colours := os.Getenv("COLORFGBG"); {
	case missing == nil:
		return own
	case depth == termenv.ANSI:
		return Sixteen.Name
	case strings.HasSuffix(colours, ";15"), strings.HasSuffix(colours, ";7"):
		return Light.Name
	}
	return Dark.Name
}
