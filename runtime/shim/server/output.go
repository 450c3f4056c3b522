package server

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"github.com/tev/tev/runtime/shim/wire"
)

const (
	keptChars = 5000                          // at each end of an observation
	keptBytes = (keptChars + 2) * utf8.UTFMax // always holds more than keptChars
)

// A clip keeps both ends of a stream of any length, and counts the characters
// between. A byte that is not valid UTF-8 is one character, U+FFFD.
type clip struct {
	kept    []byte
	dropped int64
}

func (c *clip) add(data []byte) {
	c.kept = append(c.kept, data...)
	if len(c.kept) > 4*keptBytes {
		from, to := c.boundary(keptBytes), c.boundary(len(c.kept)-keptBytes)
		for range string(c.kept[from:to]) {
			c.dropped++
		}
		c.kept = append(c.kept[:from], c.kept[to:]...)
	}
}

// boundary returns an offset at or just before i that splits no character.
func (c *clip) boundary(i int) int {
	for start := i; start > i-utf8.UTFMax; start-- {
		if utf8.RuneStart(c.kept[start]) {
			return start
		}
	}
	return i
}

// render joins the streams on a line break and drops the last one.
func render(stdout, stderr *clip) string {
	text := bytes.Runes(stdout.kept)
	if len(text) > 0 && text[len(text)-1] != '\n' && len(stderr.kept) > 0 {
		text = append(text, '\n')
	}
	text = append(text, bytes.Runes(stderr.kept)...)
	if len(text) == 0 {
		return "(no output)"
	}
	if text[len(text)-1] == '\n' {
		text = text[:len(text)-1]
	}
	omitted := int64(len(text)) + stdout.dropped + stderr.dropped - 2*keptChars
	if omitted <= 0 {
		return string(text)
	}
	return fmt.Sprintf("%s\n[... %d characters left out ...]\n%s",
		string(text[:keptChars]), omitted, string(text[len(text)-keptChars:]))
}

// A markerSearch looks for the submit marker as a whole line of a stream.
type markerSearch struct {
	line  []byte // the start of the unfinished line
	found bool
}

func (m *markerSearch) add(data []byte) {
	first, last := bytes.IndexByte(data, '\n'), bytes.LastIndexByte(data, '\n')
	if first >= 0 {
		m.extend(data[:first])
		whole := data[first : last+1]
		m.found = m.submitted() ||
			bytes.Contains(whole, []byte(wire.SubmitMarker)) &&
				(bytes.Contains(whole, []byte("\n"+wire.SubmitMarker+"\n")) ||
					bytes.Contains(whole, []byte("\n"+wire.SubmitMarker+"\r\n")))
		m.line = m.line[:0]
	}
	m.extend(data[last+1:])
}

func (m *markerSearch) extend(data []byte) {
	room := len(wire.SubmitMarker) + 2 - len(m.line)
	m.line = append(m.line, data[:min(room, len(data))]...)
}

// submitted counts the unfinished line as finished.
func (m *markerSearch) submitted() bool {
	return m.found || string(bytes.TrimSuffix(m.line, []byte("\r"))) == wire.SubmitMarker
}
