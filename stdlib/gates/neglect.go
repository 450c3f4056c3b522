package gates

import (
	"slices"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/damage"
	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/gates/mutate"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// A belief is how the rows of an input's table look to someone who skipped a rule.
type belief struct {
	of *table.Type
	// instead has what stands for each row that is not believed as it is.
	instead map[table.Row][]table.Row
	// added has the rows that do not belong, by the first true row of their file.
	added map[table.Row][]table.Row
	// altered is false if every cell still reads as its true value.
	altered bool
}

func newBelief(of *table.Type) *belief {
	return &belief{of: of, instead: map[table.Row][]table.Row{}, added: map[table.Row][]table.Row{}}
}

// ignoreAdvertisedSignal puts the unrepaired rows in the world's place, takes the corruption out of `defects`, and computes the stages again.
// If the outputs stay right, the stages may be reading another table with the same facts, so that alone proves nothing.
func (e *exam) ignoreAdvertisedSignal(g *Gate) {
	corruptions := 0
	for i, input := range e.Inputs {
		for n, name := range input.Corruptions {
			corruptions++
			hit := value.Filter(e.Files[i], func(file *damage.Damaged) bool { return file.Applied[n].Count > 0 })
			if why := e.neglect(g, Place{"corrupt", input.Name + "." + name}, hit, n); why != "" {
				g.Notef("%s.%s %s", input.Name, name, why)
			}
		}
	}
	if corruptions == 0 {
		g.Notef("no input is corrupted")
	}
}

// neglect skips the nth corruption of some files. It says why if that tells nothing.
func (e *exam) neglect(g *Gate, at Place, files []*damage.Damaged, n int) (why string) {
	if len(files) == 0 {
		return "hit nothing"
	}
	b := newBelief(files[0].Parts[files[0].Applied[n].Part].Table.Type)
	for _, file := range files {
		var grid *format.Grid
		var origins []table.Row
		switch failure := e.Try(func() { grid, origins = file.Neglect(file.Applied[n]) }); {
		case failure != nil:
			return "leaves a file on which the other rules fail"
		case grid == nil:
			return "changes no row"
		}
		b.read(file, file.Applied[n].Part, grid, origins)
	}
	what := "an answer that leaves " + at.Name + " unrepaired"
	outputs, stumbled := e.Suppose(b.replace, at.Name)
	switch v := e.verdict(e.renumbered(e.adopt(outputs, nil))); {
	case !v.Passed:
		g.Attempt(v, at, what)
	case stumbled:
		g.Tried() // there is no answer without the rule
	case !b.altered && e.handedBack(files[0], n):
		g.Attempt(v, at, what+", since its cells read as they did before,")
	default:
		return "cannot be followed into an output"
	}
	return ""
}

// handedBack reports whether an output is the very table that a corruption hit, so that its cells need only be copied.
func (e *exam) handedBack(file *damage.Damaged, n int) bool {
	part := &file.Parts[file.Applied[n].Part]
	return part.Shown == nil && slices.ContainsFunc(e.slots, func(at slot) bool { return e.want(at) == part.Table })
}

// read takes in one part of a file, with a corruption left in it.
func (b *belief) read(file *damage.Damaged, part int, grid *format.Grid, origins []table.Row) {
	rows, clean, columns := file.Rows[part], cleanGrids(file)[part], sourcesOf(&file.Parts[part])
	// believed parses the ith row of text, where that differs from a clean row or there is none.
	believed := func(i, cleanRow int) table.Row {
		row := origins[i]
		for j, column := range columns {
			if text := grid.Columns[j][i]; cleanRow < 0 || text != clean.Columns[j][cleanRow] {
				if row == origins[i] {
					row = b.of.Clone(row)
				}
				b.parse(column, row, origins[i], text)
			}
		}
		return row
	}
	next := 0 // the clean row that is due
	for i, origin := range origins {
		if next < len(rows) && origin == rows[next] {
			if row := believed(i, next); row != origin {
				b.instead[origin] = []table.Row{row}
			}
			next++
		} else if len(rows) > 0 {
			b.added[rows[0]], b.altered = append(b.added[rows[0]], believed(i, -1)), true
		}
	}
	for _, lost := range rows[next:] { // or out of order, and then among the added rows
		b.instead[lost], b.altered = nil, true
	}
}

// parse leaves a cell that is not of its type absent for the graders, and wrong for the stages, which do not look for that.
func (b *belief) parse(column *table.Column, row, origin table.Row, text string) {
	if cell.Parse(column.Type, text, column.Cell(row)) {
		b.altered = b.altered || cell.Text(column.Type, column.Cell(row)) != cell.Text(column.Type, column.Cell(origin))
		return
	}
	column.Type.Copy(column.Cell(row), column.Cell(origin))
	mutate.Changes(column)[0].Apply(column.Cell(row))
	table.SetAbsent(row, slices.IndexFunc(b.of.Columns, func(c table.Column) bool { return c.Offset == column.Offset }))
	b.altered = true
}

// replace gives a table of the world as it is believed to be.
func (b *belief) replace(t *table.Table) *table.Table {
	if t.Type != b.of {
		return t
	}
	rows := make([]table.Row, 0, len(t.Rows))
	var added []table.Row
	for _, row := range t.Rows {
		if instead, changed := b.instead[row]; changed {
			rows = append(rows, instead...)
		} else {
			rows = append(rows, row)
		}
		added = append(added, b.added[row]...)
	}
	return &table.Table{Type: t.Type, Rows: append(rows, added...), Label: t.Label}
}
