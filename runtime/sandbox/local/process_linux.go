package local

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tev/tev/runtime/shim/wire"
)

// nobody is the host's user and group for the sandboxes that root starts.
const nobody = 65534

// A process is a shim, the stream to it, and what it holds on the host.
type process struct {
	stream *os.File
	cmd    *exec.Cmd
	cgroup *cgroup
	stage  *stage
	site   *site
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

	p.cmd = &exec.Cmd{
		Path: "/proc/self/fd/3", Args: []string{"tev-shim"}, ExtraFiles: []*os.File{program},
		Dir: "/", Env: []string{"GOMAXPROCS=1"}, Stdin: theirs, Stdout: theirs,
		SysProcAttr: namespaces(),
	}
	done := make(chan error)
	launcher() <- func() { done <- p.cgroup.startInside(p.cmd.SysProcAttr, p.cmd.Start) }
	if err := <-done; err != nil {
		return setUpError(fmt.Errorf("starting the shim in new namespaces: %w", err))
	}
	return nil
}

func namespaces() *syscall.SysProcAttr {
	uid, gid, root := os.Geteuid(), os.Getegid(), os.Geteuid() == 0
	if root {
		uid, gid = nobody, nobody
	}
	return &syscall.SysProcAttr{
		Cloneflags: unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID | unix.CLONE_NEWNET |
			unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP,
		UidMappings:                []syscall.SysProcIDMap{{ContainerID: wire.JailID, HostID: uid, Size: 1}},
		GidMappings:                []syscall.SysProcIDMap{{ContainerID: wire.JailID, HostID: gid, Size: 1}},
		GidMappingsEnableSetgroups: root,
		// These hold in the new namespaces only, until set-up ends.
		AmbientCaps: []uintptr{
			unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SYS_RESOURCE, unix.CAP_SETPCAP, unix.CAP_SETUID, unix.CAP_SETGID,
		},
		Setsid: true,
	}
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
	if p.cmd != nil && p.cmd.Process != nil {
		// The kernel ends every process of the namespace before its PID 1.
		_ = p.cmd.Process.Kill()
		_ = p.cmd.Wait()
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
