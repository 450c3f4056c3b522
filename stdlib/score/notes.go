// Package score gives partial credit, for nodes. The strict verifier shares no comparison with it.
//
// A table that could not be read scores 0 in every function; otherwise 0 of 0 is 1.
// Surrogates and references are compared as plain values, so tables are renumbered first.
// Tests run on several goroutines when a table is large.
package score

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/grade/reason"
	"github.com/tev/tev/stdlib/table"
)

const (
	maxNotes     = 6
	maxNoteBytes = 1000
	maxExamples  = 3 // of each kind of mistake
)

// Notes collects why one score is below 1. A nil *Notes collects nothing.
type Notes struct {
	notes   []string
	dropped bool
	// muted is set while tests run side by side, since their notes would come in any order.
	muted bool
}

// Addf adds a note, unless it is there already or there are enough.
func (n *Notes) Addf(format string, args ...any) {
	if !n.listening() {
		return
	}
	switch note := cell.Escape(fmt.Sprintf(format, args...), maxNoteBytes); {
	case slices.Contains(n.notes, note):
	case len(n.notes) == maxNotes:
		n.dropped = true
	default:
		n.notes = append(n.notes, note)
	}
}

// String gives the notes on one line of bounded length.
func (n *Notes) String() string {
	if n == nil {
		return ""
	}
	text := strings.Join(n.notes, ". ")
	if n.dropped {
		text += ". And more"
	}
	return text
}

func (n *Notes) listening() bool { return n != nil && !n.muted && !n.dropped }

// unreadable notes the first of the tables that could not be read, and reports whether there is one.
func (n *Notes) unreadable(tables ...*table.Table) bool {
	for _, t := range tables {
		if t.Problem() != "" {
			n.Addf("%s", reason.Unreadable(t))
			return true
		}
	}
	return false
}
