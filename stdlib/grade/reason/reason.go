// Package reason words what is wrong with an agent's table. It compares nothing, so nodes and checks can share it.
package reason

import (
	"strconv"
	"strings"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/renumber"
	"github.com/tev/tev/stdlib/table"
)

// Name is a table's label, if it has one.
func Name(t *table.Table) string {
	if t.Label == "" {
		return "the list"
	}
	return t.Label
}

// Unreadable says why a table could not be read, or is empty if it could.
func Unreadable(t *table.Table) string {
	if t.Problem() == "" {
		return ""
	}
	return Name(t) + " " + t.Problem()
}

// Lacking says which declared columns and constraints a table lacks, or is empty if none.
func Lacking(t *table.Table) string {
	if t.Reading == nil || len(t.Reading.Lacking) == 0 {
		return ""
	}
	const shown = 6
	lacking := t.Reading.Lacking
	text := Name(t) + " lacks " + strings.Join(lacking[:min(shown, len(lacking))], ", ")
	if len(lacking) > shown {
		text += " and " + strconv.Itoa(len(lacking)-shown) + " more"
	}
	return text
}

// Count gives "1 row" or "2 rows".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// Row names a row of got, or of its expected table: by its key, or by its position if it has none.
func Row(got *table.Table, row table.Row, position int) string {
	if len(got.Type.Keys) == 0 || AbsentKey(got.Type, row) >= 0 {
		return "row " + strconv.Itoa(position+1)
	}
	return "row " + key(got, row, 0)
}

// AbsentKey gives the position of a key column that a row lacks, or -1.
func AbsentKey(t *table.Type, row table.Row) int {
	for _, position := range t.Keys {
		if table.Absent(row, position) {
			return position
		}
	}
	return -1
}

// Cell shows a cell of a row of got, or of its expected table. A reference is shown as its target's key.
func Cell(got *table.Table, row table.Row, position int) string { return show(got, row, position, 0) }

func show(got *table.Table, row table.Row, position, depth int) string {
	if table.Absent(row, position) {
		return "(absent)"
	}
	if target, targetRow := renumber.Target(got, row, position); targetRow != nil && len(target.Got.Type.Keys) > 0 {
		if depth == 2 { // a key may refer to its own table
			return target.Name + "(…)"
		}
		return target.Name + "(" + key(target.Got, targetRow, depth+1) + ")"
	}
	column := &got.Type.Columns[position]
	return cell.Show(column.Type, column.Cell(row))
}

func key(got *table.Table, row table.Row, depth int) string {
	parts := make([]string, len(got.Type.Keys))
	for i, position := range got.Type.Keys {
		parts[i] = got.Type.Columns[position].Header + "=" + show(got, row, position, depth)
	}
	return strings.Join(parts, ", ")
}

// Absent says, as a predicate, why a row lacks a cell. The row is one of got, or is nested in one.
func Absent(got *table.Table, row table.Row, position int) string {
	if got.Reading != nil {
		if flaw, ok := got.Reading.Flaws[table.Place{Row: row, Column: position}]; ok {
			return "is absent (" + flaw + ")"
		}
	}
	return "is absent"
}
