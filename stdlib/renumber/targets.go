package renumber

import (
	"slices"

	"github.com/tev/tev/stdlib/table"
)

// targets maps the reference columns of a renumbered table to the tables that they point into.
type targets map[int]Part

type targetsKey struct{}

func remember(t *table.Table, known targets) targets {
	return table.Memo(t, targetsKey{}, func() targets { return known })
}

func (r *rewriter) publishTargets() {
	known := targets{}
	for _, ref := range slices.Concat(r.inKey, r.outsideKey) {
		known[ref.column] = ref.target.Part
	}
	remember(r.Got, known)
}

// Inherit lets [Target] work on a new table that holds some rows of a renumbered one.
func Inherit(subset, whole *table.Table) { remember(subset, remember(whole, nil)) }

// Target follows a reference, so that a message can name a row rather than a number that the agent never wrote.
// The row is one of got or of its expected table. The result is a row of the target's Got or Want, or nil.
func Target(got *table.Table, row table.Row, position int) (Part, table.Row) {
	target, ok := remember(got, nil)[position]
	column := &got.Type.Columns[position]
	at := column.Cell(row)
	if !ok || table.Absent(row, position) || column.Type.Kind == table.Optional && !*column.Type.Present(at) {
		return target, nil
	}
	for _, t := range []*table.Table{target.Want, target.Got} {
		if i := sharedNumbering(t, surrogatesOf(t.Type)[0]).find(at); i >= 0 {
			return target, t.Rows[i]
		}
	}
	return target, nil
}
