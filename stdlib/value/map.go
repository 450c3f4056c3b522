package value

import (
	"fmt"
	"slices"
)

// Entry is a key with its value.
type Entry[K, V any] struct {
	Key   K
	Value V
}

// MapOf builds a map. A repeated key fails.
func MapOf[K comparable, V any](entries ...Entry[K, V]) map[K]V {
	m := make(map[K]V, len(entries))
	for _, e := range entries {
		insert(m, e.Key, e.Value)
	}
	return m
}

// MapOfPresent is MapOf over the entries that have a value.
func MapOfPresent[K comparable, V any](entries ...Entry[K, Optional[V]]) map[K]V {
	m := make(map[K]V, len(entries))
	for _, e := range entries {
		if e.Value.Present {
			insert(m, e.Key, e.Value.Value)
		}
	}
	return m
}

// ToMap builds a map with an entry for each element. A repeated key fails.
func ToMap[A any, K comparable, V any](xs []A, key func(A) K, value func(A) V) map[K]V {
	m := make(map[K]V, len(xs))
	for _, x := range xs {
		insert(m, key(x), value(x))
	}
	return m
}

func insert[K comparable, V any](m map[K]V, key K, value V) {
	before := len(m)
	if m[key] = value; len(m) == before {
		Fail("a map cannot have the repeated key %s", show(key))
	}
}

type keyFault struct{ key any }

func (keyFault) isFault() {}

func (f keyFault) Error() string { return "no such key: " + show(f.key) }

// Lookup returns the key's value, and fails if there is none.
func Lookup[K comparable, V any](m map[K]V, key K) V {
	v, ok := m[key]
	if !ok {
		panic(keyFault{key})
	}
	return v
}

// LookupOptional returns the key's value if there is one.
func LookupOptional[K comparable, V any](m map[K]V, key K) Optional[V] {
	v, ok := m[key]
	return Optional[V]{Value: v, Present: ok}
}

// InMap reports whether m has the key.
func InMap[K comparable, V any](key K, m map[K]V) bool {
	_, ok := m[key]
	return ok
}

// Keys returns the keys in order. Every walk over a map starts here.
func Keys[K comparable, V any](m map[K]V) []K {
	keys := make([]K, 0, len(m))
	for key := range m {
		keys = append(keys, key)
	}
	switch keys := any(keys).(type) {
	case []string:
		slices.Sort(keys)
	case []int64:
		slices.Sort(keys)
	case []Date:
		slices.Sort(keys)
	case []Bytes:
		slices.Sort(keys)
	case []Duration:
		slices.Sort(keys)
	case []bool:
		slices.SortFunc(keys, CompareBools)
	case []Timestamp:
		slices.SortFunc(keys, CompareTimestamps)
	default:
		panic(fmt.Sprintf("value: %T cannot be the keys of a map", keys))
	}
	return keys
}

// Values returns the values in the order of their keys.
func Values[K comparable, V any](m map[K]V) []V {
	return Map(Keys(m), func(key K) V { return m[key] })
}

// GroupBy gathers the elements that share a key. Groups come in key order, and
// each keeps its elements in their order.
func GroupBy[A any, K comparable](xs []A, key func(A) K) []Group[K, A] {
	positions := map[K]int{}
	var groups []Group[K, A]
	for _, x := range xs {
		k := key(x)
		i, ok := positions[k]
		if !ok {
			i = len(groups)
			positions[k] = i
			groups = append(groups, Group[K, A]{Key: k})
		}
		groups[i].Rows = append(groups[i].Rows, x)
	}
	return Map(Values(positions), func(i int) Group[K, A] { return groups[i] })
}
