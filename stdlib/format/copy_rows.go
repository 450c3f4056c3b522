package format

import (
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// copyRows gives what JSON would make of a table, without printing and parsing its numbers.
// It declines all but plain cells that go to fields of their own type.
func copyRows[R any](t *table.Table) (rows []R, ok bool) {
	target := reflect.TypeFor[R]()
	if target.Kind() != reflect.Struct || reflect.PointerTo(target).NumMethod() > 0 { // a method may be its own decoder
		return nil, false
	}
	fields := slices.Collect(target.Fields())
	rows = make([]R, len(t.Rows))
	for position, column := range t.Type.Columns {
		at := slices.IndexFunc(fields, func(f reflect.StructField) bool { return f.Tag.Get("json") == column.Header })
		if at < 0 || !fields[at].IsExported() || fields[at].Type != column.Type.Go {
			return nil, false
		}
		for i, row := range t.Rows {
			copied, plain := plainCopy(column.Type.At(column.Cell(row)).Interface())
			if !plain || table.Absent(row, position) {
				return nil, false
			}
			reflect.ValueOf(&rows[i]).Elem().Field(at).Set(reflect.ValueOf(copied))
		}
	}
	return rows, true
}

// plainCopy shares no list, since a family's encoder may change what it is given.
func plainCopy(cell any) (copied any, plain bool) {
	switch v := cell.(type) {
	case bool, int64:
		return v, true
	case float64:
		return v, value.IsFinite(v)
	case string:
		return v, utf8.ValidString(v)
	case []int64:
		return append([]int64{}, v...), true
	case []float64:
		return append([]float64{}, v...), !slices.ContainsFunc(v, func(x float64) bool { return !value.IsFinite(x) })
	}
	return nil, false
}
