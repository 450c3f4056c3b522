package console

import (
	"fmt"
	"time"

	"github.com/schollz/progressbar/v3"
)

// logEvery is how often a long phase is reported where no bar can be drawn.
const logEvery = 10 * time.Second

type phase struct {
	name        string
	done, total int
	logged      time.Time
	bar         *progressbar.ProgressBar
}

// Progress starts a phase, and returns the function that counts a step of it from any goroutine.
// A terminal shows a bar, which goes when anything else is printed. Elsewhere there are plain lines.
func (c *Console) Progress(name string, total int) (step func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endPhase()
	p := &phase{name: Printable(name), total: total, logged: time.Now()}
	c.phase = p
	switch {
	case total == 0:
		_, _ = fmt.Fprintln(c.err, p.name)
	case c.animated:
		p.bar = progressbar.NewOptions(total,
			progressbar.OptionSetWriter(c.err), progressbar.OptionSetDescription(p.name), progressbar.OptionShowCount(),
			progressbar.OptionSetWidth(20), progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetRenderBlankState(true), progressbar.OptionClearOnFinish())
	default:
		_, _ = fmt.Fprintf(c.err, "%s (%d in all)\n", p.name, total)
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		p.done++
		switch {
		case c.phase != p:
		case p.bar != nil:
			_ = p.bar.Add(1) // a bar that cannot be drawn does no harm
		case time.Since(p.logged) >= logEvery:
			p.logged = time.Now()
			_, _ = fmt.Fprintf(c.err, "%s: %d/%d\n", p.name, p.done, p.total)
		}
	}
}

func (c *Console) endPhase() {
	if c.phase != nil && c.phase.bar != nil {
		_ = c.phase.bar.Clear()
	}
	c.phase = nil
}
