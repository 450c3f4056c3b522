package value

import "math"

// Go's math.Exp, Log and Pow give different last bits on different processors.
// These use only operations that IEEE 754 defines exactly. They work in about
// 70 bits, so a result that a double can hold, such as Pow(10, 3), is exact.

// Exp returns e to the power x.
func Exp(x float64) float64 { return wide{hi: x}.exp() }

// Log returns the natural logarithm of x: -Inf for 0, and NaN below that.
func Log(x float64) float64 {
	if x <= 0 || !IsFinite(x) {
		return math.Log(x) // a special case, the same everywhere
	}
	return wideLog(x).hi
}

// Pow returns x to the power y, with the special cases of IEEE 754.
func Pow(x, y float64) float64 {
	if x == 0 || x == 1 || y == 0 || !IsFinite(x) || !IsFinite(y) {
		return math.Pow(x, y) // a special case, the same everywhere
	}
	if x < 0 {
		if y != math.Trunc(y) {
			return math.NaN()
		}
		return math.Copysign(Pow(-x, y), If(math.Mod(y, 2) == 0, 1.0, -1.0))
	}
	if _, twos := math.Frexp(x); y == math.Trunc(y) && math.Abs(y) < 900/(math.Abs(float64(twos))+1) {
		return wholePower(x, int(y))
	}
	log := wideLog(x)
	if rough := float64(log.hi * y); math.Abs(rough) > expLimit {
		return Exp(rough)
	}
	return log.times(wide{hi: y}).exp()
}

// wholePower squares and multiplies, for results well within a double's range.
// Unlike the logarithm it is exact on one halfway between two doubles, such as 10²³.
func wholePower(x float64, n int) float64 {
	power, square := wide{hi: 1}, wide{hi: x}
	for rest := max(n, -n); rest > 0; rest, square = rest/2, square.times(square) {
		if rest%2 == 1 {
			power = power.times(square)
		}
	}
	if n < 0 {
		return wide{hi: 1}.over(power).hi
	}
	return power.hi
}

// expLimit is a power of e beyond which every result is 0 or infinite.
const expLimit = 750

// wide is the number hi + lo, where lo is too small to change hi.
type wide struct{ hi, lo float64 }

var ln2 = wide{0x1.62e42fefa39efp-1, math.Ln2 - 0x1.62e42fefa39efp-1}

func exactSum(a, b float64) wide {
	sum := a + b
	fromB := sum - a
	return wide{sum, (a - (sum - fromB)) + (b - fromB)}
}

func (a wide) plus(b wide) wide {
	sum := exactSum(a.hi, b.hi)
	return exactSum(sum.hi, sum.lo+a.lo+b.lo)
}

func (a wide) times(b wide) wide {
	product := float64(a.hi * b.hi)
	return exactSum(product, math.FMA(a.hi, b.hi, -product)+float64(a.hi*b.lo)+float64(a.lo*b.hi))
}

func (a wide) over(b wide) wide {
	quotient := a.hi / b.hi
	rest := a.plus(b.times(wide{hi: -quotient}))
	return exactSum(quotient, rest.hi/b.hi)
}

// exp takes out a power of two and sums Taylor's series for the rest.
func (a wide) exp() float64 {
	switch {
	case math.IsNaN(a.hi):
		return a.hi
	case math.Abs(a.hi) > expLimit:
		return If(a.hi > 0, math.Inf(1), 0)
	}
	twos := math.Round(a.hi / ln2.hi)
	rest := a.plus(ln2.times(wide{hi: -twos}))
	sum := wide{hi: 1}
	for n := 18.0; n > 5; n-- {
		sum.hi = 1 + float64(sum.hi*rest.hi)/n
	}
	for n := 5.0; n > 0; n-- {
		sum = sum.times(rest).over(wide{hi: n}).plus(wide{hi: 1})
	}
	return math.Ldexp(sum.hi, int(twos))
}

// wideLog takes out a power of two and uses log m = 2(s + s³/3 + s⁵/5 + …) for
// the rest, where s = (m-1)/(m+1).
func wideLog(x float64) wide {
	m, twos := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, twos = float64(m*2), twos-1
	}
	s := wide{hi: m - 1}.over(exactSum(m, 1))
	square := s.times(s)
	var sum wide
	for n := 29.0; n > 5; n -= 2 {
		sum.hi = float64(sum.hi*square.hi) + 2/n
	}
	for n := 5.0; n > 0; n -= 2 {
		sum = sum.times(square).plus(wide{hi: 2}.over(wide{hi: n}))
	}
	return sum.times(s).plus(ln2.times(wide{hi: float64(twos)}))
}
