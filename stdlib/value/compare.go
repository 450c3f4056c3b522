package value

import "cmp"

// Equal is == as a function.
func Equal[T comparable](a, b T) bool { return a == b }

// EqualOptionals reports whether both are missing or both hold equal values.
func EqualOptionals[T any](a, b Optional[T], equal func(a, b T) bool) bool {
	return a.Present == b.Present && (!a.Present || equal(a.Value, b.Value))
}

// CompareOrdered orders ints, doubles, strings, bytes, dates and durations.
func CompareOrdered[T cmp.Ordered](a, b T) int { return cmp.Compare(a, b) }

// CompareBools puts false before true.
func CompareBools(a, b bool) int { return If(a, 1, 0) - If(b, 1, 0) }

// CompareTimestamps puts the earlier instant first.
func CompareTimestamps(a, b Timestamp) int {
	difference := a.Seconds - b.Seconds
	if difference == 0 {
		difference = a.Nanos - b.Nanos
	}
	return int(Sign(difference))
}

// Less reads the result of a Compare function as <.
func Less(order int) bool { return order < 0 }

// LessOrEqual reads the result of a Compare function as <=.
func LessOrEqual(order int) bool { return order <= 0 }

// Greater reads the result of a Compare function as >.
func Greater(order int) bool { return order > 0 }

// GreaterOrEqual reads the result of a Compare function as >=.
func GreaterOrEqual(order int) bool { return order >= 0 }
