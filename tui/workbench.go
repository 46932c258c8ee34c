package tui

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"idio/elicit/monitor"
	"idio/themes"
	"idio/tui/jobs"
	"idio/tui/keys"
	"idio/tui/screen"
)

// workbench is the Bubble Tea model. Besides keys and sizes, its only messages are functions,
// which background work sends to be run on its goroutine.
type workbench struct {
	Options
	ctx      context.Context
	send     func(func())
	terminal io.Writer // takes what is copied
	jobs     *jobs.Runner
	writing  sync.RWMutex // held for reading by each export, while its file is unfinished
	session
	live

	tabs   []*tab
	tab    *tab
	shared focus
	modal  func(body, footer screen.Area) // a dialogue over the view

	screen        *screen.Screen
	themes        []themes.Theme
	width, height int
	frame
	shown     string
	message   screen.Span // in the footer, until the next key
	lastError error

	waiting   bool      // the frame lacks an answer that it asked for
	holdUntil time.Time // till when such a frame is kept back, so that quick work doesn't flicker
	ticking   bool
	lasting   bool // there has been work for a tick; what ends sooner gets no spinner
	openNext  bool // enter was pressed before there was anything to open
	pressed   string
	leaving   tea.Cmd // that quits or suspends
}

// frame is what drawing a frame leaves behind.
type frame struct {
	bindings []binding
	clicks   []click
	typing   func(tea.KeyMsg) // takes the keys that write, while there is a field
	offered  offer
	notes    []string
	norm     string // the one in view, if any
}

type binding struct {
	key  *keys.Key
	hint string // none keeps it off the bottom line
	do   func()
}

type click struct {
	screen.Area
	do func()
}

const (
	// Only changed lines are sent, so a high frame rate shortens the wait at no cost to a slow link.
	framesPerSecond = 120
	tick            = 100 * time.Millisecond // between two frames of a progress bar
)

func newWorkbench(ctx context.Context, o Options, watched *monitor.Monitor, terminal io.Writer, send func(func())) *workbench {
	w := &workbench{Options: o, ctx: ctx, send: send, terminal: terminal, jobs: jobs.New(ctx, send), screen: screen.New(o.Look), themes: themes.All}
	if !slices.Contains(themes.Names(), o.Look.Theme.Name) {
		w.themes = append(slices.Clone(themes.All), o.Look.Theme)
	}
	w.monitor = watched
	w.makeTabs()
	return w
}

// Init starts watching the study for changes.
func (w *workbench) Init() tea.Cmd {
	w.watch()
	return nil
}

// View returns the frame that Update drew.
func (w *workbench) View() string { return w.shown }

// Update handles one message, and draws the frame after it.
func (w *workbench) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		w.width, w.height, w.holdUntil = cmp.Or(msg.Width, 80), cmp.Or(msg.Height, 24), time.Time{} // a pty may not know its size
		w.draw()
	case tea.KeyMsg:
		if !w.waiting {
			w.holdUntil = time.Now().Add(jobs.Quick)
		}
		w.jobs.Yield = time.Now().Add(time.Second/framesPerSecond + 2*time.Millisecond)
		for _, press := range separate(msg) {
			w.press(press)
			w.draw()
		}
	case tea.MouseMsg:
		if msg.Action != tea.MouseActionPress {
			return w, nil
		}
		w.point(msg)
		w.draw()
	case func():
		msg()
		if w.draw(); w.openNext && !w.waiting {
			w.press(tea.KeyMsg{Type: tea.KeyEnter})
			w.draw()
		}
	default:
		return w, nil
	}
	leaving := w.leaving
	w.leaving = nil
	w.show()
	return w, leaving
}

// show puts the frame on the terminal, and keeps time while there is work. An idle workbench has no timer.
func (w *workbench) show() {
	if wait := time.Until(w.holdUntil); w.waiting && wait > 0 {
		time.AfterFunc(wait, func() { w.send(func() {}) })
	} else {
		w.shown = w.screen.String()
	}
	if len(w.jobs.Running()) == 0 {
		w.lasting = false
	} else if !w.ticking {
		w.ticking = true
		time.AfterFunc(tick, func() { w.send(func() { w.ticking, w.lasting = false, true }) })
	}
}

// separate undoes the merging of keys that arrive together, as they do over a slow link:
// "jjj" comes as one message, and esc before a key as alt with that key.
func separate(msg tea.KeyMsg) (presses []tea.KeyMsg) {
	if msg.Alt {
		presses, msg.Alt = append(presses, tea.KeyMsg{Type: tea.KeyEsc}), false
	}
	if msg.Type != tea.KeyRunes || msg.Paste {
		return append(presses, msg)
	}
	for _, r := range msg.Runes {
		presses = append(presses, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
	}
	return presses
}

// steering keys keep their meaning while a field takes text.
var steering = []tea.KeyType{tea.KeyEnter, tea.KeyEsc, tea.KeyUp, tea.KeyDown, tea.KeyPgUp, tea.KeyPgDown, tea.KeyTab}

func (w *workbench) press(msg tea.KeyMsg) {
	w.message, w.openNext, w.pressed = screen.Span{}, false, msg.String()
	switch key := keys.Find(w.pressed); {
	case msg.Type == tea.KeyCtrlC:
		w.leaving = tea.Quit
	case w.typing != nil && !slices.Contains(steering, msg.Type):
		w.typing(msg)
	case key != nil && !w.do(key):
		w.openNext = key == keys.Open && w.waiting
	}
}

// do runs the latest binding of a key, and reports whether there is one.
func (w *workbench) do(key *keys.Key) bool {
	for _, b := range slices.Backward(w.bindings) {
		if b.key == key {
			b.do()
			return true
		}
	}
	return false
}

func (w *workbench) point(msg tea.MouseMsg) {
	switch msg.Button {
	case tea.MouseButtonWheelUp:
		w.do(keys.Up)
	case tea.MouseButtonWheelDown:
		w.do(keys.Down)
	case tea.MouseButtonLeft:
		if i := slices.IndexFunc(w.clicks, func(c click) bool { return c.Holds(msg.X, msg.Y) }); i >= 0 {
			w.clicks[i].do()
		}
	}
}

// on says what a key does in this frame.
func (w *workbench) on(key *keys.Key, hint string, do func()) {
	w.bindings = append(w.bindings, binding{key, hint, do})
}

func (w *workbench) onClick(a screen.Area, do func()) { w.clicks = append(w.clicks, click{a, do}) }

func (w *workbench) theme() *themes.Theme { return &w.screen.Theme }

// tell shows a message until the next key.
func (w *workbench) tell(text string) { w.message = ink(w.theme().Good, text) }

// report shows an error until the next key, and keeps it among the notes.
func (w *workbench) report(err error) {
	w.message, w.lastError = ink(w.theme().Bad, describe(err)), err
}
