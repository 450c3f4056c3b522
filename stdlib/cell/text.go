// Package cell gives every value its one canonical text, and parses it.
//
// A double is the shortest decimal that reads back the same, bytes are base64,
// an optional's none is the empty text, and a list, map or row is compact JSON
// with map keys in order. Parsing also accepts other spellings of the same
// value. Strings are exact: they are never trimmed or case-folded.
//
// Each function takes a type and a pointer to a value of it. For a row type,
// that is a pointer to the row's pointer.
package cell

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json/jsontext"
	"iter"
	"math"
	"reflect"
	"slices"
	"strconv"
	"unsafe"

	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// Text is the canonical text of the value at p.
func Text(t *table.Type, p unsafe.Pointer) string {
	if t.Kind == table.String {
		return *(*string)(p)
	}
	return string(Append(make([]byte, 0, 32), t, p))
}

// Append appends the canonical text of the value at p.
func Append(buf []byte, t *table.Type, p unsafe.Pointer) []byte {
	switch t.Kind {
	case table.Bool:
		return strconv.AppendBool(buf, *(*bool)(p))
	case table.Int:
		return strconv.AppendInt(buf, *(*int64)(p), 10)
	case table.Double:
		return AppendDouble(buf, *(*float64)(p))
	case table.String:
		return append(buf, *(*string)(p)...)
	case table.Bytes:
		return base64.StdEncoding.AppendEncode(buf, []byte(*(*string)(p)))
	case table.Date:
		return (*value.Date)(p).Append(buf)
	case table.Timestamp:
		return (*value.Timestamp)(p).Append(buf)
	case table.Duration:
		return appendDuration(buf, *(*int64)(p))
	case table.Optional:
		if !*t.Present(p) {
			return buf
		}
		return Append(buf, t.Elem, p)
	}
	return AppendJSON(buf, t, p)
}

// AppendDouble appends a double's canonical text, which has an exponent only below 1e-6 and from 1e21.
func AppendDouble(buf []byte, x float64) []byte {
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.AppendFloat(buf, x, 'e', -1, 64)
	}
	return strconv.AppendFloat(buf, x, 'f', -1, 64)
}

// appendDuration keeps every nanosecond, which CEL's string(duration) does not past about 97 days.
func appendDuration(buf []byte, nanos int64) []byte {
	size := uint64(nanos)
	if nanos < 0 {
		buf, size = append(buf, '-'), -size
	}
	buf = strconv.AppendUint(buf, size/1e9, 10)
	if fraction := size % 1e9; fraction != 0 {
		point := len(buf)
		buf = bytes.TrimRight(strconv.AppendUint(buf, 1e9+fraction, 10), "0")
		buf[point] = '.' // over the 1 that held the leading zeros
	}
	return append(buf, 's')
}

// AppendJSON appends the value at p as compact JSON. A row's absent cells are left out.
func AppendJSON(buf []byte, t *table.Type, p unsafe.Pointer) []byte {
	switch t.Kind {
	case table.Bool, table.Int, table.Double:
		return Append(buf, t, p)
	case table.Optional:
		if !*t.Present(p) {
			return append(buf, "null"...)
		}
		return AppendJSON(buf, t.Elem, p)
	case table.List:
		buf = append(buf, '[')
		n, element := t.Elements(p)
		for i := range n {
			buf = append(AppendJSON(buf, t.Elem, element(i)), ',')
		}
		return closeWith(buf, ']')
	case table.Map:
		return appendMap(buf, t, p)
	case table.Struct:
		return appendRow(buf, t, *(*table.Row)(p))
	}
	return appendQuotedScalar(buf, t, p)
}

// AppendQuoted appends text as a JSON string. Bytes that are not UTF-8 become U+FFFD.
func AppendQuoted(buf []byte, text string) []byte {
	buf, _ = jsontext.AppendQuote(buf, text)
	return buf
}

func appendQuotedScalar(buf []byte, t *table.Type, p unsafe.Pointer) []byte {
	if t.Kind == table.String {
		return AppendQuoted(buf, *(*string)(p))
	}
	return append(Append(append(buf, '"'), t, p), '"')
}

func appendMap(buf []byte, t *table.Type, p unsafe.Pointer) []byte {
	buf = append(buf, '{')
	for key, element := range Entries(t, p) {
		buf = append(appendQuotedScalar(buf, t.Key, key), ':')
		buf = append(AppendJSON(buf, t.Elem, element), ',')
	}
	return closeWith(buf, '}')
}

func appendRow(buf []byte, t *table.Type, row table.Row) []byte {
	if row == nil {
		return append(buf, "null"...)
	}
	buf = append(buf, '{')
	for i := range t.Columns {
		if column := &t.Columns[i]; !table.Absent(row, i) {
			buf = append(AppendQuoted(buf, column.Header), ':')
			buf = append(AppendJSON(buf, column.Type, column.Cell(row)), ',')
		}
	}
	return closeWith(buf, '}')
}

// closeWith puts a bracket in place of the comma after the last member.
func closeWith(buf []byte, bracket byte) []byte {
	if buf[len(buf)-1] == ',' {
		buf = buf[:len(buf)-1]
	}
	return append(buf, bracket)
}

// Entries points at a copy of each key and value of the Map at p, in key order.
// The pointers hold until the next step.
func Entries(t *table.Type, p unsafe.Pointer) iter.Seq2[unsafe.Pointer, unsafe.Pointer] {
	return func(yield func(key, element unsafe.Pointer) bool) {
		entries := t.At(p)
		keys := entries.MapKeys()
		slices.SortFunc(keys, compareKeys)
		key, element := reflect.New(t.Key.Go), reflect.New(t.Elem.Go)
		for _, k := range keys {
			key.Elem().Set(k)
			element.Elem().Set(entries.MapIndex(k))
			if !yield(key.UnsafePointer(), element.UnsafePointer()) {
				return
			}
		}
	}
}

func compareKeys(a, b reflect.Value) int {
	switch a.Kind() {
	case reflect.String:
		return cmp.Compare(a.String(), b.String())
	case reflect.Float64:
		return cmp.Compare(a.Float(), b.Float())
	case reflect.Bool:
		return cmp.Compare(strconv.FormatBool(a.Bool()), strconv.FormatBool(b.Bool()))
	case reflect.Struct: // a timestamp
		return cmp.Or(compareKeys(a.Field(0), b.Field(0)), compareKeys(a.Field(1), b.Field(1)))
	}
	return cmp.Compare(a.Int(), b.Int())
}
