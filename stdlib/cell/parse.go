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
func Parse(t *table.Type, text string, p unsafe.Pointer) (ok bool) {
	switch t.Kind {
	case table.String:
		*(*string)(p) = text
		return true
	case table.Int:
		*(*int64)(p), ok = parseInt(text)
	case table.Double:
		*(*float64)(p), ok = parseDouble(text)
	case table.Date:
		*(*value.Date)(p), ok = value.ParseDate(text)
	case table.Bool:
		*(*bool)(p), ok = parseBool(text)
	case table.Bytes:
		*(*string)(p), ok = parseBytes(text)
	case table.Timestamp:
		*(*value.Timestamp)(p), ok = parseTimestamp(text)
	case table.Duration:
		*(*value.Duration)(p), ok = value.ParseDuration(text)
	case table.Optional:
		if text == "" {
			setZero(t, p)
			return true
		}
		ok = Parse(t.Elem, text, p)
		*t.Present(p) = ok
	default:
		ok = parseNested(t, text, p)
	}
	if !ok {
		setZero(t, p)
	}
	return ok
}

func parseNested(t *table.Type, text string, p unsafe.Pointer) bool {
	setZero(t, p)
	r := NewReader(math.MaxInt)
	return r.nested(t, text, p) == "" && len(r.Flaws) == 0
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

// parseShortDecimal reads the likes of 12.5. Up to 15 digits and their power of
// ten are exact as doubles, so the one division rounds correctly.
func parseShortDecimal(text string) (float64, bool) {
	sign, text := cutSign(text)
	if text == "" || text == "." || len(text) > 15 {
		return 0, false
	}
	var digits, scale int64
	for i := range len(text) {
		if digit := text[i] - '0'; digit <= 9 {
			digits, scale = digits*10+int64(digit), scale*10
		} else if text[i] == '.' && scale == 0 {
			scale = 1
		} else {
			return 0, false
		}
	}
	return float64(digits) / float64(sign*max(scale, 1)), true
}

func parseDouble(text string) (float64, bool) {
	if x, ok := parseShortDecimal(text); ok {
		return x, true
	}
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
	case text == "":
	case text[0] == '-':
		return -1, text[1:]
	case text[0] == '+':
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
