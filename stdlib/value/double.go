package value

import (
	"math"
	"strconv"
)

// Double returns x. Wrapped round a literal, it stops Go from doing exact
// arithmetic on constants where CEL rounds after every step.
func Double(x float64) float64 { return x }

// NaN returns the double that is not a number.
func NaN() float64 { return math.NaN() }

// Inf returns positive infinity if sign >= 0, and else negative infinity.
func Inf(sign int) float64 { return math.Inf(sign) }

// IsFinite reports whether x is neither NaN nor infinite.
func IsFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// SignDouble returns -1, 0 or 1, or NaN for NaN.
func SignDouble(x float64) float64 {
	switch {
	case math.IsNaN(x):
		return x
	case x == 0:
		return 0
	}
	return math.Copysign(1, x)
}

// Greatest returns the greater double, or a if they are equal. NaN fails.
func Greatest(a, b float64) float64 {
	rejectNaN([]float64{a, b})
	return If(a < b, b, a)
}

// Least returns the lesser double, or a if they are equal. NaN fails.
func Least(a, b float64) float64 {
	rejectNaN([]float64{a, b})
	return If(a > b, b, a)
}

// RoundTo rounds x's exact value to a number of decimal places, with halves
// going to the even digit, as Python's round does. It never returns -0.
func RoundTo(x float64, places int64) float64 {
	const mostPlaces = 100
	if places < 0 || places > mostPlaces {
		Fail("round_to needs 0 to %d digits, not %d", mostPlaces, places)
	}
	var buf [32]byte
	rounded, _ := strconv.ParseFloat(string(strconv.AppendFloat(buf[:0], x, 'f', int(places), 64)), 64)
	return If(rounded == 0, 0, rounded)
}
