package cell

import (
	"encoding/base64"
	"math"
	"strconv"
	"strings"
	"unsafe"

	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// Parse stores at p the value that text spells. If it spells none, Parse stores
// the zero value and returns false. A nested row must have all its cells.
// Strings are sliced from text, not copied.
func Parse(t *table.Type, text string, p unsafe.Pointer) bool {
	switch t.Kind {
	case table.String:
		*(*string)(p) = text
		return true
	case table.Int:
		return store(p, parseInt, text)
	case table.Double:
		return store(p, parseDouble, text)
	case table.Date:
		return store(p, value.ParseDate, text)
	case table.Bool:
		return store(p, parseBool, text)
	case table.Bytes:
		return store(p, parseBytes, text)
	case table.Timestamp:
		return store(p, parseTimestamp, text)
	case table.Duration:
		return store(p, value.ParseDuration, text)
	case table.Optional:
		if text == "" {
			setZero(t, p)
			return true
		}
		*t.Present(p) = Parse(t.Elem, text, p)
		return *t.Present(p)
	}
	setZero(t, p)
	r := NewReader(math.MaxInt)
	if r.nested(t, text, p) != "" || len(r.Flaws) > 0 {
		setZero(t, p)
		return false
	}
	return true
}

func store[T any](p unsafe.Pointer, parse func(string) (T, bool), text string) bool {
	parsed, ok := parse(text)
	if !ok {
		parsed = *new(T)
	}
	*(*T)(p) = parsed
	return ok
}

func setZero(t *table.Type, p unsafe.Pointer) {
	switch t.Kind {
	case table.Int, table.Double, table.Date, table.Duration:
		*(*int64)(p) = 0
	case table.String, table.Bytes:
		*(*string)(p) = ""
	case table.Bool:
		*(*bool)(p) = false
	case table.Timestamp:
		*(*value.Timestamp)(p) = value.Timestamp{}
	case table.Optional:
		setZero(t.Elem, p)
		*t.Present(p) = false
	default:
		t.At(p).SetZero()
	}
}

func parseBool(text string) (parsed, ok bool) {
	switch text {
	case "true", "True", "TRUE", "1":
		return true, true
	case "false", "False", "FALSE", "0":
		return false, true
	}
	return false, false
}

func parseBytes(text string) (string, bool) {
	decoded, err := base64.StdEncoding.DecodeString(text)
	return string(decoded), err == nil
}

// parseTimestamp also takes a space for the T, as RFC 3339 allows and Python's str writes.
func parseTimestamp(text string) (value.Timestamp, bool) {
	const date = len("2006-01-02")
	if len(text) > date && text[date] == ' ' {
		text = text[:date] + "T" + text[date+1:]
	}
	return value.ParseTimestamp(text)
}

func parseDouble(text string) (float64, bool) {
	// This leaves strconv only decimals: no NaN, infinity, hexadecimal or underscore.
	for i := range len(text) {
		if c := text[i]; c-'0' > 9 && c != '.' && c != '-' && c != '+' && c != 'e' && c != 'E' {
			return 0, false
		}
	}
	x, err := strconv.ParseFloat(text, 64)
	return x, err == nil
}

func parseInt(text string) (int64, bool) {
	sign, digits := cutSign(text)
	if digits == "" || len(digits) > 18 {
		return parseWholeDecimal(sign, digits)
	}
	var n int64
	for i := range len(digits) {
		digit := digits[i] - '0'
		if digit > 9 {
			return parseWholeDecimal(sign, digits)
		}
		n = n*10 + int64(digit)
	}
	return sign * n, true
}

func cutSign(text string) (sign int64, rest string) {
	switch {
	case strings.HasPrefix(text, "-"):
		return -1, text[1:]
	case strings.HasPrefix(text, "+"):
		return 1, text[1:]
	}
	return 1, text
}

// parseWholeDecimal reads 3.0 or 30e-1 digit by digit, since a float would round large or nearly whole numbers.
func parseWholeDecimal(sign int64, text string) (int64, bool) {
	var exponent int64
	if e := strings.IndexAny(text, "eE"); e >= 0 {
		var err error
		if exponent, err = strconv.ParseInt(text[e+1:], 10, 32); err != nil {
			return 0, false
		}
		text = text[:e]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if whole == "" && fraction == "" {
		return 0, false
	}
	point := int64(len(whole)) + exponent // how many digits stand before the point
	var n uint64
	shiftIn := func(digit byte) bool {
		fits := n <= 1<<63/10
		n = n*10 + uint64(digit)
		return fits
	}
	for _, digits := range [...]string{whole, fraction} {
		for i := range len(digits) {
			digit := digits[i] - '0'
			if digit > 9 || point <= 0 && digit != 0 || point > 0 && !shiftIn(digit) {
				return 0, false
			}
			point--
		}
	}
	for ; point > 0 && n != 0; point-- {
		if !shiftIn(0) {
			return 0, false
		}
	}
	return sign * int64(n), n < 1<<63 || n == 1<<63 && sign < 0
}
