package value

// Some returns an optional that holds v.
func Some[T any](v T) Optional[T] { return Optional[T]{Value: v, Present: true} }

// None returns a missing value.
func None[T any]() Optional[T] { return Optional[T]{} }

// SomeIf returns an optional that holds v if present is true.
func SomeIf[T any](v T, present bool) Optional[T] {
	if present {
		return Some(v)
	}
	return Optional[T]{}
}

// Get returns the value, and fails if it is missing.
func (o Optional[T]) Get() T {
	if !o.Present {
		panic(&Error{Message: "value() of an optional that has none; test hasValue() first, or use orValue()"})
	}
	return o.Value
}

// Or returns the value, or fallback if it is missing.
func (o Optional[T]) Or(fallback T) T { return If(o.Present, o.Value, fallback) }

// OrElse is Or with a fallback that is computed only when needed.
func (o Optional[T]) OrElse(fallback func() T) T {
	if o.Present {
		return o.Value
	}
	return fallback()
}

// Otherwise returns o if it has a value, and else the other optional.
func (o Optional[T]) Otherwise(other func() Optional[T]) Optional[T] {
	if o.Present {
		return o
	}
	return other()
}

// MapOptional applies f to the value, if there is one.
func MapOptional[A, B any](o Optional[A], f func(A) B) Optional[B] {
	if o.Present {
		return Some(f(o.Value))
	}
	return Optional[B]{}
}

// FlatMapOptional is MapOptional for an f whose result may itself be missing.
func FlatMapOptional[A, B any](o Optional[A], f func(A) Optional[B]) Optional[B] {
	if o.Present {
		return f(o.Value)
	}
	return Optional[B]{}
}

// Present returns the values that are there, in order.
func Present[T any](optionals ...Optional[T]) []T {
	values := make([]T, 0, len(optionals))
	for _, o := range optionals {
		if o.Present {
			values = append(values, o.Value)
		}
	}
	return values
}

// NonZero returns v unless it is its Go type's zero.
func NonZero[T comparable](v T) Optional[T] {
	var zero T
	return SomeIf(v, v != zero)
}

// NonZeroTimestamp returns t unless it is the first instant of the year 1, which is cel-go's zero.
func NonZeroTimestamp(t Timestamp) Optional[Timestamp] {
	return SomeIf(t, t != Timestamp{Seconds: minSeconds})
}

// NonEmptyList returns xs unless it is empty.
func NonEmptyList[A any](xs []A) Optional[[]A] { return SomeIf(xs, len(xs) > 0) }

// NonEmptyMap returns m unless it is empty.
func NonEmptyMap[K comparable, V any](m map[K]V) Optional[map[K]V] { return SomeIf(m, len(m) > 0) }
