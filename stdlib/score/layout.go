package score

import (
	"unsafe"

	"github.com/tev/tev/stdlib/table"
)

// A layout sorts a row type's columns by the quickest way to compare them.
// It leaves out the key, which rows that have been paired share.
type layout struct {
	of             *table.Type
	words, strings []uintptr
	doubles, rest  []table.Column
}

type layoutKey struct{}

func layoutOf(t *table.Type) *layout {
	l := &layout{of: t}
	for _, column := range t.Columns {
		switch kind := column.Type.Kind; {
		case column.Key:
		case kind == table.Int, kind == table.Date, kind == table.Duration:
			l.words = append(l.words, column.Offset)
		case kind == table.String, kind == table.Bytes:
			l.strings = append(l.strings, column.Offset)
		case kind == table.Double:
			l.doubles = append(l.doubles, column)
		default:
			l.rest = append(l.rest, column)
		}
	}
	return l
}

func (l *layout) equal(g, w table.Row) bool {
	for _, offset := range l.words {
		if !same[int64](unsafe.Add(g, offset), unsafe.Add(w, offset)) {
			return false
		}
	}
	for _, offset := range l.strings {
		if !same[string](unsafe.Add(g, offset), unsafe.Add(w, offset)) {
			return false
		}
	}
	for i := range l.doubles {
		if column := &l.doubles[i]; !(tolerance{}).of(column).allows(*(*float64)(column.Cell(g)), *(*float64)(column.Cell(w))) {
			return false
		}
	}
	return !l.of.AnyAbsent(g) && !l.of.AnyAbsent(w) && equalCells(l.rest, tolerance{}, g, w)
}
