package value

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Ordering is one sort key. Given a list, it computes each element's key.
type Ordering[A any] func(xs []A) keyColumn

// keyColumn holds one key for each position of a list.
type keyColumn struct {
	compare func(i, j int) int
	at      func(i int) any
}

// By orders elements by a key, which is computed once for each. A NaN key fails.
func By[A, O any](key func(A) O, compare func(a, b O) int) Ordering[A] {
	return func(xs []A) keyColumn {
		keys := Map(xs, key)
		rejectNaN(keys)
		return keyColumn{
			compare: func(i, j int) int { return compare(keys[i], keys[j]) },
			at:      func(i int) any { return keys[i] },
		}
	}
}

// SortBy sorts by the first key, then the second and so on, and keeps tied
// elements in their order. If equal is not nil, a tie between unequal elements
// is an unlucky error.
func SortBy[A any](xs []A, equal func(a, b A) bool, keys ...Ordering[A]) []A {
	r := rank("sort_by", xs, equal, keys)
	order := make([]int, len(xs))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(r.compare(i, j), i-j) })
	for n := 1; equal != nil && n < len(order); n++ {
		r.rejectTie(order[n-1], order[n])
	}
	return Map(order, func(i int) A { return xs[i] })
}

// MinBy returns the first element with the least keys. An empty list fails. If
// equal is not nil, a tie for that place between unequal elements is an unlucky error.
func MinBy[A any](xs []A, equal func(a, b A) bool, keys ...Ordering[A]) A {
	return rank("min_by", xs, equal, keys).extreme(Less)
}

// MaxBy is MinBy for the greatest keys.
func MaxBy[A any](xs []A, equal func(a, b A) bool, keys ...Ordering[A]) A {
	return rank("max_by", xs, equal, keys).extreme(Greater)
}

// ranking is a list with its keys.
type ranking[A any] struct {
	function string
	xs       []A
	equal    func(a, b A) bool
	columns  []keyColumn
}

func rank[A any](function string, xs []A, equal func(a, b A) bool, keys []Ordering[A]) *ranking[A] {
	return &ranking[A]{function, xs, equal, Map(keys, func(key Ordering[A]) keyColumn { return key(xs) })}
}

func (r *ranking[A]) compare(i, j int) int {
	for _, column := range r.columns {
		if order := column.compare(i, j); order != 0 {
			return order
		}
	}
	return 0
}

func (r *ranking[A]) extreme(beats func(order int) bool) A {
	needElements(r.function, len(r.xs), 1)
	best := 0
	for i := range r.xs {
		if beats(r.compare(i, best)) {
			best = i
		}
	}
	for i := best + 1; r.equal != nil && i < len(r.xs); i++ {
		r.rejectTie(best, i)
	}
	return r.xs[best]
}

func (r *ranking[A]) rejectTie(i, j int) {
	if r.compare(i, j) != 0 || r.equal(r.xs[i], r.xs[j]) {
		return
	}
	keys := strings.Join(Map(r.columns, func(c keyColumn) string { return show(c.at(i)) }), ", ")
	panic(&Error{Unlucky: true, Message: fmt.Sprintf(
		"%s has a tie: the different elements %d and %d both have the key (%s); add a key that breaks it", r.function, i, j, keys)})
}

// Sort returns the values in ascending order. NaN fails.
func Sort[O any](xs []O, compare func(a, b O) int) []O {
	if _, doubles := any(xs).([]float64); doubles {
		// 0 and -0 are the only values that tie and yet differ, so only doubles need a stable sort.
		return SortBy(xs, nil, By(Identity[O], compare))
	}
	sorted := slices.Clone(xs)
	slices.SortFunc(sorted, compare)
	return sorted
}

// Min returns the first of the least values. An empty list fails, and so does comparing with NaN.
func Min[O any](xs []O, compare func(a, b O) int) O {
	needExtreme("finding the least value", xs)
	return slices.MinFunc(xs, compare)
}

// Max is Min for the greatest value.
func Max[O any](xs []O, compare func(a, b O) int) O {
	needExtreme("finding the greatest value", xs)
	return slices.MaxFunc(xs, compare)
}

func needExtreme[O any](function string, xs []O) {
	needElements(function, len(xs), 1)
	if len(xs) > 1 {
		rejectNaN(xs)
	}
}

func rejectNaN[O any](xs []O) {
	if doubles, ok := any(xs).([]float64); ok && slices.ContainsFunc(doubles, math.IsNaN) {
		Fail("NaN values cannot be ordered")
	}
}
