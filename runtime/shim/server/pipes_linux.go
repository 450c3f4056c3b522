package server

import (
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A pipe is read until its last writer is gone, so that a background job
// neither blocks nor dies of SIGPIPE.
type pipe struct {
	fd   int // -1 once closed
	sink func([]byte)
	lazy bool // not waited on while a command is young
}

// read reads once, and returns the number of bytes.
func (p *pipe) read(buffer []byte) int {
	n, err := unix.Read(p.fd, buffer)
	switch {
	case err == unix.EAGAIN || err == unix.EINTR:
	case n <= 0:
		closeFD(&p.fd)
	default:
		p.sink(buffer[:n])
	}
	return max(n, 0)
}

// drain takes what the pipe holds now, without waiting for a job that keeps writing.
func (p *pipe) drain(buffer []byte) {
	left, _ := unix.IoctlGetUint32(p.fd, unix.TIOCINQ)
	for n := 1; left > 0 && n > 0; left -= min(left, uint32(n)) {
		n = p.read(buffer)
	}
}

// A script is text for bash on its way into a pipe, which is closed after it.
type script struct {
	fd   int // -1 once closed
	rest []byte
}

// open makes a writing end for a pipe that has none, so that one pipe can end many times.
func (f *script) open(readingEnd int) (err error) {
	f.fd, err = unix.Open("/proc/self/fd/"+strconv.Itoa(readingEnd), unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	return err
}

// write sends as much as the pipe takes now.
func (f *script) write() {
	if f.fd < 0 {
		return
	}
	n, _ := unix.Write(f.fd, f.rest)
	if f.rest = f.rest[max(n, 0):]; len(f.rest) == 0 {
		closeFD(&f.fd)
	}
}

// openPipe makes one whose reading end does not block. Without a place for the writing end, that is closed.
func openPipe(reading, writing *int) error {
	var ends [2]int
	if err := unix.Pipe2(ends[:], unix.O_CLOEXEC); err != nil {
		return err
	}
	if *reading = ends[0]; writing == nil {
		closeFD(&ends[1])
	} else {
		*writing = ends[1]
	}
	return unix.SetNonblock(*reading, true)
}

// openSocket makes a pair, of which ours does not block. Unlike a pipe, a socket cannot be opened through /proc.
func openSocket(ours, theirs *int) error {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	*ours, *theirs = ends[0], ends[1]
	return unix.SetNonblock(*ours, true)
}

func closeFD(fds ...*int) {
	for _, fd := range fds {
		if *fd >= 0 {
			_ = unix.Close(*fd)
			*fd = -1
		}
	}
}

const briefWait = 3 * time.Millisecond

// ppoll waits for an event. If that may come soon, it begins without telling Go's scheduler, whose monitor would wake every 20 µs.
func ppoll(fds []unix.PollFd, wait time.Duration, soon bool) error {
	if soon {
		brief := min(wait, briefWait)
		timeout := unix.NsecToTimespec(brief.Nanoseconds())
		ready, _, errno := unix.RawSyscall6(unix.SYS_PPOLL, uintptr(unsafe.Pointer(&fds[0])), uintptr(len(fds)), uintptr(unsafe.Pointer(&timeout)), 0, 0, 0)
		if errno != 0 {
			return errno
		}
		if wait -= brief; ready > 0 {
			return nil
		}
	}
	timeout := unix.NsecToTimespec(wait.Nanoseconds())
	_, err := unix.Ppoll(fds, &timeout, nil)
	return err
}
