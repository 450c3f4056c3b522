// Package console prints for people and for programs. Much of what it prints
// was written by an agent, so nothing that passes through it can act on a terminal.
package console

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"
)

// Console prints results on stdout, and all else on stderr.
type Console struct {
	out, err io.Writer
	width    int // of stdout, or 0 if that is no terminal
	animated bool

	mu    sync.Mutex
	phase *phase
	fault error
}

// New makes a console.
func New(out, err *os.File) *Console {
	width, _, _ := term.GetSize(int(out.Fd()))
	return &Console{out: out, err: err, width: max(width, 0), animated: term.IsTerminal(int(err.Fd())) && os.Getenv("TERM") != "dumb"}
}

// Printf prints a line of the result.
func (c *Console) Printf(format string, args ...any) {
	c.write(c.out, Printable(fmt.Sprintf(format, args...))+"\n")
}

// Notef prints a line that is not part of the result.
func (c *Console) Notef(format string, args ...any) {
	c.write(c.err, Printable(fmt.Sprintf(format, args...))+"\n")
}

// JSON prints a value on one line, or indented on a terminal.
func (c *Console) JSON(value any) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if c.width > 0 {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(value); err != nil {
		c.fault = err
		return
	}
	// What the encoder left unescaped can only be inside a string.
	c.write(c.out, escape(text.String(), func(r rune) string { return fmt.Sprintf(`\u%04x`, r) }))
}

// Close ends any progress bar, and reports whether some of the result could not be written.
func (c *Console) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endPhase()
	return c.fault
}

func (c *Console) write(to io.Writer, text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endPhase()
	if _, err := io.WriteString(to, text); err != nil && to == c.out {
		c.fault = err
	}
}

// Printable spells out every character that moves the cursor or reorders text, but for line feeds and tabs.
func Printable(text string) string {
	return escape(strings.ReplaceAll(text, "\r\n", "\n"), func(r rune) string { return strings.Trim(fmt.Sprintf("%+q", r), "'") })
}

func escape(text string, spell func(rune) string) string {
	var out strings.Builder
	for _, r := range text {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) {
			out.WriteString(spell(r))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
