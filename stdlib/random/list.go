package random

import (
	"slices"

	"github.com/tev/tev/stdlib/value"
)

// Pick draws one element. An empty list fails.
func Pick[A any](s *Stream, xs []A) A {
	if len(xs) == 0 {
		value.Fail("rand.pick has nothing to draw: the list is empty")
	}
	return xs[s.IntN(len(xs))]
}

// Shuffle returns a copy in random order.
func Shuffle[A any](s *Stream, xs []A) []A { return Sample(s, xs, int64(len(xs))) }

// Sample draws the elements at n different positions, in random order. It gives
// the first n of what Shuffle would, in time that grows with n alone.
func Sample[A any](s *Stream, xs []A, n int64) []A {
	if n < 0 || n > int64(len(xs)) {
		value.Fail("rand.sample cannot draw %d elements from a list of size %d", n, len(xs))
	}
	const sparseBelow = 32 // the ratio at which a map of swaps gets cheaper than a copy
	if n*sparseBelow < int64(len(xs)) {
		return sparseSample(s, xs, int(n))
	}
	pool := slices.Clone(xs)
	for i := range int(n) {
		j := i + s.IntN(len(pool)-i)
		pool[i], pool[j] = pool[j], pool[i]
	}
	return pool[:n:n]
}

// sparseSample makes Sample's swaps on positions, and keeps only those that moved.
func sparseSample[A any](s *Stream, xs []A, n int) []A {
	moved := make(map[int]int, n)
	at := func(i int) int { return value.LookupOptional(moved, i).Or(i) }
	sample := make([]A, n)
	for i := range sample {
		j := i + s.IntN(len(xs)-i)
		sample[i], moved[j] = xs[at(j)], at(i)
	}
	return sample
}

// Weighted draws one element, with chances in proportion to the weights.
func Weighted[A any, N int64 | float64](s *Stream, xs []A, weights []N) A {
	if len(xs) != len(weights) {
		value.Fail("rand.weighted needs a weight for each element, and has %d for %d", len(weights), len(xs))
	}
	var total N
	for _, weight := range weights {
		if total += weight; weight < 0 || total < 0 || !value.IsFinite(float64(total)) {
			value.Fail("rand.weighted cannot use the weight %v: weights are 0 or more, with a sum that does not overflow", weight)
		}
	}
	if total == 0 {
		value.Fail("rand.weighted has nothing to draw: no weight is above 0")
	}
	var point N
	if _, whole := any(total).(int64); whole {
		point = N(s.below(uint64(total)))
	} else {
		point = N(s.Double(0, float64(total)))
	}
	// These sums repeat those above, so they reach total, which is beyond point.
	i := 0
	for sum := weights[0]; sum <= point; sum += weights[i] {
		i++
	}
	return xs[i]
}
