package value

import (
	"math"
	"math/big"
	"testing"
)

func TestCheckedArithmeticAgreesWithBigInts(t *testing.T) {
	edges := []int64{math.MinInt64, math.MinInt64 + 1, -1 << 32, -3037000500, -2, -1, 0, 1, 2, 3037000499, 3037000500, 1 << 31, 1 << 62, math.MaxInt64}
	for _, op := range []struct {
		checked func(a, b int64) int64
		exact   func(result, a, b *big.Int) *big.Int
	}{{Add, (*big.Int).Add}, {Subtract, (*big.Int).Sub}, {Multiply, (*big.Int).Mul}} {
		for _, a := range edges {
			for _, b := range edges {
				var got int64
				err := Try(func() { got = op.checked(a, b) })
				if want := op.exact(new(big.Int), big.NewInt(a), big.NewInt(b)); want.IsInt64() != (err == nil) || err == nil && got != want.Int64() {
					t.Errorf("%d and %d give %d, %v; want %v", a, b, got, err, want)
				}
			}
		}
	}
}

func TestPowIsCorrectlyRoundedOnWholeExponents(t *testing.T) {
	for _, x := range []float64{2, 10, -3, 0.5, 1.05, 0.999, 7.25} {
		exact := big.NewRat(1, 1)
		for n := 1.0; n <= 40; n++ {
			exact.Mul(exact, new(big.Rat).SetFloat64(x))
			want, _ := exact.Float64()
			inverse, _ := new(big.Rat).Inv(exact).Float64()
			if Pow(x, n) != want || Pow(x, -n) != inverse {
				t.Errorf("%v to the ±%v gives %v and %v, want %v and %v", x, n, Pow(x, n), Pow(x, -n), want, inverse)
			}
		}
	}
}

func TestExpAndLogStayCloseToGo(t *testing.T) {
	near := func(a, b float64) bool { return math.Abs(a-b) <= 5e-16*math.Abs(b) }
	for x := -700.0; x < 700; x += 0.37 {
		if y := math.Exp(x); !near(Exp(x), y) || !near(Log(y), math.Log(y)) {
			t.Fatalf("Exp(%v) = %v and Log(%v) = %v", x, Exp(x), y, Log(y))
		}
	}
}

func TestPowersAtTheEdges(t *testing.T) {
	expect(t, []float64{Exp(0), Exp(1), Exp(710), Exp(-746), Exp(Inf(-1)), Log(1), Log(2), Log(10), Log(0), Log(5e-324)},
		[]float64{1, math.E, Inf(1), 0, 0, 0, math.Ln2, math.Ln10, Inf(-1), -1074 * math.Ln2})
	expect(t, []float64{Pow(2, 0.5), Pow(2, -1074), Pow(2, 1e308), Pow(-1, 1e308), Pow(0, -1), Pow(NaN(), 0)},
		[]float64{math.Sqrt2, 5e-324, Inf(1), 1, Inf(1), 1})
	expect(t, All([]float64{Exp(NaN()), Log(-1), Pow(-8, 0.5)}, math.IsNaN), true)
}

func TestRoundTo(t *testing.T) {
	expect(t, []float64{RoundTo(2.675, 2), RoundTo(2.5, 0), RoundTo(-1.239, 2), RoundTo(1e300, 5), RoundTo(Inf(1), 1)}, []float64{2.67, 2, -1.24, 1e300, Inf(1)})
	expect(t, math.Signbit(RoundTo(-0.001, 2)), false)
}

func TestStatistics(t *testing.T) {
	xs := []int64{9, 1, 3, 3}
	expect(t, []float64{Mean(xs), Median(xs), Median(xs[:2]), Median(xs[:3]), StdDev(xs)}, []float64{4, 3, 5, 3, math.Sqrt(12)})
	expectFailure(t, "2 or more", func() { StdDev(xs[:1]) })
	expectFailure(t, "overflow", func() { SumInts([]int64{math.MaxInt64, 1}, Identity[int64]) })
}
