package batch

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"idio/data/analysis"
	"idio/data/table"
)

const (
	progressDelay = 400 * time.Millisecond // quicker work shows no bar
	progressPause = 100 * time.Millisecond
	progressCells = 20
)

// progressBar is a line on stderr, drawn only on a terminal. It is safe for concurrent use.
type progressBar struct {
	out   io.Writer
	width int

	mu    sync.Mutex
	next  time.Time
	drawn bool
}

func (a *app) progress() *progressBar {
	return &progressBar{out: a.stderr, width: terminalWidth(a.stderr), next: time.Now().Add(progressDelay)}
}

// update shows the fraction done, from 0 to 1, and what is being done.
func (p *progressBar) update(done float64, label string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.width == 0 || time.Now().Before(p.next) || !(done >= 0) {
		return
	}
	p.next, p.drawn = time.Now().Add(progressPause), true
	done = min(done, 1)
	full := int(done * progressCells)
	line := fmt.Sprintf("[%s%s] %3.0f%% %s", strings.Repeat("#", full), strings.Repeat(".", progressCells-full), 100*done, table.Inert(label))
	_, _ = fmt.Fprint(p.out, "\r", ansi.Truncate(line, p.width-1, ""), ansi.EraseLineRight)
}

// clear takes the bar off the screen, so that other output can follow.
func (p *progressBar) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.drawn {
		_, _ = fmt.Fprint(p.out, "\r", ansi.EraseLineRight)
		p.drawn = false
	}
}

// during returns a context in which the analyses report to the bar.
func (p *progressBar) during(ctx context.Context, label string) context.Context {
	return analysis.WithProgress(ctx, func(done float64) { p.update(done, label) })
}
