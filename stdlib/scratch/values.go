package scratch

import (
	"reflect"
	"strings"
	"unsafe"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
	"github.com/tev/tev/stdlib/wire"
)

// The most characters that are shown of a cell or a line, and of an answer that is not a list.
const (
	maxCell   = 200
	maxAnswer = 20_000
)

// shorten keeps the first characters of a text. It is valid UTF-8, as the messages must be.
func shorten(text string, most int) string {
	for at := range text {
		if most--; most < 0 {
			text = text[:at] + "…"
			break
		}
	}
	return strings.ToValidUTF8(text, "\ufffd")
}

func shortened(cells []string) []string {
	return value.Map(cells, func(text string) string { return shorten(text, maxCell) })
}

func first[T any](all []T, n int) []T { return all[:min(len(all), n)] }

func gridRow(grid *format.Grid, i int) []string {
	return value.Map(grid.Columns, func(column []string) string { return column[i] })
}

// showGrid shows the first rows of a table that has count in all.
func showGrid(grid *format.Grid, count, rows int) wire.Value {
	shown := wire.Value{Type: "list<" + grid.Name + ">", Count: &count, Header: grid.Header}
	for i := range min(grid.Len(), rows) {
		shown.Rows = append(shown.Rows, shortened(gridRow(grid, i)))
	}
	if grid.Record {
		shown.Type, shown.Count = grid.Name, nil
	}
	return shown
}

func showRows(t *table.Type, all []table.Row, record bool, rows int) wire.Value {
	grid := format.Render(t, first(all, rows), nil)
	grid.Record = record
	return showGrid(grid, len(all), rows)
}

// show shows any addressable value of the language, with at most so many characters of one that is no list or row.
func show(v reflect.Value, rows, characters int) wire.Value {
	goType, at := v.Type(), unsafe.Pointer(v.UnsafeAddr())
	switch {
	case goType.Kind() == reflect.Pointer:
		return showRows(table.TypeFor(goType), []table.Row{*(*table.Row)(at)}, true, 1)
	case goType.Kind() != reflect.Slice:
		return wire.Value{Text: new(shorten(text(v), characters))}
	case goType.Elem().Kind() == reflect.Pointer:
		return showRows(table.TypeFor(goType.Elem()), *(*[]table.Row)(at), false, rows)
	}
	shown := wire.Value{Count: new(v.Len())}
	for i := range min(v.Len(), rows) {
		shown.Rows = append(shown.Rows, []string{shorten(text(v.Index(i)), maxCell)})
	}
	return shown
}

func answer(result any, request *wire.Scratch) *wire.Value {
	v := reflect.New(reflect.TypeOf(result)).Elem()
	v.Set(reflect.ValueOf(result))
	shown := show(v, request.Rows, maxAnswer)
	if request.Whole {
		// JSON has no NaN and no infinity.
		if shown.JSON = appendJSON(nil, v); !shown.JSON.IsValid() {
			shown.JSON = cell.AppendQuoted(nil, string(shown.JSON))
		}
	}
	return &shown
}

// inCell reports whether a column could be of a type. Groups and the results of `match` are what none can hold.
func inCell(t reflect.Type) bool {
	switch {
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Map:
		return inCell(t.Elem())
	case isOptional(t):
		return inCell(t.Field(0).Type)
	}
	return t.Kind() != reflect.Struct || t == reflect.TypeFor[value.Timestamp]()
}

func isOptional(t reflect.Type) bool { return strings.HasPrefix(t.Name(), "Optional[") }

func text(v reflect.Value) string {
	switch {
	case isOptional(v.Type()) && !v.Field(1).Bool():
		return "none"
	case inCell(v.Type()):
		return cell.Text(table.TypeFor(v.Type()), unsafe.Pointer(v.UnsafeAddr()))
	}
	return string(appendJSON(nil, v))
}

func appendJSON(buf []byte, v reflect.Value) []byte {
	t, at := v.Type(), unsafe.Pointer(v.UnsafeAddr())
	member := func(name string, v reflect.Value) {
		if buf[len(buf)-1] != '{' {
			buf = append(buf, ',')
		}
		buf = appendJSON(append(cell.AppendQuoted(buf, name), ':'), v)
	}
	switch {
	case inCell(t):
		return cell.AppendJSON(buf, table.TypeFor(t), at)
	case isOptional(t) && !v.Field(1).Bool():
		return append(buf, "null"...)
	case isOptional(t):
		return appendJSON(buf, v.Field(0))
	case t.Kind() == reflect.Slice:
		buf = append(buf, '[')
		for i := range v.Len() {
			buf = appendJSON(append(buf, value.If(i > 0, ",", "")...), v.Index(i))
		}
		return append(buf, ']')
	}
	if buf = append(buf, '{'); t.Kind() == reflect.Map {
		entries := &table.Type{Kind: table.Map, Go: t, Key: table.TypeFor(t.Key()), Elem: &table.Type{Go: t.Elem()}}
		for key, element := range cell.Entries(entries, at) {
			member(cell.Text(entries.Key, key), entries.Elem.At(element))
		}
	} else {
		for i := range t.NumField() {
			member(strings.ToLower(t.Field(i).Name), v.Field(i))
		}
	}
	return append(buf, '}')
}
