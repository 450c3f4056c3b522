package local

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// A process is a shim, the stream to it, and what it holds on the host.
type process struct {
	stream   *os.File
	group    int // the process group that holds the shim alone
	launched bool
	cgroup   *cgroup
	stage    *stage
	site     *site
}

func (p *process) Read(data []byte) (int, error)  { return p.stream.Read(data) }
func (p *process) Write(data []byte) (int, error) { return p.stream.Write(data) }

func (p *process) start(program *os.File) error {
	ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return fmt.Errorf("connecting to the shim: %w", err)
	}
	err = unix.SetNonblock(ends[0], true) // so that Close interrupts a Read
	p.stream = os.NewFile(uintptr(ends[0]), "shim")
	theirs := os.NewFile(uintptr(ends[1]), "host")
	defer func() { _ = theirs.Close() }()
	if err != nil {
		return err
	}

	// This process leaves the shim behind as our child, and exits.
	var complaint strings.Builder
	launch := &exec.Cmd{
		Path: "/proc/self/fd/3", Args: []string{"tev-shim", "launch"}, ExtraFiles: []*os.File{program},
		Dir: "/", Env: []string{"GOMAXPROCS=1"}, Stdin: theirs, Stdout: theirs, Stderr: &complaint,
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	done := make(chan error)
	launcher() <- func() { done <- p.cgroup.startInside(launch.SysProcAttr, launch.Start) }
	err = <-done
	if launch.Process != nil {
		p.group = launch.Process.Pid
		p.launched = launch.Wait() == nil
	}
	switch {
	case err != nil:
		return fmt.Errorf("starting %s: %w", program.Name(), err)
	case !p.launched:
		return setUpError(fmt.Errorf("making namespaces: %s (%v)", &complaint, launch.ProcessState))
	}
	return nil
}

// launcher runs functions on a thread that lives as long as the process. The
// shim dies with the thread that started it, and Go ends threads at will.
var launcher = sync.OnceValue(func() chan<- func() {
	jobs := make(chan func())
	var serve func()
	serve = func() {
		runtime.LockOSThread()
		if unix.Gettid() == os.Getpid() {
			// The main thread's cgroup pays for the whole process, so it must stay
			// where it is. Keep it until a job has been taken on another thread.
			go serve()
			jobs <- func() {}
			runtime.UnlockOSThread()
			return
		}
		for job := range jobs {
			job()
		}
	}
	go serve()
	return jobs
})

// Close frees whatever part of the sandbox exists.
func (p *process) Close() error {
	var errs []error
	if p.stream != nil {
		errs = append(errs, p.stream.Close())
	}
	if p.launched { // the group's id is ours until the shim is reaped
		_ = unix.Kill(-p.group, unix.SIGKILL)
	}
	// The kernel ends every process of the namespace before its PID 1.
	for p.group != 0 {
		if _, err := unix.Wait4(-p.group, nil, 0, nil); err != unix.EINTR {
			break
		}
	}
	if p.cgroup != nil {
		errs = append(errs, p.cgroup.remove())
	}
	if p.stage != nil {
		errs = append(errs, p.site.stages.release(p.stage))
	}
	if p.site != nil {
		errs = append(errs, p.site.leave())
	}
	return errors.Join(errs...)
}
