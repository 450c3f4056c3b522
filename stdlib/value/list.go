package value

import (
	"fmt"
	"slices"
)

type indexFault struct {
	index int64
	size  int
}

func (indexFault) isFault() {}

func (f indexFault) Error() string {
	return fmt.Sprintf("index %d is out of range for a list of size %d", f.index, f.size)
}

// Index returns element i, counting from 0, and fails if there is none.
func Index[A any](xs []A, i int64) A {
	if uint64(i) >= uint64(len(xs)) {
		panic(indexFault{i, len(xs)})
	}
	return xs[i]
}

// IndexOptional returns element i if there is one.
func IndexOptional[A any](xs []A, i int64) Optional[A] {
	if uint64(i) >= uint64(len(xs)) {
		return Optional[A]{}
	}
	return Some(xs[i])
}

// Last returns the last element if there is one.
func Last[A any](xs []A) Optional[A] { return IndexOptional(xs, int64(len(xs)-1)) }

// Map applies f to each element.
func Map[A, B any](xs []A, f func(A) B) []B {
	results := make([]B, len(xs))
	for i, x := range xs {
		results[i] = f(x)
	}
	return results
}

// Filter returns the elements that pass.
func Filter[A any](xs []A, test func(A) bool) (passed []A) {
	for _, x := range xs {
		if test(x) {
			passed = append(passed, x)
		}
	}
	return passed
}

// FilterMap applies f to each element that passes.
func FilterMap[A, B any](xs []A, test func(A) bool, f func(A) B) (results []B) {
	for _, x := range xs {
		if test(x) {
			results = append(results, f(x))
		}
	}
	return results
}

// FlatMap joins the lists that f gives for the elements.
func FlatMap[A, B any](xs []A, f func(A) []B) (results []B) {
	for _, x := range xs {
		more := f(x)
		CheckSize("flat_map", int64(len(results)+len(more)), 1, MaxListLength)
		results = append(results, more...)
	}
	return results
}

// Fold passes a state through the elements, from first to last.
func Fold[A, B any](xs []A, state B, step func(B, A) B) B {
	for _, x := range xs {
		state = step(state, x)
	}
	return state
}

// Count returns how many elements pass.
func Count[A any](xs []A, test func(A) bool) (n int64) {
	for _, x := range xs {
		if test(x) {
			n++
		}
	}
	return n
}

// Concat joins lists end to end.
func Concat[A any](lists ...[]A) []A {
	size := SumInts(lists, func(xs []A) int64 { return int64(len(xs)) })
	CheckSize("joining lists", size, 1, MaxListLength)
	return slices.Concat(lists...)
}

// Slice returns the elements from start up to but not including end.
func Slice[A any](xs []A, start, end int64) []A {
	if start < 0 || start > end || end > int64(len(xs)) {
		Fail("cannot slice(%d, %d) a list of size %d: it needs 0 <= start <= end <= size", start, end, len(xs))
	}
	return xs[start:end:end]
}

// Take returns the first n elements, or all if there are fewer.
func Take[A any](xs []A, n int64) []A { return slices.Clip(xs[:atMost("take", n, len(xs))]) }

// Drop returns what Take leaves.
func Drop[A any](xs []A, n int64) []A { return xs[atMost("drop", n, len(xs)):] }

func atMost(function string, n int64, size int) int64 {
	CheckSize(function, n, 0, 0)
	return min(n, int64(size))
}

// Reverse returns the elements from last to first.
func Reverse[A any](xs []A) []A {
	reversed := slices.Clone(xs)
	slices.Reverse(reversed)
	return reversed
}

// RepeatList joins n copies of xs.
func RepeatList[A any](xs []A, n int64) []A {
	CheckSize("repeat", n, len(xs), MaxListLength)
	if len(xs) == 0 {
		return xs
	}
	return slices.Repeat(xs, int(n))
}

// Range counts from start towards end, which it leaves out. The step may be negative.
func Range(start, end, step int64) []int64 {
	// Unsigned, the distance and the stride cannot overflow.
	distance, stride := uint64(end-start), uint64(step)
	switch {
	case step == 0:
		Fail("range(%d, %d, 0) would never end: the step cannot be 0", start, end)
	case start == end || (start < end) != (step > 0):
		return nil
	case step < 0:
		distance, stride = -distance, -stride
	}
	count := (distance-1)/stride + 1
	if count > MaxListLength {
		Fail("range would give %d elements, and the limit is %d", count, MaxListLength)
	}
	numbers := make([]int64, count)
	for i := range numbers {
		numbers[i] = start + int64(i)*step
	}
	return numbers
}

// StrictRange is cel-go's lists.range, which refuses a negative n and has a lower limit.
func StrictRange(n int64) []int64 {
	CheckSize("lists.range", n, 1, 1_000_000)
	return Range(0, n, 1)
}
