// Package csvscan reads and writes CSV as Python's csv module does, without copying cells.
//
// A line ends in LF, CRLF or CR, and empty lines are skipped. A quote is special
// only at the start of a cell. What stands between quotes is kept exactly.
package csvscan

import (
	"errors"
	"fmt"
	"strings"
)

// MaxCells bounds the cells of one record. It is SQLite's limit on columns.
const MaxCells = 2000

// The errors of Next.
var (
	ErrUnclosed   = errors.New("a quote is never closed")
	ErrAfterQuote = errors.New(`text follows a closing quote (a quote inside quotes is written "")`)
	ErrTooWide    = fmt.Errorf("a row has more than %d cells", MaxCells)
)

// Scanner reads the records of a text.
type Scanner struct {
	// Start is the offset of the latest record, and End the offset just past it.
	Start, End int

	text      string
	separator byte
	endsCell  [256]bool
	cells     []string
}

// New scans text from an offset, which is the start or end of a line.
func New(text string, offset int, separator byte) *Scanner {
	s := &Scanner{text: text, End: offset, separator: separator}
	s.endsCell[separator], s.endsCell['\n'], s.endsCell['\r'] = true, true, true
	return s
}

// Next gives the next record, or nil at the end. The slice is reused; its strings are not.
func (s *Scanner) Next() ([]string, error) {
	text, i, cells := s.text, s.End, s.cells[:0]
	for i < len(text) && (text[i] == '\n' || text[i] == '\r') {
		i++
	}
	if s.Start = i; i == len(text) {
		return nil, nil
	}
	for ; len(cells) < MaxCells; i++ {
		cell, end, err := s.Cell(i)
		if err != nil {
			return nil, err
		}
		if cells, i = append(cells, cell), end; i == len(text) || text[i] != s.separator {
			s.End, s.cells = i, cells
			return cells, nil
		}
	}
	return nil, ErrTooWide
}

// Cell reads the cell that starts at an offset, and gives the offset past it.
func (s *Scanner) Cell(start int) (cell string, end int, err error) {
	text := s.text
	if start < len(text) && text[start] == '"' {
		cell, size := unquote(text[start:])
		if size == 0 {
			return "", 0, ErrUnclosed
		}
		if end = start + size; end < len(text) && !s.endsCell[text[end]] {
			return "", 0, ErrAfterQuote
		}
		return cell, end, nil
	}
	for end = start; end < len(text) && !s.endsCell[text[end]]; {
		end++
	}
	return text[start:end], end, nil
}

// unquote reads the quoted cell that text starts with. Its size is 0 if it is never closed.
func unquote(text string) (cell string, size int) {
	doubled := false
	for i := 1; ; i += 2 {
		next := strings.IndexByte(text[i:], '"')
		if next < 0 {
			return "", 0
		}
		if i += next; i+1 < len(text) && text[i+1] == '"' {
			doubled = true
			continue
		}
		if doubled {
			return strings.ReplaceAll(text[1:i], `""`, `"`), i + 1
		}
		return text[1:i], i + 1
	}
}

// Append appends one record and a line feed, quoting only where it must.
func Append(buf []byte, cells []string, separator byte) []byte {
	for i, cell := range cells {
		if i > 0 {
			buf = append(buf, separator)
		}
		// Unquoted, these would read as an empty line and as a byte order mark.
		misleading := cell == "" && len(cells) == 1 || len(buf) == 0 && strings.HasPrefix(cell, "\ufeff")
		if misleading || needsQuotes(cell, separator) {
			buf = append(append(append(buf, '"'), strings.ReplaceAll(cell, `"`, `""`)...), '"')
		} else {
			buf = append(buf, cell...)
		}
	}
	return append(buf, '\n')
}

func needsQuotes(cell string, separator byte) bool {
	for i := range len(cell) {
		if c := cell[i]; c == separator || c == '"' || c == '\n' || c == '\r' {
			return true
		}
	}
	return false
}
