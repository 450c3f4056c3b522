package format

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// borrow views bytes that no longer change as a string.
func borrow(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// decode checks that a file is UTF-8, and drops its byte order mark.
func decode(data []byte) (string, error) {
	text := borrow(data)
	if utf8.ValidString(text) {
		return strings.TrimPrefix(text, "\ufeff"), nil
	}
	if strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff") {
		return "", errors.New("is UTF-16, but must be UTF-8")
	}
	offset := 0
	for {
		c, size := utf8.DecodeRuneInString(text[offset:])
		if c == utf8.RuneError && size == 1 {
			return "", fmt.Errorf("is not UTF-8: line %d has the byte 0x%02x", lineOf(text, offset), text[offset])
		}
		offset += size
	}
}

func lineOf(text string, offset int) int { return 1 + strings.Count(text[:offset], "\n") }

func malformed(syntax, text string, offset int, reason error) error {
	return fmt.Errorf("is not valid %s: line %d: %w", syntax, lineOf(text, offset), reason)
}

// A cutter finds the first place in the rest of a text where a record seems to start, or gives -1.
// What comes before the rest begins with a record.
type cutter func(before, rest string) int

func afterLine(_, rest string) int {
	if end := strings.IndexByte(rest, '\n'); end >= 0 {
		return end + 1
	}
	return -1
}

// afterUnquotedLine passes over the line ends that follow an odd number of quotes.
func afterUnquotedLine(before, rest string) int {
	quotes, end := strings.Count(before, `"`), 0
	for line := range strings.Lines(rest) {
		if quotes, end = quotes+strings.Count(line, `"`), end+len(line); quotes%2 == 0 {
			return end
		}
	}
	return -1
}

// piece gives the ith of n runs of records that together make up text[from:].
func (cut cutter) piece(text string, from, i, n int) (start, end int) {
	boundary := func(i int) int {
		if i == 0 {
			return from
		}
		at := from + (len(text)-from)*i/n
		if next := cut(text[from:at], text[at:]); next >= 0 {
			return at + next
		}
		return len(text)
	}
	return boundary(i), boundary(i + 1)
}

func quoteAll(names []string, quote func(string) string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = quote(name)
	}
	return strings.Join(quoted, ", ")
}
