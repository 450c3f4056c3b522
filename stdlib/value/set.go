package value

import (
	"hash/maphash"
	"reflect"
	"slices"
)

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

// set compares a value with each member of a short list, and else only with those of the same hash.
type set[A any] struct {
	members []A
	equal   func(a, b A) bool
	// latest has the last member of each hash and earlier the one before each member, counting from 1.
	latest  map[uint64]int32
	earlier []int32
}

func setOf[A any](xs []A, equal func(a, b A) bool) *set[A] {
	const worthHashing = 16
	s := &set[A]{equal: equal}
	if len(xs) >= worthHashing {
		s.latest = map[uint64]int32{}
	}
	for _, x := range xs {
		if hash, found := s.find(x); !found {
			if s.members = append(s.members, x); s.latest != nil {
				s.earlier = append(s.earlier, s.latest[hash])
				s.latest[hash] = int32(len(s.members))
			}
		}
	}
	return s
}

func (s *set[A]) has(x A) bool {
	_, found := s.find(x)
	return found
}

func (s *set[A]) find(x A) (hash uint64, found bool) {
	if s.latest == nil {
		return 0, In(x, s.members, s.equal)
	}
	hash = hashOf(reflect.ValueOf(x))
	for i := s.latest[hash]; i > 0 && !found; i = s.earlier[i-1] {
		found = s.equal(s.members[i-1], x)
	}
	return hash, found
}

var hashSeed = maphash.MakeSeed()

// hashOf is the same for equal values. For NaN, which equals nothing, it is random.
func hashOf(v reflect.Value) (hash uint64) {
	mix := func(a, b uint64) uint64 { return maphash.Comparable(hashSeed, [2]uint64{a, b}) }
	switch v.Kind() {
	case reflect.Bool:
		return If[uint64](v.Bool(), 1, 0)
	case reflect.Int64:
		return uint64(v.Int())
	case reflect.Float64:
		return maphash.Comparable(hashSeed, v.Float())
	case reflect.String:
		return maphash.String(hashSeed, v.String())
	case reflect.Pointer:
		return hashOf(v.Elem())
	case reflect.Array:
		// A row with an absent cell equals none either, so many alike must not share a hash.
		return If(v.IsZero(), 0, maphash.Comparable(hashSeed, NaN()))
	case reflect.Slice:
		for i := range v.Len() {
			hash = mix(hash, hashOf(v.Index(i)))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			hash = mix(hash, hashOf(v.Field(i)))
		}
	case reflect.Map:
		for key, element := range v.Seq2() {
			hash += mix(hashOf(key), hashOf(element))
		}
	}
	return hash
}
