package value

import (
	"math"
	"strconv"
	"unicode/utf8"
)

// DoubleToInt drops x's fraction. As in CEL, both ends of int's range are refused.
func DoubleToInt(x float64) int64 {
	if math.IsNaN(x) || math.Abs(x) >= 1<<63 {
		Fail("integer overflow in int(%v)", x)
	}
	return int64(x)
}

// StringToInt reads a decimal int.
func StringToInt(s string) int64 {
	n, err := strconv.ParseInt(s, 10, 64)
	if err != nil {
		failToConvert(s, "an int", "42")
	}
	return n
}

// StringToDouble reads a double.
func StringToDouble(s string) float64 {
	x, err := strconv.ParseFloat(s, 64)
	if err != nil {
		failToConvert(s, "a double", "1.5")
	}
	return x
}

// StringToBool reads 1, t, true, True or TRUE, or their opposites.
func StringToBool(s string) bool {
	b, err := strconv.ParseBool(s)
	if err != nil {
		failToConvert(s, "a bool", "true")
	}
	return b
}

// StringToDate is ParseDate, failing where that refuses.
func StringToDate(s string) Date {
	d, ok := ParseDate(s)
	if !ok {
		failToConvert(s, "a date", "2025-01-31")
	}
	return d
}

// StringToTimestamp is ParseTimestamp, failing where that refuses.
func StringToTimestamp(s string) Timestamp {
	t, ok := ParseTimestamp(s)
	if !ok {
		failToConvert(s, "a timestamp", "2025-01-31T09:30:00Z")
	}
	return t
}

// StringToDuration is ParseDuration, failing where that refuses.
func StringToDuration(s string) Duration {
	d, ok := ParseDuration(s)
	if !ok {
		failToConvert(s, "a duration", "1h30m")
	}
	return d
}

func failToConvert(s, kind, sample string) {
	Fail("cannot convert %s to %s, which looks like %q", show(s), kind, sample)
}

// BoolToString writes true or false.
func BoolToString(b bool) string { return strconv.FormatBool(b) }

// IntToString writes n in decimal.
func IntToString(n int64) string { return strconv.FormatInt(n, 10) }

// DoubleToString writes the fewest digits that identify x, with an exponent if it is large or small.
func DoubleToString(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }

// BytesToString reads b as UTF-8, and fails if it is not.
func BytesToString(b Bytes) string {
	if !utf8.ValidString(string(b)) {
		Fail("cannot convert %s to a string: invalid UTF-8", show(b))
	}
	return string(b)
}
