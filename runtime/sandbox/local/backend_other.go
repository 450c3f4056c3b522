//go:build !linux

package local

import (
	"fmt"
	"runtime"

	"github.com/tev/tev/runtime/sandbox"
)

// New fails: only Linux has the namespaces.
func New(Options) (sandbox.Backend, error) {
	return nil, fmt.Errorf("the local sandbox needs Linux, and this is %s: use Docker, or a Linux virtual machine", runtime.GOOS)
}

// HasCgroup reports false: only Linux has cgroups.
func HasCgroup() (bool, error) { return false, nil }
