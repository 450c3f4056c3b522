//go:build !linux

package confine

import "golang.org/x/sys/unix"

func restrict(memoryBytes uint64) error {
	// macOS refuses a data limit below the address space already reserved.
	_ = lower(unix.RLIMIT_DATA, memoryBytes)
	return ErrUnsupported
}
