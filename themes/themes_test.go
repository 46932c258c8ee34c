package themes

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/muesli/termenv"
)

func save(t *testing.T, dir, text string) string {
	path := filepath.Join(dir, "idio", "theme.toml")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAnOwnThemeBuildsOnItsBase(t *testing.T) {
	before := slices.Clone(Light.Series)
	own, err := Find(save(t, t.TempDir(), "base = 'light'\ntrait = '#102030'\nseries = ['1', '2']"))
	if err != nil || own.Trait != "#102030" || own.Bias != Light.Bias || own.Line(3) != "2" || !slices.Equal(Light.Series, before) {
		t.Errorf("%+v, %v", own, err)
	}
}

func TestAFaultyThemeSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{"trait = 'blue'": `"blue" is no colour`, "series = ['256']": `"256" is no colour`,
		"triat = '1'": `no colour called "triat"`, "base = 'neon'": "base is one of", "trait = ": "line 1"} {
		if _, err := Find(save(t, t.TempDir(), text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
	if _, err := Find("neon"); err == nil || !strings.Contains(err.Error(), "dark, light") {
		t.Error(err)
	}
}

func TestTheEnvironmentChoosesWhatTheFlagsDont(t *testing.T) {
	config := t.TempDir()
	save(t, config, "")
	for _, c := range []struct {
		variable, value, depthFlag string
		theme                      string
		glyphs                     Glyphs
		depth                      termenv.Profile
	}{
		{"TERM", "tmux-256color", "", "dark", Braille, termenv.ANSI256},
		{"TERM", "linux", "", "16", Block, termenv.ANSI},
		{"NO_COLOR", "1", "", "mono", Braille, termenv.Ascii},
		{"NO_COLOR", "1", "256", "dark", Braille, termenv.ANSI256},
		{"COLORFGBG", "0;15", "", "light", Braille, termenv.ANSI256},
		{"COLORTERM", "truecolor", "", "dark", Braille, termenv.TrueColor},
		{"LANG", "C", "", "dark", ASCII, termenv.ANSI256},
		{"IDIO_THEME", "colorblind", "16", "colorblind", Braille, termenv.ANSI},
		{"XDG_CONFIG_HOME", config, "", "own", Braille, termenv.ANSI256},
	} {
		for name := range strings.FieldsSeq("TERM NO_COLOR COLORFGBG COLORTERM LANG LC_ALL LC_CTYPE IDIO_THEME") {
			t.Setenv(name, "")
		}
		t.Setenv("XDG_CONFIG_HOME", t.TempDir())
		t.Setenv(c.variable, c.value)
		if look, err := Choose("", "", c.depthFlag); err != nil || look.Theme.Name != c.theme || look.Glyphs != c.glyphs || look.Depth != c.depth {
			t.Errorf("%+v: got %s, %d, %d, %v", c, look.Theme.Name, look.Glyphs, look.Depth, err)
		}
	}
}
