//go:build !linux

package local

import (
	"fmt"
	"runtime"

	"github.com/tev/tev/runtime/sandbox"
)

// New fails: only Linux has the namespaces.
func New(Options) (sandbox.Backend, error) {
	return nil, fmt.Errorf("the local sandbox needs Linux, and this is %s: run tev in a Linux virtual machine", runtime.GOOS)
}
