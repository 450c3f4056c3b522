// Package isolate is the shim's set-up: it furnishes the namespaces of a local
// sandbox or the folders of a container, gives up its privileges, and shields
// itself from the commands. Call it from the locked thread that will start them.
package isolate

import (
	"cmp"
	"fmt"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/tev/tev/runtime/shim/wire"
	"github.com/tev/tev/stdlib/confine/seccomp"
)

const hostname = "sandbox"

// Enter turns new, empty namespaces into the jail of the config, with some scripts in [wire.Own].
func Enter(config wire.Config, scripts map[string]string) error {
	unix.Umask(0o022)
	j := &jail{Jail: *config.Jail}
	return take([]step{
		{"closing inherited descriptors", func() error { return unix.CloseRange(3, ^uint(0), unix.CLOSE_RANGE_CLOEXEC) }},
		{"opening the folders to mount", j.openSources},
		{"leaving the host's user", j.becomeUser},
		{"making the root", j.makeRoot},
		{"forbidding nested user namespaces", forbidNesting},
		{"mounting the workspace", j.mountWorkspace},
		{"mounting the host's folders", j.mountSources},
		{"writing the scripts", func() error { return writeScripts(scripts) }},
		{"sealing the root", j.seal},
		{"naming the host", nameHost},
		{"starting the loopback interface", startLoopback},
		{"setting resource limits", func() error { return setLimits(config) }},
		{"emptying the bounding set", dropBoundingSet},
		{"dropping capabilities", dropCapabilities},
		{"filtering system calls", func() error { return filterCalls(j.Cgroup) }},
	})
}

type step struct {
	doing string
	do    func() error
}

func take(steps []step) error {
	for _, step := range steps {
		if err := step.do(); err != nil {
			return fmt.Errorf("%s: %w", step.doing, err)
		}
	}
	return nil
}

// Shield keeps commands, which run as the same user, from reading, tracing or
// signalling the shim.
func Shield() error {
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return fmt.Errorf("making the shim non-dumpable: %w", err)
	}
	name := []byte("tev-shim\x00")
	if _, _, errno := unix.RawSyscall(unix.SYS_PRCTL, unix.PR_SET_NAME, uintptr(unsafe.Pointer(&name[0])), 0); errno != 0 {
		return fmt.Errorf("naming the shim: %w", errno)
	}
	// The kernel drops a signal sent to PID 1 from inside if it has the default
	// action, whereas Go's handlers would exit. Ignoring would be inherited.
	var defaultAction [4]uint64
	const signals, maskBytes = 64, 8
	for signal := unix.Signal(1); signal <= signals; signal++ {
		if signal == unix.SIGKILL || signal == unix.SIGSTOP || signal == unix.SIGURG { // Go preempts with SIGURG
			continue
		}
		_, _, errno := unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal), uintptr(unsafe.Pointer(&defaultAction)), 0, maskBytes, 0, 0)
		if errno != 0 {
			return fmt.Errorf("resetting signal %d: %w", signal, errno)
		}
	}
	return nil
}

func (j *jail) becomeUser() error {
	if j.BecomeUser {
		if err := become(wire.JailID); err != nil {
			return err
		}
	}
	// A change of user clears this. If the parent died first, the stream has ended.
	return unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0)
}

func become(id int) error {
	if err := syscall.Setgroups(nil); err != nil {
		return err
	}
	if err := syscall.Setresgid(id, id, id); err != nil {
		return err
	}
	return syscall.Setresuid(id, id, id)
}

func writeScripts(scripts map[string]string) error {
	err := os.MkdirAll(wire.Own, 0o755)
	for name, text := range scripts {
		err = cmp.Or(err, os.WriteFile(wire.Own+"/"+name, []byte(text), 0o755))
	}
	return err
}

func forbidNesting() error {
	return os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0)
}

func nameHost() error {
	if err := unix.Sethostname([]byte(hostname)); err != nil {
		return err
	}
	return unix.Setdomainname([]byte("(none)"))
}

func startLoopback() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request)
}

// setLimits sets the shim's own limits. Bash then lowers two of its
// own, which must be possible.
func setLimits(config wire.Config) error {
	var data unix.Rlimit
	if err := unix.Getrlimit(unix.RLIMIT_DATA, &data); err != nil {
		return err
	}
	if data.Max < uint64(config.Memory) {
		return fmt.Errorf("`ulimit -Hd` is below the memory limit of %d bytes", config.Memory)
	}
	processes := uint64(config.Processes + wire.SpareThreads)
	if err := unix.Setrlimit(unix.RLIMIT_NPROC, &unix.Rlimit{Cur: processes, Max: processes}); err != nil {
		return fmt.Errorf("`ulimit -Hu` is below %d: %w", processes, err)
	}
	// At 1 byte the kernel also skips a crash handler that core_pattern names.
	if unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{Cur: 1, Max: 1}) == nil {
		return nil
	}
	return unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{})
}

func dropBoundingSet() error {
	for capability := uintptr(0); ; capability++ {
		if err := unix.Prctl(unix.PR_CAPBSET_DROP, capability, 0, 0, 0); err == unix.EINVAL {
			return nil // past the last one
		} else if err != nil {
			return err
		}
	}
}

func dropCapabilities() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var none [2]unix.CapUserData
	_, _, errno := syscall.AllThreadsSyscall(unix.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&none)), 0)
	if errno != 0 {
		return errno
	}
	return nil
}

// filterCalls closes what namespaces leave open: the shim's limits, the
// parent's keyring, sockets such as vsock, and the kernel's widest interfaces.
func filterCalls(inCgroup bool) error {
	rules := []seccomp.Rule{seccomp.AllowIf(unix.SYS_PRLIMIT64, 0, 0)}
	for _, family := range []uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6, unix.AF_NETLINK} {
		rules = append(rules, seccomp.AllowIf(unix.SYS_SOCKET, 0, family))
	}
	rules = append(rules, seccomp.Always(seccomp.Refuse,
		unix.SYS_PRLIMIT64, unix.SYS_SOCKET, unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_SYSLOG,
		unix.SYS_IO_URING_SETUP, unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD)...)
	if !inCgroup { // memory that belongs to no process would escape the shim's count
		rules = append(rules, seccomp.Always(seccomp.Refuse,
			unix.SYS_MEMFD_CREATE, unix.SYS_MEMFD_SECRET, unix.SYS_SHMGET, unix.SYS_MSGGET, unix.SYS_SEMGET)...)
	}
	return seccomp.Install(rules, seccomp.Allow)
}
