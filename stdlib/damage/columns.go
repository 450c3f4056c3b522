package damage

import (
	"slices"
	"strings"

	"github.com/tev/tev/stdlib/random"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// RenameColumns gives columns one of their other headers. Its rate is a share of the columns in Names.
type RenameColumns struct {
	Names map[string][]string // by the column's name
}

// renamed lists the positions of the columns that have other headers.
func (op RenameColumns) renamed(s *sheet) []int {
	columns := s.part.Type().Columns
	for _, name := range value.Keys(op.Names) {
		if !slices.ContainsFunc(columns, func(column table.Column) bool { return column.Name == name }) {
			value.Fail("`names` has %q, which is no column of the file", name)
		}
	}
	return value.Filter(upTo(len(columns)), func(i int) bool { return len(op.Names[columns[i].Name]) > 0 })
}

func (op RenameColumns) rule(s *sheet) string {
	return "A column may have another header: " + strings.Join(value.Map(op.renamed(s), func(i int) string {
		column := s.part.Type().Columns[i]
		return "`" + strings.Join(op.Names[column.Name], "` or `") + "` for `" + column.Header + "`"
	}), "; ") + "."
}

func (op RenameColumns) apply(s *sheet, a *Applied) {
	for _, i := range a.choose(op.renamed(s)) {
		header := random.Pick(a.stream(), op.Names[s.part.Type().Columns[i].Name])
		if slices.Contains(s.Header, header) {
			value.Fail("the header %q would stand twice; give each column names of its own", header)
		}
		s.Header[i] = header
		a.Count++
	}
}

func (op RenameColumns) undo(s *sheet, _ *random.Source) {
	for i, header := range s.Header {
		for _, column := range s.part.Type().Columns {
			if slices.Contains(op.Names[column.Name], header) {
				s.Header[i] = column.Header
			}
		}
	}
}

// ShuffleColumns changes the order of the columns.
type ShuffleColumns struct{}

func (ShuffleColumns) rule(*sheet) string { return "The columns may come in any order." }

func (ShuffleColumns) apply(s *sheet, a *Applied) {
	s.order = random.Shuffle(a.stream(), s.order)
	for at, column := range s.order {
		if at != column {
			a.Count++
		}
	}
}

// undo has nothing to do, since restoring always finds columns by their headers.
func (ShuffleColumns) undo(*sheet, *random.Source) {}
