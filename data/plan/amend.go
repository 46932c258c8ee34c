package plan

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"idio/data/table"
)

//go:embed study.toml
var template string

// Amendment is what a command line adds to a study. Zero fields change nothing.
type Amendment struct {
	Words  string
	Reps   int
	Seed   *uint64
	Norms  []string // the norms of a new study, or more for one that exists
	Models []Entry  // added unless the study has them
}

// Entry is a [[model]] as the command line can give it.
type Entry struct {
	Name      string   `toml:"name"`
	ID        string   `toml:"id,omitempty"`
	Endpoints []string `toml:"endpoints,omitempty"`
	KeyEnv    string   `toml:"key_env,omitempty"`
}

// Draft is an amended plan that is not yet saved.
type Draft struct {
	*Plan
	New     bool // the folder has no study.toml yet
	Changed bool
	text    string
}

// Amend edits the text of a study's plan, or of the template for a new study, so that comments survive.
func Amend(dir string, a Amendment) (Draft, error) {
	old, err := read(dir)
	d := Draft{New: errors.Is(err, fs.ErrNotExist), text: old}
	if d.New {
		d.text = template
	} else if err != nil {
		return d, err
	}
	p, err := parse(dir, d.text)
	if err != nil {
		return d, err
	}
	if d.New && len(a.Norms) > 0 {
		p.Norms = nil
	}
	if more := slices.DeleteFunc(p.NormIDs(a.Norms), func(id string) bool { return slices.Contains(p.Norms, id) }); len(more) > 0 {
		d.set("norms", append(p.Norms, more...))
	}
	if a.Words != "" && a.Words != p.Words {
		d.set("words", a.Words)
	}
	if a.Reps != 0 && a.Reps != p.Reps {
		d.set("reps", a.Reps)
	}
	if a.Seed != nil && *a.Seed != p.Seed {
		d.set("seed", *a.Seed)
	}
	for _, entry := range a.Models {
		if at := p.find(entry.Name); at < 0 {
			d.text += "\n[[model]]\n" + encode(entry)
		} else if id := p.Models[at].ID; entry.ID != "" && entry.ID != id {
			return d, fmt.Errorf("in %s, %s is %s and not %s; choose another name", p.Path(), entry.Name, id, entry.ID)
		}
	}
	d.Changed = d.text != old
	d.Plan, err = parse(dir, d.text)
	return d, err
}

func encode(v any) string {
	text, _ := toml.Marshal(v) // strings and numbers always encode
	return string(text)
}

// set writes a top-level key in the place of its present value, or of its example in a comment.
// A study's earlier value stays as a comment.
func (d *Draft) set(key string, value any) {
	line := encode(map[string]any{key: value})
	start, end, found := 0, 0, false
	for _, pattern := range []string{`(?mi)^[ \t]*` + key + `[ \t]*=`, `(?m)^# ` + key + ` =`} {
		if at := regexp.MustCompile(pattern).FindStringIndex(d.text); at != nil && topLevel(d.text[:at[0]]) {
			start, end, found = at[0], at[0], true
			break
		}
	}
	if found {
		for old := range strings.Lines(d.text[start:]) {
			if end += len(old); !d.New && !strings.HasPrefix(old, "# ") {
				line += "# " + old
			}
			if topLevel(d.text[start:end]) {
				break
			}
		}
	}
	d.text = d.text[:start] + line + d.text[end:]
}

// topLevel reports whether text is whole TOML, after which a key would belong to no table.
func topLevel(text string) bool {
	var values map[string]any
	_, err := toml.Decode(text+"\nidio_probe = 0", &values)
	return err == nil && values["idio_probe"] != nil
}

// Save writes study.toml, if it changed.
func (d Draft) Save() error {
	if !d.Changed {
		return nil
	}
	if err := os.MkdirAll(d.Dir, 0o777); err != nil {
		return err
	}
	return table.WriteBytes(filepath.Join(d.Dir, File), []byte(d.text))
}
