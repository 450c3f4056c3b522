// Package value holds the language's values and the functions on them.
//
// Values are never changed once built. A bool, int, double and string is a Go
// bool, int64, float64 and string; a list is a slice, a map is a Go map that is
// only iterated in key order, and a row is a pointer to a generated struct.
// A function that fails calls [Fail], which unwinds to the nearest [Try].
package value

// Bytes is a string of bytes. It is a string underneath so that == compares it.
type Bytes string

// Date counts days from 1970-01-01, within the years 1 to 9999.
type Date int64

// Timestamp is an instant within the years 1 to 9999.
type Timestamp struct {
	Seconds int64 // from 1970-01-01T00:00:00Z
	Nanos   int64 // 0 to 999,999,999
}

// Duration counts nanoseconds.
type Duration int64

// Optional is a value that may be missing. Value is zero when it is.
type Optional[T any] struct {
	Value   T
	Present bool
}

// Group is one element of group_by's result.
type Group[K, T any] struct {
	Key  K
	Rows []T
}
