// Package seccomp installs system call filters. It is tiny, and costs nothing
// at start-up, because the shim and every family's program link it.
package seccomp

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// An Action is what happens to a system call.
type Action uint32

// The last two fail the call with an error number.
const (
	Allow    Action = unix.SECCOMP_RET_ALLOW
	Refuse   Action = unix.SECCOMP_RET_ERRNO | Action(unix.EPERM)
	NoMemory Action = unix.SECCOMP_RET_ERRNO | Action(unix.ENOMEM)
)

// A Rule applies to a call always, or on the one condition that is not zero.
type Rule struct {
	Call        uint32
	Argument    uint32 // counted from 0
	Mask, Value uint32 // the argument's low half, masked, is Value
	Over        uint64 // the argument is greater
	Action      Action
}

// Always returns unconditional rules.
func Always(action Action, calls ...uint32) []Rule {
	rules := make([]Rule, len(calls))
	for i, call := range calls {
		rules[i] = Rule{Call: call, Action: action}
	}
	return rules
}

// AllowIf allows a call whose argument has the given value.
func AllowIf(call, argument, value uint32) Rule {
	return Rule{Call: call, Argument: argument, Mask: ^uint32(0), Value: value, Action: Allow}
}

// Install sets no_new_privs and the filter on all threads, for good. The first
// rule that applies decides. Calls through another ABI, such as i386 or x32,
// are refused. The error is errors.ErrUnsupported if the system has no filters.
func Install(rules []Rule, otherwise Action) error {
	var arch uint32
	switch runtime.GOARCH {
	case "amd64":
		arch = unix.AUDIT_ARCH_X86_64
	case "arm64":
		arch = unix.AUDIT_ARCH_AARCH64
	default:
		return fmt.Errorf("seccomp on %s: %w", runtime.GOARCH, errors.ErrUnsupported)
	}
	code := assemble(arch, rules, otherwise)

	// The filter's thread passes its no_new_privs on to the others.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return fmt.Errorf("setting no_new_privs: %w", err)
	}
	program := unix.SockFprog{Len: uint16(len(code)), Filter: &code[0]}
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP,
		unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&program)))
	switch {
	case errno == unix.EINVAL: // a kernel built without filters; ENOSYS matches by itself
		return fmt.Errorf("seccomp: %w", errors.ErrUnsupported)
	case errno != 0:
		return fmt.Errorf("seccomp: %w", errno)
	case thread != 0:
		return fmt.Errorf("seccomp: thread %d has a filter of its own", thread)
	}
	return nil
}

func assemble(arch uint32, rules []Rule, otherwise Action) []unix.SockFilter {
	const (
		callOffset, archOffset, argumentsOffset = 0, 4, 16 // in struct seccomp_data
		firstX32Call                            = 1 << 30

		load    = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		and     = unix.BPF_ALU | unix.BPF_AND
		equal   = unix.BPF_JMP | unix.BPF_JEQ
		atLeast = unix.BPF_JMP | unix.BPF_JGE
		over    = unix.BPF_JMP | unix.BPF_JGT
		decide  = unix.BPF_RET
	)
	code := []unix.SockFilter{
		{Code: load, K: archOffset},
		{Code: equal, K: arch, Jf: 2},
		{Code: load, K: callOffset},
		{Code: atLeast, K: firstX32Call, Jf: 1},
		{Code: decide, K: uint32(Refuse)},
	}
	for _, rule := range rules {
		low := argumentsOffset + 8*rule.Argument
		var body []unix.SockFilter // a condition that fails skips the decision
		switch {
		case rule.Mask != 0:
			body = []unix.SockFilter{
				{Code: load, K: low},
				{Code: and, K: rule.Mask},
				{Code: equal, K: rule.Value, Jf: 1},
			}
		case rule.Over != 0:
			body = []unix.SockFilter{
				{Code: load, K: low + 4},
				{Code: over, K: uint32(rule.Over >> 32), Jt: 3},
				{Code: equal, K: uint32(rule.Over >> 32), Jf: 3},
				{Code: load, K: low},
				{Code: over, K: uint32(rule.Over), Jf: 1},
			}
		}
		body = append(body, unix.SockFilter{Code: decide, K: uint32(rule.Action)})
		if len(body) > 1 {
			body = append(body, unix.SockFilter{Code: load, K: callOffset})
		}
		code = append(code, unix.SockFilter{Code: equal, K: rule.Call, Jf: uint8(len(body))})
		code = append(code, body...)
	}
	return append(code, unix.SockFilter{Code: decide, K: uint32(otherwise)})
}
