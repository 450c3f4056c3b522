package value

import "fmt"

// Error is an error in CEL's sense: the result of an expression that has no value.
type Error struct {
	Message string
	// Unlucky marks a failure that another seed may not meet, such as a tie.
	Unlucky bool
}

func (e *Error) Error() string { return e.Message }

// Fail ends the current expression with an error.
func Fail(format string, args ...any) {
	panic(&Error{Message: fmt.Sprintf(format, args...)})
}

// fault is an Error whose message is not yet written. The hottest functions
// panic with one, because a call to Fail would keep them from being inlined.
type fault interface {
	error
	isFault()
}

// Try runs f and returns the error that ended it, if any. Other panics pass through.
func Try(f func()) (err *Error) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case *Error:
			err = r
		case fault:
			err = &Error{Message: r.Error()}
		default:
			panic(r)
		}
	}()
	f()
	return nil
}

// The limits on what one call may build out of much smaller arguments.
const (
	MaxListLength  = 10_000_000
	MaxStringBytes = 100_000_000
)

// CheckSize fails unless count pieces of the given size fit within limit.
func CheckSize(function string, count int64, size, limit int) {
	if count < 0 {
		Fail("%s needs a count of 0 or more, not %d", function, count)
	}
	if size > 0 && count > int64(limit/size) {
		Fail("%s would give a result of size %.0f, and the limit is %d", function, float64(count)*float64(size), limit)
	}
}

// show writes a value for an error message, cutting long text short.
func show(v any) string {
	const longest = 80
	switch v := v.(type) {
	case Bytes:
		return "b" + show(string(v))
	case string:
		if runeOffset(v, longest+1) >= 0 {
			return fmt.Sprintf("%.*q…", longest, v)
		}
		return fmt.Sprintf("%q", v)
	}
	return fmt.Sprint(v)
}
