package value

import (
	"encoding/hex"
	"math"
	"slices"
	"strconv"
	"strings"
)

// These are the clauses of string.format, which the compiler turns into a concatenation.

// FormatDouble is %s and %d: the fewest digits that identify x, with no exponent.
func FormatDouble(x float64) string { return formatFloat(x, 'f', -1) }

// FormatFixed is %f.
func FormatFixed(x float64, precision int) string { return formatFloat(x, 'f', precision) }

// FormatScientific is %e.
func FormatScientific(x float64, precision int) string { return formatFloat(x, 'e', precision) }

func formatFloat(x float64, style byte, precision int) string {
	if math.IsInf(x, 0) {
		return If(x > 0, "Infinity", "-Infinity")
	}
	return strconv.FormatFloat(x, style, precision, 64)
}

// FormatRadix is %b, %o, %x and %X of an int.
func FormatRadix(x int64, base int, upper bool) string {
	return upperIf(upper, strconv.FormatInt(x, base))
}

// FormatHex is %x and %X of a string or bytes.
func FormatHex(s string, upper bool) string { return upperIf(upper, hex.EncodeToString([]byte(s))) }

func upperIf(upper bool, s string) string {
	if upper {
		return strings.ToUpper(s)
	}
	return s
}

// FormatList is %s of a list.
func FormatList[A any](xs []A, show func(A) string) string {
	return "[" + Join(Map(xs, show), ", ") + "]"
}

// FormatMap is %s of a map. As in cel-go, entries are ordered by the text of their keys.
func FormatMap[K comparable, V any](m map[K]V, showKey func(K) string, showValue func(V) string) string {
	type shown = Entry[string, string]
	entries := Map(Keys(m), func(key K) shown { return shown{showKey(key), showValue(m[key])} })
	slices.SortStableFunc(entries, func(a, b shown) int { return strings.Compare(a.Key, b.Key) })
	return "{" + Join(Map(entries, func(e shown) string { return e.Key + ": " + e.Value }), ", ") + "}"
}
