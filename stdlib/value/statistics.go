package value

import "math"

// Identity returns x.
func Identity[T any](x T) T { return x }

// SumInts adds up a term for each element, and fails on overflow.
func SumInts[A any, N ~int64](xs []A, term func(A) N) N {
	var sum int64
	for _, x := range xs {
		sum = Add(sum, int64(term(x)))
	}
	return N(sum)
}

// SumDoubles adds up a term for each element, from first to last.
func SumDoubles[A any](xs []A, term func(A) float64) (sum float64) {
	for _, x := range xs {
		sum += float64(term(x)) // the conversion keeps an inlined product from fusing with the sum
	}
	return sum
}

// Mean returns the average. An empty list fails.
func Mean[N int64 | float64](xs []N) float64 {
	needElements("mean", len(xs), 1)
	return SumDoubles(xs, func(x N) float64 { return float64(x) }) / float64(len(xs))
}

// Median returns the middle value, or the mean of the middle two. An empty list and NaN fail.
func Median[N int64 | float64](xs []N) float64 {
	needElements("median", len(xs), 1)
	return Mean(Sort(xs, CompareOrdered[N])[(len(xs)-1)/2 : len(xs)/2+1])
}

// StdDev returns the sample standard deviation, which divides by n - 1.
func StdDev[N int64 | float64](xs []N) float64 {
	needElements("stddev", len(xs), 2)
	mean := Mean(xs)
	squares := SumDoubles(xs, func(x N) float64 { return (float64(x) - mean) * (float64(x) - mean) })
	return math.Sqrt(squares / float64(len(xs)-1))
}

func needElements(function string, have, need int) {
	if have < need {
		Fail("%s needs a list of %d or more elements, and this one has %d", function, need, have)
	}
}
