package score

import (
	"slices"
	"unsafe"

	"github.com/tev/tev/stdlib/grade/reason"
	"github.com/tev/tev/stdlib/renumber"
	"github.com/tev/tev/stdlib/table"
)

// Readable reports whether a file could be read. A database needs only one of its declared tables.
func Readable(n *Notes, parts ...*table.Table) bool {
	return slices.ContainsFunc(parts, func(t *table.Table) bool { return t.Problem() == "" }) || !n.unreadable(parts...)
}

// Schema is the share of declared tables, columns and constraints that are present.
func Schema(n *Notes, parts ...*table.Table) float64 {
	if !Readable(n, parts...) {
		return 0
	}
	present, declared := 0, 0
	for _, t := range parts {
		count, lacking := 1+len(t.Type.Columns), 0
		if t.Reading != nil && t.Reading.Declared > 0 {
			count = t.Reading.Declared
		}
		if n.unreadable(t) {
			lacking = count
		} else if note := reason.Lacking(t); note != "" {
			lacking = min(count, len(t.Reading.Lacking))
			n.Addf("%s", note)
		}
		present, declared = present+count-lacking, declared+count
	}
	return share(present, declared)
}

type validKey struct{}

// Valid has the rows with no absent cell at any depth.
func Valid(t *table.Table) *table.Table {
	return table.Memo(t, validKey{}, func() *table.Table {
		flawed := t.Type.AnyAbsent
		if slices.ContainsFunc(t.Type.Columns, func(c table.Column) bool { return holdsRows(c.Type) }) {
			flawed = func(row table.Row) bool { return hasAbsent(t.Type, unsafe.Pointer(&row)) }
		}
		if !slices.ContainsFunc(t.Rows, flawed) {
			return t
		}
		valid := &table.Table{Type: t.Type, Rows: slices.DeleteFunc(slices.Clone(t.Rows), flawed), Label: t.Label, Reading: t.Reading}
		renumber.Inherit(valid, t)
		return valid
	})
}

func hasAbsent(t *table.Type, p unsafe.Pointer) bool {
	found := t.Kind == table.Struct && t.AnyAbsent(*(*table.Row)(p))
	eachChild(t, p, func(child *table.Type, at unsafe.Pointer) { found = found || holdsRows(child) && hasAbsent(child, at) })
	return found
}

// holdsRows reports whether a value of the type is a row or can have one inside.
func holdsRows(t *table.Type) bool {
	return t.Kind == table.Struct || t.Elem != nil && holdsRows(t.Elem)
}
