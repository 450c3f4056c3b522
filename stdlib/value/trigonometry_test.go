package value

import (
	"math"
	"testing"
)

func TestSinAndCosAgreeWithGo(t *testing.T) {
	for i := -5000; i <= 5000; i++ {
		for _, x := range []float64{float64(i) / 317, float64(i) * 199.9} {
			if math.Abs(Sin(x)-math.Sin(x)) > 3e-16 || math.Abs(Cos(x)-math.Cos(x)) > 3e-16 {
				t.Fatalf("at %v: got %v and %v, want %v and %v", x, Sin(x), Cos(x), math.Sin(x), math.Cos(x))
			}
		}
	}
}

func TestSinAndCosKeepTheirPrecisionNearZeros(t *testing.T) {
	for _, c := range [][2]float64{
		{Sin(0), 0}, {Cos(0), 1}, {Sin(1e-200), 1e-200}, {Cos(math.Pi), -1},
		{Sin(math.Pi), 1.2246467991473532e-16}, {Cos(math.Pi / 2), 6.123233995736766e-17},
	} {
		if c[0] != c[1] {
			t.Errorf("got %v, want %v", c[0], c[1])
		}
	}
}

func TestSinRefusesAnglesPastItsLimit(t *testing.T) {
	for _, x := range []float64{math.NaN(), math.Inf(1), -1.1e6} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("Sin(%v) did not fail", x)
				}
			}()
			Sin(x)
		}()
	}
}
