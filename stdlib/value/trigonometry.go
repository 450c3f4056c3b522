package value

import "math"

// Go's math.Sin and Cos fuse multiplications on some processors. These, like [Exp], are the same on all.

// Sin returns the sine of x radians.
func Sin(x float64) float64 { return sineAfter(0, x) }

// Cos returns the cosine of x radians.
func Cos(x float64) float64 { return sineAfter(1, x) }

// angleLimit keeps the error of taking out quarter turns far below a double's last bit.
const angleLimit = 1e6

var quarterTurn = wide{0x1.921fb54442d18p0, math.Pi/2 - 0x1.921fb54442d18p0}

// sineAfter is the sine of x plus some quarter turns. It takes the quarter turns out of x and sums Taylor's series for the rest.
func sineAfter(quarters int, x float64) float64 {
	if math.IsNaN(x) || math.Abs(x) > angleLimit {
		Fail("the angle %v is not within 1,000,000 radians of 0", x)
	}
	whole := math.Round(x / quarterTurn.hi)
	rest := wide{hi: x}.plus(wide{hi: quarterTurn.hi}.times(wide{hi: -whole})).plus(wide{hi: quarterTurn.lo}.times(wide{hi: -whole}))
	quadrant := (int(whole) + quarters) & 3
	sine := quadrant%2 == 0
	square, sum := rest.times(rest), wide{hi: 1}
	for n := If(sine, 21.0, 20.0); n > 1; n -= 2 {
		sum = sum.times(square).over(wide{hi: -n * (n - 1)}).plus(wide{hi: 1})
	}
	if sine {
		sum = sum.times(rest)
	}
	return If(quadrant < 2, sum.hi, -sum.hi)
}
