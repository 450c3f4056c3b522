package score

import (
	"math"
	"unsafe"

	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// tolerance is how far a double may be from the one wanted. The zero value allows no difference.
type tolerance struct {
	within   float64
	relative bool
}

// of gives the tolerance inside a column: its own if it states one, else that of the cell around it.
func (outer tolerance) of(column *table.Column) tolerance {
	if column.Within == 0 {
		return outer
	}
	return tolerance{column.Within, column.Relative}
}

// allows includes the boundary. As doubles 1.01 and 1 are a little over 0.01 apart, so the last bits are forgiven.
func (t tolerance) allows(got, want float64) bool {
	if got == want || t.within == 0 {
		return got == want
	}
	limit := t.within
	if t.relative {
		limit = float64(math.Abs(want) / 100 * t.within) // a conversion rounds, which rules out a fused multiply-add
	}
	lastBits := float64(max(math.Abs(got), math.Abs(want), limit) * 0x1p-50)
	distance := math.Abs(got - want)
	return distance <= limit+lastBits && distance <= math.MaxFloat64
}

func same[T comparable](g, w unsafe.Pointer) bool { return *(*T)(g) == *(*T)(w) }

// equal reports whether the value at g is wholly right.
func equal(t *table.Type, within tolerance, g, w unsafe.Pointer) bool {
	switch t.Kind {
	case table.Bool:
		return same[bool](g, w)
	case table.Int, table.Date, table.Duration:
		return same[int64](g, w)
	case table.String, table.Bytes:
		return same[string](g, w)
	case table.Timestamp:
		return same[value.Timestamp](g, w)
	case table.Double:
		return within.allows(*(*float64)(g), *(*float64)(w))
	case table.Optional:
		present := *t.Present(w)
		return *t.Present(g) == present && (!present || equal(t.Elem, within, g, w))
	case table.Struct:
		return equalRows(t, within, *(*table.Row)(g), *(*table.Row)(w))
	}
	plainly := t.AllPairs(g, w, func(g, w unsafe.Pointer) bool { return equal(t.Elem, within, g, w) })
	if plainly || t.Kind == table.Map || len(t.Elem.Keys) == 0 {
		return plainly
	}
	var l leaves
	l.compare(t, within, g, w)
	return l.right == l.given && l.right == l.wanted
}

func equalRows(t *table.Type, within tolerance, g, w table.Row) bool {
	return !t.AnyAbsent(g) && !t.AnyAbsent(w) && equalCells(t.Columns, within, g, w)
}

func equalCells(columns []table.Column, within tolerance, g, w table.Row) bool {
	for i := range columns {
		if column := &columns[i]; !equal(column.Type, within.of(column), column.Cell(g), column.Cell(w)) {
			return false
		}
	}
	return true
}
