package value

// The comprehensions of two variables run over entries, so that lists and maps share them.

// Entries returns a map's entries in key order.
func Entries[K comparable, V any](m map[K]V) []Entry[K, V] {
	return Map(Keys(m), func(key K) Entry[K, V] { return Entry[K, V]{key, m[key]} })
}

// Numbered returns a list's elements, keyed by position.
func Numbered[A any](xs []A) []Entry[int64, A] {
	entries := make([]Entry[int64, A], len(xs))
	for i, x := range xs {
		entries[i] = Entry[int64, A]{int64(i), x}
	}
	return entries
}

// OnEntry turns a function of a key and a value into a function of an entry.
func OnEntry[K, V, B any](f func(K, V) B) func(Entry[K, V]) B {
	return func(e Entry[K, V]) B { return f(e.Key, e.Value) }
}

// TransformMap gives each entry a new value.
func TransformMap[K comparable, V, B any](entries []Entry[K, V], f func(K, V) B) map[K]B {
	return ToMap(entries, func(e Entry[K, V]) K { return e.Key }, OnEntry(f))
}

// Merge unites maps. A key that is in two of them fails.
func Merge[K comparable, V any](maps []map[K]V) map[K]V {
	return MapOf(FlatMap(maps, Entries[K, V])...)
}
