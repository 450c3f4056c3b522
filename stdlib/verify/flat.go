package verify

import (
	"unsafe"

	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// flat says where the cells outside the key lie, in a row whose cells must all be equal to the letter.
type flat struct {
	of                         *table.Type
	numbers, instants, spelled []uintptr
}

// flatten gives nil for a type with any other kind of cell.
func flatten(t *table.Type) *flat {
	f := &flat{of: t}
	for i := range t.Columns {
		switch column := &t.Columns[i]; {
		case column.Key:
		case column.Type.Kind == table.Int, column.Type.Kind == table.Date, column.Type.Kind == table.Duration:
			f.numbers = append(f.numbers, column.Offset)
		case column.Type.Kind == table.Timestamp:
			f.instants = append(f.instants, column.Offset)
		case column.Type.Kind == table.String:
			f.spelled = append(f.spelled, column.Offset)
		default:
			return nil
		}
	}
	return f
}

// identical is the quick way to pass two rows with one key. It cannot say how others differ.
func (f *flat) identical(g, w table.Row) bool {
	return !f.of.AnyAbsent(g) && !f.of.AnyAbsent(w) &&
		alikeAt[int64](f.numbers, g, w) && alikeAt[value.Timestamp](f.instants, g, w) && alikeAt[string](f.spelled, g, w)
}

func alikeAt[T comparable](offsets []uintptr, g, w table.Row) bool {
	for _, offset := range offsets {
		if *(*T)(unsafe.Add(g, offset)) != *(*T)(unsafe.Add(w, offset)) {
			return false
		}
	}
	return true
}
