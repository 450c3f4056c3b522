package grader

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

// A worker has its own process group, so that Ctrl-C is not taken for a crash that a file caused.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// pipeBytes stays well under the 1 MiB allowed, because all of a user's pipes share 64 MiB.
const pipeBytes = 256 << 10

// enlarge lets a large blob cross in fewer wake-ups. It leaves this end of the pipe blocking.
func enlarge(pipe *os.File) {
	_, _ = unix.FcntlInt(pipe.Fd(), unix.F_SETPIPE_SZ, pipeBytes) // a small pipe is only slower
}
