// Package confine takes from a process everything but computation. A family's
// program uses it because it parses what an agent wrote.
package confine

import (
	"errors"
	"fmt"

	"golang.org/x/sys/unix"
)

// ErrUnsupported reports that the system cannot filter system calls, as on
// macOS or under qemu-user. The resource limits are in force all the same.
var ErrUnsupported = errors.New("this system cannot filter system calls")

// Enter confines the whole process for good, and needs no privilege. It is for
// programs built without cgo, since it stops libc from starting threads.
//
// Afterwards it can compute and use the descriptors that it has. Opening a
// file or socket, starting a program, and tracing or signalling another
// process fail with EPERM. It dumps no core. The Go runtime crashes when it
// needs writable memory and has memoryBytes already, or needs more than that
// at once, so the peak is below twice memoryBytes.
func Enter(memoryBytes int64) error {
	if memoryBytes <= 0 {
		return fmt.Errorf("the memory limit must be positive, not %d", memoryBytes)
	}
	if err := lower(unix.RLIMIT_CORE, 0); err != nil {
		return fmt.Errorf("turning off core dumps: %w", err)
	}
	return restrict(uint64(memoryBytes))
}

// lower sets a hard limit, unless a stricter one is in force.
func lower(resource int, value uint64) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(resource, &limit); err != nil {
		return err
	}
	value = min(value, limit.Cur)
	return unix.Setrlimit(resource, &unix.Rlimit{Cur: value, Max: value})
}
