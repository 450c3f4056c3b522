package confine

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"golang.org/x/sys/unix"
)

func restrict(memoryBytes uint64) error {
	// RLIMIT_AS would count the address space that Go and SQLite only reserve.
	if err := lower(unix.RLIMIT_DATA, memoryBytes); err != nil {
		return fmt.Errorf("limiting memory: %w", err)
	}
	// A crash handler named in core_pattern ignores RLIMIT_CORE.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("turning off core dumps: %w", err)
	}
	if runtime.GOARCH != "amd64" && runtime.GOARCH != "arm64" {
		return ErrUnsupported
	}
	// The first timer makes the runtime's poller, which the filter would refuse.
	time.AfterFunc(time.Hour, func() {}).Stop()

	// no_new_privs is a thread's, and must be on the one that loads the filter.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	err := seccomp.LoadFilter(seccomp.Filter{NoNewPrivs: true, Flag: seccomp.FilterFlagTSync, Policy: policy()})
	if errors.Is(err, unix.ENOSYS) || err != nil && !seccomp.Supported() {
		return ErrUnsupported
	}
	return err
}

func policy() seccomp.Policy {
	self := uint64(os.Getpid())
	when := func(name string, argument uint32, operation seccomp.Operation, value uint64) seccomp.NameWithConditions {
		return seccomp.NameWithConditions{
			Name:       name,
			Conditions: []seccomp.Condition{{Argument: argument, Operation: operation, Value: value}},
		}
	}
	return seccomp.Policy{
		DefaultAction: seccomp.ActionErrno,
		Syscalls: []seccomp.SyscallGroup{{
			Action: seccomp.ActionAllow,
			Names: []string{
				"read", "write", "readv", "writev", "pread64", "pwrite64", "lseek", "fstat", "close",
				"mmap", "munmap", "mremap", "mprotect", "madvise", "brk",
				"futex", "sched_yield", "sched_getaffinity", "epoll_ctl", "epoll_pwait",
				"nanosleep", "clock_nanosleep", "clock_gettime", "gettimeofday", "restart_syscall",
				"rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack",
				"getpid", "gettid", "getrandom", "getrusage", "exit", "exit_group",
			},
			NamesWithCondtions: []seccomp.NameWithConditions{
				when("clone", 0, seccomp.BitsSet, unix.CLONE_THREAD),
				when("tgkill", 0, seccomp.Equal, self), // preemption
				when("kill", 0, seccomp.Equal, self),
				when("fcntl", 1, seccomp.Equal, unix.F_GETFL),
			},
		}},
	}
}
