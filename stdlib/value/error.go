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

// Try runs f and returns the error that ended it, if any. Other panics pass through.
func Try(f func()) (err *Error) {
	defer func() {
		if r := recover(); r != nil {
			var ours bool
			if err, ours = r.(*Error); !ours {
				panic(r)
			}
		}
	}()
	f()
	return nil
}
