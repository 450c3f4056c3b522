package format

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tev/tev/stdlib/table"
)

// Read reads an agent's file as one table for each part. The tables may share
// content's bytes, which must not change afterwards. A zero deadline is none.
//
// A fault in one cell costs that cell, which is absent: a missing value, or one
// not of its type. NaN and infinities in CSV and SQLite are such cells. A row
// with more cells than the header has lost its alignment, and all its cells.
// A fault in the file's structure makes the table unreadable: bad syntax (in
// JSON, that includes NaN), a repeated header or key, text that is not UTF-8, a
// view, or a size past a limit. So does an empty file, unless the right answer is one.
//
// The limits are 4 times the expected rows, and likewise nested values, but at
// least 250,000 of each; 2,000 columns; 64 levels of nesting; and the deadline.
func Read(f Format, path string, content Content, parts []Part, deadline time.Time) []*table.Table {
	if len(content.Data) == 0 && !mayBeEmpty(f, parts) {
		return unreadable(f, path, parts, "is empty")
	}
	var results []result
	err := guard(func() (err error) {
		if f == SQLite {
			results, err = readSQLite(content, parts, deadline)
			return err
		}
		results = make([]result, 1)
		results[0], err = readFile(f, content.Data, parts[0], limitsOf(parts[0], deadline))
		return err
	})
	if err != nil {
		return unreadable(f, path, parts, err.Error())
	}
	tables := make([]*table.Table, len(parts))
	for i := range parts {
		tables[i] = results[i].table(f, path, parts, i)
	}
	return tables
}

// Unreadable stands for a file that could not be had. problem is a predicate: "is missing".
// All that the parts declare is lacking; with no format to go by, that leaves out constraints.
func Unreadable(path string, parts []Part, problem string) []*table.Table {
	return unreadable("", path, parts, problem)
}

func unreadable(f Format, path string, parts []Part, problem string) []*table.Table {
	tables := make([]*table.Table, len(parts))
	for i := range parts {
		tables[i] = result{err: errors.New(problem)}.table(f, path, parts, i)
		tables[i].Label = path // the problem is the file's, not one table's
	}
	return tables
}

func mayBeEmpty(f Format, parts []Part) bool {
	switch f {
	case JSONL, Tree:
		return len(parts[0].Table.Rows) == 0
	case Text:
		return len(parts[0].Table.Rows) == 1 && strings.Trim(expectedFile(parts[0]), "\r\n") == ""
	case Bytes:
		return len(parts[0].Table.Rows) == 1 && expectedFile(parts[0]) == ""
	}
	return false
}

func readFile(f Format, data []byte, part Part, within limits) (result, error) {
	if f == Bytes {
		return wholeFile(part, borrow(data)), nil
	}
	if codec, transcoded := codecs[f]; transcoded {
		json, err := codec.toJSON(data)
		if err != nil {
			return result{}, err
		}
		return readJSON(borrow(json), part, within)
	}
	text, err := decode(data)
	if err != nil {
		return result{}, err
	}
	switch f {
	case CSV, TSV:
		return readCSV(text, f.separator(), part.Table, within)
	case JSON:
		return readJSON(text, part, within)
	case JSONL, Program:
		return readJSONL(text, part, within)
	case Text:
		return readText(text, part), nil
	}
	return result{}, fmt.Errorf("has the unknown format %q", f)
}

// readText ends the text in the newlines that the expected one ends in, so that they never count.
func readText(text string, part Part) result {
	expected := expectedFile(part)
	ending := expected[len(strings.TrimRight(expected, "\n")):]
	return wholeFile(part, strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n")+ending)
}

func wholeFile(part Part, content string) result {
	rows := part.Table.Type.NewRows(1)
	*(*string)(part.Table.Type.Columns[0].Cell(rows[0])) = content
	return result{rows: rows, found: []bool{true}}
}

func expectedFile(part Part) string {
	if len(part.Table.Rows) == 0 {
		return ""
	}
	return *(*string)(part.Table.Type.Columns[0].Cell(part.Table.Rows[0]))
}

// guard turns a panic into an error. SQLite panics when a file drives it out of memory.
func guard(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("cannot be read: %.200v", cause)
		}
	}()
	return read()
}

// result is what was read of one part.
type result struct {
	err   error
	rows  []table.Row
	flaws map[table.Place]string
	found []bool   // for each column, whether the file has it
	met   []string // the constraints that the file has
}

func (r result) table(f Format, path string, parts []Part, i int) *table.Table {
	t := &table.Table{Type: parts[i].Table.Type, Label: path}
	if r.err == nil && parts[i].Record && len(r.rows) != 1 {
		r.err = fmt.Errorf("has %d rows, but must have exactly one", len(r.rows))
	}
	reading := &table.Reading{Declared: 1 + len(t.Type.Columns), Expected: parts[i].Table}
	if r.err != nil {
		reading.Problem, reading.Lacking = r.err.Error(), []string{"the table"}
		r = result{found: make([]bool, len(t.Type.Columns))}
	}
	for position, found := range r.found {
		if !found {
			reading.Lacking = append(reading.Lacking, "column "+t.Type.Columns[position].Header)
		}
	}
	if f == SQLite {
		t.Label += ": " + parts[i].Name
		for _, c := range constraintsOf(parts[i], parts) {
			if reading.Declared++; !slices.Contains(r.met, c.String()) {
				reading.Lacking = append(reading.Lacking, c.String())
			}
		}
	}
	reading.Flaws = r.flaws
	t.Rows, t.Reading = r.rows, reading
	return t
}
