package value

import "slices"

// IndexOf returns the position of the first element equal to x, or -1.
func IndexOf[A any](xs []A, x A, equal func(a, b A) bool) int64 {
	for i := range xs {
		if equal(xs[i], x) {
			return int64(i)
		}
	}
	return -1
}

// In reports whether xs has an element equal to x.
func In[A any](x A, xs []A, equal func(a, b A) bool) bool { return IndexOf(xs, x, equal) >= 0 }

// Distinct keeps the first of each set of equal elements.
func Distinct[A any](xs []A, equal func(a, b A) bool) []A { return setOf(xs, equal).members }

// ContainsAll reports whether every element of ys is in xs.
func ContainsAll[A any](xs, ys []A, equal func(a, b A) bool) bool {
	s := setOf(xs, equal)
	return !slices.ContainsFunc(ys, func(y A) bool { return !s.has(y) })
}

// Equivalent reports whether each list contains all of the other.
func Equivalent[A any](xs, ys []A, equal func(a, b A) bool) bool {
	return ContainsAll(xs, ys, equal) && ContainsAll(ys, xs, equal)
}

// Intersects reports whether the lists share an element.
func Intersects[A any](xs, ys []A, equal func(a, b A) bool) bool {
	return slices.ContainsFunc(ys, setOf(xs, equal).has)
}

// set finds scalars by hash, and other values by comparing with each member.
type set[A any] struct {
	members []A
	hashed  map[any]bool
	equal   func(a, b A) bool
}

func setOf[A any](xs []A, equal func(a, b A) bool) *set[A] {
	const worthHashing = 16
	s := &set[A]{equal: equal}
	if len(xs) >= worthHashing {
		switch any(xs[0]).(type) {
		case int64, float64, string, Bytes, Date, Timestamp, Duration:
			s.hashed = map[any]bool{}
		}
	}
	for _, x := range xs {
		if !s.has(x) {
			s.members = append(s.members, x)
			if s.hashed != nil {
				s.hashed[x] = true
			}
		}
	}
	return s
}

func (s *set[A]) has(x A) bool {
	if s.hashed != nil {
		return s.hashed[x]
	}
	return In(x, s.members, s.equal)
}
