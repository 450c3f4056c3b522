package confine

import (
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tev/tev/stdlib/confine/seccomp"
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
	// The first timer makes the runtime's poller, which the filter would refuse.
	time.AfterFunc(time.Hour, func() {}).Stop()

	err := seccomp.Install(rules(memoryBytes), seccomp.Refuse)
	if errors.Is(err, errors.ErrUnsupported) {
		return ErrUnsupported
	}
	return err
}

func rules(memoryBytes uint64) []seccomp.Rule {
	self := uint32(os.Getpid())
	return append(
		seccomp.Always(seccomp.Allow,
			unix.SYS_READ, unix.SYS_WRITE, unix.SYS_READV, unix.SYS_WRITEV, unix.SYS_PREAD64, unix.SYS_PWRITE64,
			unix.SYS_LSEEK, unix.SYS_FSTAT, unix.SYS_CLOSE,
			unix.SYS_MUNMAP, unix.SYS_MPROTECT, unix.SYS_MADVISE,
			unix.SYS_FUTEX, unix.SYS_SCHED_YIELD, unix.SYS_SCHED_GETAFFINITY, unix.SYS_EPOLL_CTL, unix.SYS_EPOLL_PWAIT,
			unix.SYS_NANOSLEEP, unix.SYS_CLOCK_GETTIME, unix.SYS_GETTIMEOFDAY, unix.SYS_RESTART_SYSCALL,
			unix.SYS_RT_SIGACTION, unix.SYS_RT_SIGPROCMASK, unix.SYS_RT_SIGRETURN, unix.SYS_SIGALTSTACK,
			unix.SYS_GETPID, unix.SYS_GETTID, unix.SYS_GETRANDOM, unix.SYS_GETRUSAGE, unix.SYS_EXIT, unix.SYS_EXIT_GROUP),
		// RLIMIT_DATA counts neither shared mappings nor stacks.
		seccomp.Rule{Call: unix.SYS_MMAP, Argument: 3, Mask: unix.MAP_SHARED, Value: unix.MAP_SHARED, Action: seccomp.Refuse},
		seccomp.Rule{Call: unix.SYS_MMAP, Argument: 3, Mask: unix.MAP_GROWSDOWN, Value: unix.MAP_GROWSDOWN, Action: seccomp.Refuse},
		// It also lets one mapping of any size replace a reservation, which is
		// how Go's heap grows, so long as the process was under the limit before.
		seccomp.AllowIf(unix.SYS_MMAP, 2, unix.PROT_NONE),
		seccomp.Rule{Call: unix.SYS_MMAP, Argument: 1, Over: memoryBytes, Action: seccomp.NoMemory},
		seccomp.Rule{Call: unix.SYS_MMAP, Action: seccomp.Allow},
		seccomp.Rule{Call: unix.SYS_CLONE, Mask: unix.CLONE_THREAD, Value: unix.CLONE_THREAD, Action: seccomp.Allow},
		seccomp.AllowIf(unix.SYS_TGKILL, 0, self), // the runtime preempts with signals
		seccomp.AllowIf(unix.SYS_KILL, 0, self),
		seccomp.AllowIf(unix.SYS_FCNTL, 1, unix.F_GETFL),
	)
}
