package damage

import (
	"cmp"
	"slices"

	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// sheet is one part's text while it is being corrupted or restored. While it is
// corrupted its columns stay in their declared order, whatever the header says.
type sheet struct {
	*format.Grid
	part    *Part
	origins []table.Row // the row behind each line of text
	order   []int       // the columns as the file has them
	listed  []Row
	// lenient leaves a cell as it is where an inverse fails on it.
	lenient bool

	format format.Format
	text   []byte // the written file, for the operators on its lines
}

func newSheet(part *Part, f format.Format, origins []table.Row) *sheet {
	grid := part.Render(origins)
	return &sheet{Grid: grid, part: part, format: f, origins: origins, order: upTo(len(grid.Header))}
}

// Row is a row of text, as `apply`, `invert` and `line` see it.
type Row struct {
	sheet *sheet
	index int
}

// Cell is the text at a column's declared position.
func (r Row) Cell(column int) string { return r.sheet.Columns[column][r.index] }

// Rows is all the rows of the same table.
func (r Row) Rows() []Row { return r.sheet.rows() }

func (s *sheet) rows() []Row {
	if len(s.listed) != s.Len() {
		s.listed = value.Map(upTo(s.Len()), func(i int) Row { return Row{s, i} })
	}
	return s.listed
}

func upTo(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func pick[T any](from []T, positions []int) []T {
	return value.Map(positions, func(i int) T { return from[i] })
}

// keep leaves the rows at some positions, in that order.
func (s *sheet) keep(positions []int) {
	for i, column := range s.Columns {
		s.Columns[i] = pick(column, positions)
	}
	if s.origins != nil {
		s.origins = pick(s.origins, positions)
	}
}

// placement puts the row at one position before the row at another, or at the end.
type placement struct{ row, before int }

// spread mixes rows in among the first n.
func (s *sheet) spread(n int, added []placement) {
	slices.SortStableFunc(added, func(a, b placement) int { return cmp.Compare(a.before, b.before) })
	positions := make([]int, 0, n+len(added))
	for i := 0; i <= n; i++ {
		for ; len(added) > 0 && added[0].before == i; added = added[1:] {
			positions = append(positions, added[0].row)
		}
		if i < n {
			positions = append(positions, i)
		}
	}
	s.keep(positions)
}

func (s *sheet) laidOut() *format.Grid {
	grid := *s.Grid
	grid.Header, grid.Types, grid.Columns = pick(s.Header, s.order), pick(s.Types, s.order), pick(s.Columns, s.order)
	return &grid
}

// orderColumns puts the columns that were read back in their declared order.
func (s *sheet) orderColumns() {
	declared := s.part.Type().Columns
	order := value.Map(declared, func(column table.Column) int {
		at := slices.Index(s.Header, column.Header)
		if at < 0 {
			value.Fail("no column of the file has the header %q", column.Header)
		}
		return at
	})
	s.Header, s.Columns = pick(s.Header, order), pick(s.Columns, order)
	s.Types = value.Map(declared, func(column table.Column) *table.Type { return column.Type })
}
