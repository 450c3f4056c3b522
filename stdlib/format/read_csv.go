package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/format/csvscan"
	"github.com/tev/tev/stdlib/table"
)

const missingColumn = "the column is missing"

var separatorNames = map[byte]string{',': "commas", '\t': "tabs", ';': "semicolons", '|': "vertical bars"}

func readCSV(text string, separator byte, expected *table.Table, within limits) (result, error) {
	scanner, t := csvscan.New(text, 0, separator), expected.Type
	header, err := scanner.Next()
	for err == nil && header != nil && onlySpaces(text, scanner) {
		header, err = scanner.Next()
	}
	if err == nil && header == nil {
		return result{}, errors.New("has only blank lines")
	}
	sources, repeated := locate(t, header)
	switch {
	case repeated != nil:
		return result{}, repeated
	case slices.Max(sources) < 0:
		return result{}, explainHeader(text, scanner.Start, separator, t, header, err)
	}
	r, err := collectRuns(text, scanner.End, afterUnquotedLine, t, within, func(c *collector, start, end int) error {
		c.coming = len(expected.Rows) * (end - start) / (len(text) - len(text)/16)
		return c.records(text[:end], start, separator, len(header), sources, newSoundReader(expected, separator, len(header), sources))
	})
	r.found = foundAt(sources)
	return r, err
}

func onlySpaces(text string, scanner *csvscan.Scanner) bool {
	return strings.TrimLeft(text[scanner.Start:scanner.End], " ") == ""
}

// locate gives each column's position in a header, or -1.
func locate(t *table.Type, header []string) ([]int, error) {
	sources, seen := slices.Repeat([]int{-1}, len(t.Columns)), map[string]bool{}
	for i, name := range header {
		position := cell.Find(t, name)
		if name != "" && seen[name] || position >= 0 && sources[position] >= 0 {
			return sources, fmt.Errorf("repeats the header %s", cell.Quote(name))
		}
		if seen[name] = true; position >= 0 {
			sources[position] = i
		}
	}
	return sources, nil
}

func foundAt(sources []int) []bool {
	found := make([]bool, len(sources))
	for i, source := range sources {
		found[i] = source >= 0
	}
	return found
}

func headersOf(t *table.Type) []string {
	headers := make([]string, len(t.Columns))
	for i := range t.Columns {
		headers[i] = t.Columns[i].Header
	}
	return headers
}

// explainHeader says why the record at start, which may have failed to scan, names no column.
func explainHeader(text string, start int, separator byte, t *table.Type, header []string, scanErr error) error {
	for _, other := range []byte(",\t;|") {
		names, _ := csvscan.New(text, start, other).Next()
		if slices.ContainsFunc(names, func(name string) bool { return cell.Find(t, name) >= 0 }) {
			return fmt.Errorf("is separated by %s, but must be separated by %s", separatorNames[other], separatorNames[separator])
		}
	}
	switch {
	case scanErr != nil:
		return malformed("CSV", text, start, scanErr)
	case strings.Contains(header[0], "\x00"):
		return errors.New("has NUL bytes, as UTF-16 does, but must be UTF-8")
	}
	line, _, _ := strings.Cut(text[start:], "\n")
	return fmt.Errorf("has no header row: its first line, %s, names none of the columns %s",
		cell.Quote(strings.TrimSuffix(line, "\r")), strings.Join(headersOf(t), ", "))
}

// records reads text[start:] as rows under a header of some width.
func (c *collector) records(text string, start int, separator byte, width int, sources []int, sound *soundReader) error {
	scanner, t := csvscan.New(text, start, separator), c.rowType
	for {
		if err := sound.read(c, text, scanner); err != nil {
			return err
		}
		cells, err := scanner.Next()
		if err != nil {
			return malformed("CSV", text, scanner.Start, err)
		}
		if cells == nil {
			return nil
		}
		if len(cells) == 1 && width > 1 && onlySpaces(text, scanner) {
			continue
		}
		row, err := c.next()
		if err != nil {
			return err
		}
		misaligned := len(cells) > width && slices.ContainsFunc(cells[width:], func(extra string) bool { return extra != "" })
		for position, source := range sources {
			switch {
			case source < 0:
				c.Refuse(t, row, position, func() string { return missingColumn })
			case misaligned || source >= len(cells):
				c.Refuse(t, row, position, func() string {
					return fmt.Sprintf("line %d has %d cells, but the header has %d", lineOf(text, scanner.Start), len(cells), width)
				})
			default:
				if err := c.Text(t, row, position, cells[source]); err != nil {
					return err
				}
			}
		}
	}
}
