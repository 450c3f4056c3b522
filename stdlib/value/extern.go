package value

// Extern calls a family's own Go. An error or a panic there is an error of the expression.
func Extern[T any](name string, call func() (T, error)) T {
	defer func() {
		if cause := recover(); cause != nil {
			Fail("%s: %.300v", name, cause)
		}
	}()
	result, err := call()
	if err != nil {
		panic(err)
	}
	return result
}
