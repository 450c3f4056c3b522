//go:build !linux

package server

import (
	"fmt"
	"os"
)

// Main fails: the shim is a Linux program.
func Main([]string) int {
	fmt.Fprintln(os.Stderr, "tev-shim runs only inside a Linux sandbox; tev builds that one itself")
	return 2
}
