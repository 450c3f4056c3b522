package cell

import (
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
	"unsafe"

	"github.com/tev/tev/stdlib/table"
)

// shown is how many characters of a value a message holds.
const shown = 60

// Show gives the value at p for a message: on one line, short, and quoted if it is a string.
func Show(t *table.Type, p unsafe.Pointer) string {
	switch t.Kind {
	case table.String:
		return Quote(*(*string)(p))
	case table.Bytes:
		head := *(*string)(p)
		head = head[:min(len(head), shown)] // which in base64 is more than is shown
		return Quote(Text(t, unsafe.Pointer(&head)))
	case table.Optional:
		if !*t.Present(p) {
			return "none"
		}
		return Show(t.Elem, p)
	}
	return shorten(Text(t, p))
}

// ShowKey names a row of type t by its key: `day=2025-01-02, sku="P1"`. It is empty if t has no key.
func ShowKey(t *table.Type, row table.Row) string {
	parts := make([]string, len(t.Keys))
	for i, position := range t.Keys {
		column, text := &t.Columns[position], "(absent)"
		if !table.Absent(row, position) {
			text = Show(column.Type, column.Cell(row))
		}
		parts[i] = column.Header + "=" + text
	}
	return strings.Join(parts, ", ")
}

// Quote shows a string as [Show] does.
func Quote(text string) string {
	head, ellipsis := cut(text)
	return strconv.Quote(head) + ellipsis
}

// shorten shows text that needs no quotes.
func shorten(text string) string {
	head, ellipsis := cut(text)
	return Escape(head, math.MaxInt) + ellipsis
}

// Escape makes text fit to print: one line, with no control characters, and cut soon after limit bytes.
func Escape(text string, limit int) string {
	var out strings.Builder
	for _, c := range text {
		switch {
		case out.Len() >= limit:
			return out.String() + "…"
		case strconv.IsPrint(c):
			out.WriteRune(c)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRune(c), "'"))
		}
	}
	return out.String()
}

func cut(text string) (head, ellipsis string) {
	end := 0
	for range shown {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}
	if end < len(text) {
		return text[:end], "…"
	}
	return text, ""
}

var scalarNames = [...]string{
	table.Bool: "bool", table.Int: "int", table.Double: "double", table.String: "string",
	table.Bytes: "bytes", table.Date: "date", table.Timestamp: "timestamp", table.Duration: "duration",
}

// TypeName spells a type as the language does.
func TypeName(t *table.Type) string {
	switch t.Kind {
	case table.List:
		return "list<" + TypeName(t.Elem) + ">"
	case table.Map:
		return "map<" + TypeName(t.Key) + ", " + TypeName(t.Elem) + ">"
	case table.Optional:
		return "optional<" + TypeName(t.Elem) + ">"
	case table.Struct:
		return t.Name
	}
	return scalarNames[t.Kind]
}

// Mismatch says that something, already fit to show, is not of type t: `"12,5" is not an int`.
func Mismatch(what string, t *table.Type) string {
	switch t = Required(t); t.Kind {
	case table.Int:
		return what + " is not an int"
	case table.Bytes:
		return what + " is not " + Describe(t)
	case table.Date, table.Timestamp, table.Duration:
		return what + " is not a " + Describe(t)
	case table.Struct:
		return what + " is not an object"
	}
	return what + " is not a " + TypeName(t)
}

var scalarForms = [...]string{
	table.Bool: "true or false", table.Int: "integer", table.Double: "number", table.String: "text",
	table.Bytes: "bytes in base64", table.Date: "date as YYYY-MM-DD",
	table.Timestamp: "timestamp in RFC 3339 with an offset, such as 2025-01-31T09:30:00Z",
	table.Duration:  "duration in seconds followed by s, such as 90s or 1.5s",
}

// Describe tells the agent how to write a value of type t: "date as YYYY-MM-DD".
func Describe(t *table.Type) string {
	switch t.Kind {
	case table.List:
		return "JSON array (each element: " + Describe(t.Elem) + ")"
	case table.Map:
		return "JSON object (each key: " + Describe(t.Key) + "; each value: " + Describe(t.Elem) + ")"
	case table.Optional:
		return "optional " + Describe(t.Elem)
	case table.Struct:
		fields := make([]string, len(t.Columns))
		for i := range t.Columns {
			fields[i] = "`" + t.Columns[i].Header + "`"
		}
		return "JSON object with the fields " + strings.Join(fields, ", ")
	}
	return scalarForms[t.Kind]
}
