package value

import (
	"fmt"
	"math"
	"math/bits"
)

type arithmeticFault struct {
	a        int64
	operator byte
	b        int64
}

func (arithmeticFault) isFault() {}

func (f arithmeticFault) Error() string {
	cause := "integer overflow"
	if f.b == 0 {
		cause = If(f.operator == '/', "division by zero", "modulus by zero")
	}
	return fmt.Sprintf("%s in %d %c %d", cause, f.a, f.operator, f.b)
}

// Add returns a + b, and fails on overflow.
func Add(a, b int64) int64 {
	sum := a + b
	if (sum^a)&(sum^b) < 0 {
		panic(arithmeticFault{a, '+', b})
	}
	return sum
}

// Subtract returns a - b, and fails on overflow.
func Subtract(a, b int64) int64 {
	difference := a - b
	if (a^b)&(a^difference) < 0 {
		panic(arithmeticFault{a, '-', b})
	}
	return difference
}

// Multiply returns a * b, and fails on overflow.
func Multiply(a, b int64) int64 {
	high, low := bits.Mul64(uint64(a), uint64(b))
	// The signed product fits if its high word only repeats the low word's sign.
	if int64(high)-a>>63&b-b>>63&a != int64(low)>>63 {
		panic(arithmeticFault{a, '*', b})
	}
	return int64(low)
}

// Divide returns a / b rounded towards zero. It fails on overflow and when b is 0.
func Divide(a, b int64) int64 {
	if b == 0 || b == -1 && a == math.MinInt64 {
		panic(arithmeticFault{a, '/', b})
	}
	return a / b
}

// Modulo returns the remainder of Divide, which has a's sign, and fails when Divide does.
func Modulo(a, b int64) int64 {
	if b == 0 || b == -1 && a == math.MinInt64 {
		panic(arithmeticFault{a, '%', b})
	}
	return a % b
}

// Negate returns -a, and fails on overflow.
func Negate(a int64) int64 { return Subtract(0, a) }

// Abs returns a without its sign, and fails on overflow.
func Abs(a int64) int64 {
	if a < 0 {
		return Negate(a)
	}
	return a
}

// Sign returns -1, 0 or 1.
func Sign(a int64) int64 { return max(-1, min(a, 1)) }

// ShiftLeft shifts a's bits left. Those that leave the word are lost.
func ShiftLeft(a, places int64) int64 { return a << shiftCount(places) }

// ShiftRight shifts a's bits right, filling with zeros whatever its sign.
func ShiftRight(a, places int64) int64 { return int64(uint64(a) >> shiftCount(places)) }

func shiftCount(places int64) int64 {
	if places < 0 {
		Fail("a bit shift cannot have the negative offset %d", places)
	}
	return places
}
