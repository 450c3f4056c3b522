package format

import (
	"fmt"
	"slices"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/table"
)

// Grid is a table as text, which may be damaged.
type Grid struct {
	Name   string // the table's name in a database
	Header []string
	// Types decides which cells are written as numbers and the like. A missing or nil one means text.
	Types   []*table.Type
	Columns [][]string // column-major, all of one length
	Record  bool
}

// Len counts the rows.
func (g *Grid) Len() int {
	if len(g.Columns) == 0 {
		return 0
	}
	return len(g.Columns[0])
}

// Render gives the canonical text of rows of type t: of the columns at the given positions, or of all for nil.
func Render(t *table.Type, rows []table.Row, columns []int) *Grid {
	if columns == nil {
		columns = everyPosition(len(t.Columns))
	}
	g := &Grid{Name: t.Name}
	for _, position := range columns {
		column := &t.Columns[position]
		g.Header, g.Types = append(g.Header, column.Header), append(g.Types, column.Type)
		g.Columns = append(g.Columns, make([]string, len(rows)))
	}
	const maxBuffer, usualCell = 1 << 20, 64
	var buf []byte // only ever appended to, since cells are sliced from it
	for i, row := range rows {
		for j, position := range columns {
			switch column := &t.Columns[position]; {
			case table.Absent(row, position):
			case column.Type.Kind == table.String:
				g.Columns[j][i] = *(*string)(column.Cell(row))
			default:
				if cap(buf)-len(buf) < usualCell {
					buf = make([]byte, 0, min(maxBuffer, usualCell*len(columns)*(len(rows)-i)))
				}
				buf = cell.Append(buf[len(buf):], column.Type, column.Cell(row))
				g.Columns[j][i] = borrow(buf)
			}
		}
	}
	return g
}

// ParseGrid reads a grid as rows of type t. Each column must stand under its exact header; others are ignored.
func ParseGrid(g *Grid, t *table.Type) ([]table.Row, error) {
	sources := make([][]string, len(t.Columns))
	for position, column := range t.Columns {
		source := slices.Index(g.Header, column.Header)
		if source < 0 {
			return nil, fmt.Errorf("there is no column %s among %s", cell.Quote(column.Header), quoteAll(g.Header, cell.Quote))
		}
		sources[position] = g.Columns[source]
	}
	rows := t.NewRows(g.Len())
	for i, row := range rows {
		for position, texts := range sources {
			if column := &t.Columns[position]; !cell.Parse(column.Type, texts[i], column.Cell(row)) {
				return nil, fmt.Errorf("row %d, column %s: %s", i+1, column.Header, cell.Mismatch(cell.Quote(texts[i]), column.Type))
			}
		}
	}
	return rows, nil
}

func everyPosition(n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	return positions
}
