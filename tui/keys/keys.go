// Package keys is the one table of the workbench's keys. Dispatch, the hints, the help screen
// and docs/keys.md all come from it.
package keys

import (
	"slices"
	"strings"
)

// Key is something that the user can ask for.
type Key struct {
	Presses []string // as Bubble Tea names them
	Label   string   // as the user is shown them
	Group   string
	Help    string
}

// All lists the keys as the help shows them.
var All []*Key

func add(group, presses, label, help string) *Key {
	k := &Key{strings.Fields(presses), label, group, help}
	All = append(All, k)
	return k
}

const (
	moving   = "Moving"
	choosing = "Choosing what is shown"
	study    = "The study"
	taking   = "Taking results away"
	program  = "The program"
)

// The keys.
var (
	Tabs     = add(moving, "1 2 3 4 5 6", "1–6", "go to a tab; again, to its start")
	NextView = add(moving, "tab", "tab", "next view of this tab")
	LastView = add(moving, "shift+tab", "shift+tab", "previous view of this tab")
	Up       = add(moving, "up k", "↑ k", "up")
	Down     = add(moving, "down j", "↓ j", "down")
	Left     = add(moving, "left h", "← h", "previous norm, model or column")
	Right    = add(moving, "right l", "→ l", "next norm, model or column")
	PageUp   = add(moving, "pgup ctrl+u ctrl+b", "pgup ctrl+u", "a page up")
	PageDown = add(moving, "pgdown ctrl+d ctrl+f", "pgdn ctrl+d", "a page down")
	First    = add(moving, "home g", "home g", "first row")
	Last     = add(moving, "end G", "end G", "last row")
	Open     = add(moving, "enter", "enter", "drill in: norm, model, word, replies")
	Back     = add(moving, "esc backspace", "esc", "clear the filter, go back, or cancel work")

	Filter   = add(choosing, "/", "/", "filter words as you type: text or regex; ! negates")
	Norm     = add(choosing, "n", "n", "choose a norm")
	AllNorms = add(choosing, "a", "a", "one norm, or all")
	Model    = add(choosing, "m", "m", "choose a model")
	Other    = add(choosing, "b", "b", "choose the model to compare with")
	Sign     = add(choosing, "+ -", "+ -", "only effects of this sign; again, both")
	SortNext = add(choosing, "]", "]", "sort by the next column")
	SortLast = add(choosing, "[", "[", "sort by the previous column")
	Reverse  = add(choosing, "r", "r", "reverse the order")
	Vary     = add(choosing, "v", "v", "vary the measure shown")
	Over     = add(choosing, "i", "i", "intervals over models and words, or over words")
	Null     = add(choosing, "p", "p", "the paper's null test of this norm")
	FairNull = add(choosing, "P", "P", "the fair null test, which allows for scale use")

	Models = add(study, "M", "M", "toggle models, and refit")
	Words  = add(study, "W", "W", "restrict to a word list, and refit")
	File   = add(study, "o", "o", "open human norms, or ratings to identify")
	Fit    = add(study, "f", "f", "fit this norm on what has arrived")
	FitAll = add(study, "F", "F", "fit every norm on what has arrived")
	Start  = add(study, "s", "s", "start or resume collecting (Monitor)")
	Stop   = add(study, "S", "S", "stop collecting (Monitor)")
	Notes  = add(study, "!", "!", "notes on this result, and the last error")

	Export    = add(taking, "e", "e", "export this table: .csv, .tsv, .json or .parquet")
	Copy      = add(taking, "y", "y", "copy the selected row, also over ssh")
	CopyTable = add(taking, "Y", "Y", "copy the first 500 rows")
	Command   = add(taking, "c", "c", "show the equivalent --batch command")

	Cancel  = add(program, "x", "x", "cancel the work in progress; again, retry it")
	Theme   = add(program, "t", "t", "next theme")
	Glyphs  = add(program, "T", "T", "next glyph set: braille, block, ASCII")
	Help    = add(program, "?", "?", "help")
	Suspend = add(program, "ctrl+z", "ctrl+z", "suspend to the shell; fg returns")
	Quit    = add(program, "q ctrl+c", "q", "quit; collection goes on")
)

// Find returns the key that a press belongs to, or nil.
func Find(press string) *Key {
	if i := slices.IndexFunc(All, func(k *Key) bool { return slices.Contains(k.Presses, press) }); i >= 0 {
		return All[i]
	}
	return nil
}

// Glossary explains the terms on screen.
var Glossary = [][2]string{
	{"norm", "a rating scale, such as arousal"},
	{"trait", "what the models agree on about a word; with the overall mean, its consensus"},
	{"bias", "a model's constant offset on a norm"},
	{"idiosyncrasy", "how a model rates a word, net of trait and bias: scale use plus specific"},
	{"scale use", "the part that a model's own curve against consensus explains"},
	{"specific", "the part that is disagreement about particular words"},
	{"residual", "noise between repetitions of one question"},
	{"BLUP", "one model's idiosyncrasy on one word, in scale points, shrunk toward 0 for noise"},
	{"SD, z", "a BLUP's conditional standard deviation, and the BLUP over it"},
	{"individuality", "a model's own idiosyncrasy variance, net of its noise; chance can take it below 0"},
	{"reliability", "the part of a model's deviations that would repeat"},
	{"specificity", "R² of a model's BLUPs from its own other norms, over R² from other models'"},
	{"T=0", "the deterministic rating; the others are sampled"},
	{"n/a", "can't be estimated, or is not known"},
}
