package value

// And is CEL's &&: a false side decides the result even if the other side fails.
func And(a, b func() bool) bool { return decide(a, b, false) }

// Or is CEL's ||: a true side decides the result even if the other side fails.
func Or(a, b func() bool) bool { return decide(a, b, true) }

func decide(a, b func() bool, decisive bool) bool {
	var result bool
	err := Try(func() { result = a() })
	switch {
	case err == nil && result == decisive:
		return decisive
	case err == nil:
		return b()
	case Try(func() { result = b() }) == nil && result == decisive:
		return decisive
	}
	panic(err)
}

// NoInline does nothing. A closure that defers it is not inlined, and Go has no directive for that.
func NoInline() {}

// If picks one of two values that are both already computed.
func If[T any](cond bool, a, b T) T {
	if cond {
		return a
	}
	return b
}

// All reports whether every element passes. One that does not outweighs the failure of others.
func All[A any](xs []A, test func(A) bool) bool { return !search(xs, test, false) }

// Exists reports whether an element passes. One that does outweighs the failure of others.
func Exists[A any](xs []A, test func(A) bool) bool { return search(xs, test, true) }

// search looks for an element whose test gives decisive, resuming after each
// failure. If there is none, the first failure stands.
func search[A any](xs []A, test func(A) bool, decisive bool) (found bool) {
	var first *Error
	for next := 0; next < len(xs) && !found; {
		err := Try(func() {
			for next < len(xs) && !found {
				next++
				found = test(xs[next-1]) == decisive
			}
		})
		if first == nil {
			first = err
		}
	}
	if !found && first != nil {
		panic(first)
	}
	return found
}

// ExistsOne reports whether exactly one element passes. It absorbs no failure.
func ExistsOne[A any](xs []A, test func(A) bool) bool { return Count(xs, test) == 1 }
