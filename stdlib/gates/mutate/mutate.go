// Package mutate makes rows of any type wrong, at any depth.
//
// A change is made in a shallow copy of a row. It copies whatever nested value
// it goes into, so the row that was copied stays as it was.
package mutate

import (
	"math"
	"reflect"
	"unsafe"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// Change is one way to make a value wrong.
type Change struct {
	// Path names the place that it changes: "items[].price".
	Path string
	// Apply changes the value at p. It reports false for one that lacks the place, as an empty list lacks an element.
	Apply func(p unsafe.Pointer) bool
}

// Changes has a change for every place within a column's cell. The first applies to any cell.
func Changes(column *table.Column) []Change { return changes(column.Type, column, column.Header) }

// changes follows the graders in taking the tolerance from the nearest column that states one.
func changes(t *table.Type, tolerant *table.Column, path string) []Change {
	switch t.Kind {
	case table.Struct:
		var all []Change
		for i := range t.Columns {
			column := &t.Columns[i]
			inner := changes(column.Type, value.If(column.Within != 0, column, tolerant), path+"."+column.Header)
			all = append(all, within(inner, func(p unsafe.Pointer, apply func(unsafe.Pointer) bool) bool {
				*(*table.Row)(p) = t.Clone(*(*table.Row)(p))
				return apply(column.Cell(*(*table.Row)(p)))
			})...)
		}
		return all
	case table.Optional:
		return append(always(path, func(p unsafe.Pointer) { toggle(t, p) }),
			within(changes(t.Elem, tolerant, path), func(p unsafe.Pointer, apply func(unsafe.Pointer) bool) bool { return *t.Present(p) && apply(p) })...)
	case table.List:
		return append(always(path, func(p unsafe.Pointer) { resize(t, p) }),
			within(changes(t.Elem, tolerant, path+"[]"), func(p unsafe.Pointer, apply func(unsafe.Pointer) bool) bool {
				n, element := ownList(t, p)
				for i := range n {
					if apply(element(i)) {
						return true
					}
				}
				return false
			})...)
	case table.Map:
		return append(always(path, func(p unsafe.Pointer) { resizeMap(t, p) }),
			within(changes(t.Elem, tolerant, path+"[]"), func(p unsafe.Pointer, apply func(unsafe.Pointer) bool) bool {
				for key, element := range cell.Entries(t, p) {
					if apply(element) {
						ownMap(t, p).SetMapIndex(t.Key.At(key), t.Elem.At(element))
						return true
					}
				}
				return false
			})...)
	}
	return always(path, func(p unsafe.Pointer) { nudge(t.Kind, tolerant, p) })
}

func always(path string, change func(unsafe.Pointer)) []Change {
	return []Change{{path, func(p unsafe.Pointer) bool {
		change(p)
		return true
	}}}
}

// within turns changes of a part into changes of the whole, given the way in.
func within(inner []Change, enter func(p unsafe.Pointer, apply func(unsafe.Pointer) bool) bool) []Change {
	return value.Map(inner, func(c Change) Change {
		return Change{c.Path, func(p unsafe.Pointer) bool { return enter(p, c.Apply) }}
	})
}

// nudge makes the smallest change that is clearly wrong.
func nudge(kind table.Kind, tolerant *table.Column, p unsafe.Pointer) {
	switch kind {
	case table.Bool:
		*(*bool)(p) = !*(*bool)(p)
	case table.String, table.Bytes:
		*(*string)(p) += "x"
	case table.Timestamp:
		(*value.Timestamp)(p).Seconds++
	case table.Double:
		x := (*float64)(p)
		*x += max(2*Tolerance(tolerant, *x), math.Abs(*x)/1e9, 1e-9)
	default:
		*(*int64)(p)++
	}
}

// Tolerance is how far a right value may lie from x.
func Tolerance(column *table.Column, x float64) float64 {
	return value.If(column.Relative, float64(math.Abs(x)/100*column.Within), column.Within)
}

func toggle(t *table.Type, p unsafe.Pointer) {
	present := *t.Present(p)
	t.At(p).SetZero()
	if !present {
		*t.Present(p) = true
		fill(t.Elem, p)
	}
}

// resize drops a list's last element, or gives an empty list one.
func resize(t *table.Type, p unsafe.Pointer) {
	list := t.At(p)
	if n := list.Len(); n > 0 {
		list.Set(list.Slice3(0, n-1, n-1))
	} else {
		list.Set(reflect.Append(reflect.Zero(t.Go), plain(t.Elem)))
	}
}

func resizeMap(t *table.Type, p unsafe.Pointer) {
	for key := range cell.Entries(t, p) {
		ownMap(t, p).SetMapIndex(t.Key.At(key), reflect.Value{})
		return
	}
	ownMap(t, p).SetMapIndex(plain(t.Key), plain(t.Elem))
}

func plain(t *table.Type) reflect.Value {
	made := reflect.New(t.Go)
	fill(t, made.UnsafePointer())
	return made.Elem()
}

// fill completes a zero value, in which a row is nil.
func fill(t *table.Type, p unsafe.Pointer) {
	if t.Kind == table.Struct {
		*(*table.Row)(p) = NewRow(t)
	}
}

// NewRow makes a row of zero values.
func NewRow(t *table.Type) table.Row {
	row := t.NewRows(1)[0]
	for _, column := range t.Columns {
		fill(column.Type, column.Cell(row))
	}
	return row
}

// Extreme makes numbers and dates very high, for the sign 1, or very low, for -1.
func Extreme(sign int64) Visitor {
	return func(t *table.Type, _ *table.Column, p unsafe.Pointer) {
		switch t.Kind {
		case table.Int, table.Duration:
			*(*int64)(p) = sign * 1e12
		case table.Double:
			*(*float64)(p) = float64(sign * 1e12)
		case table.Date:
			*(*int64)(p) = sign * 100_000
		}
	}
}
