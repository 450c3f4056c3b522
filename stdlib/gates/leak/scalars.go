package leak

import (
	"unsafe"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/table"
)

// Scalars shows Visit the text of each scalar within some values, until it returns false.
type Scalars struct {
	Visit func(table.Kind, string) bool
	buf   []byte
}

// Walk goes through the value at p, and reports whether it got to the end. Each text holds until the next.
func (s *Scalars) Walk(t *table.Type, p unsafe.Pointer) bool {
	switch t.Kind {
	case table.Optional:
		return !*t.Present(p) || s.Walk(t.Elem, p)
	case table.List:
		n, element := t.Elements(p)
		for i := range n {
			if !s.Walk(t.Elem, element(i)) {
				return false
			}
		}
	case table.Map:
		for key, element := range cell.Entries(t, p) {
			if !s.Walk(t.Key, key) || !s.Walk(t.Elem, element) {
				return false
			}
		}
	case table.Struct:
		for i := range t.Columns {
			if !s.Walk(t.Columns[i].Type, t.Columns[i].Cell(*(*table.Row)(p))) {
				return false
			}
		}
	default:
		s.buf = cell.Append(s.buf[:0], t, p)
		return s.Visit(t.Kind, unsafe.String(unsafe.SliceData(s.buf), len(s.buf)))
	}
	return true
}
