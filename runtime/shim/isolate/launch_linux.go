package isolate

import (
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tev/tev/runtime/shim/wire"
)

// nobody is the host's user and group for the sandboxes that root starts.
const nobody = 65534

// Launch starts this program again in new namespaces, as a child of this
// process's parent and in this process's group.
//
// The parent could do that itself, but entering a user namespace takes a full
// fork, whose cost grows with the heap: many times a whole start, for a server.
func Launch() error {
	uid, gid, root := os.Geteuid(), os.Getegid(), os.Geteuid() == 0
	if root {
		uid, gid = nobody, nobody
	}
	_, err := syscall.ForkExec("/proc/self/exe", []string{"tev-shim"}, &syscall.ProcAttr{
		Env:   os.Environ(),
		Files: []uintptr{0, 1}, // the parent reads our stderr to its end
		Sys: &syscall.SysProcAttr{
			Cloneflags: unix.CLONE_PARENT | unix.CLONE_NEWUSER | unix.CLONE_NEWNS | unix.CLONE_NEWPID |
				unix.CLONE_NEWNET | unix.CLONE_NEWIPC | unix.CLONE_NEWUTS | unix.CLONE_NEWCGROUP,
			UidMappings:                []syscall.SysProcIDMap{{ContainerID: wire.JailID, HostID: uid, Size: 1}},
			GidMappings:                []syscall.SysProcIDMap{{ContainerID: wire.JailID, HostID: gid, Size: 1}},
			GidMappingsEnableSetgroups: root,
			// These hold in the new namespaces only, until Enter drops them.
			AmbientCaps: []uintptr{
				unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_SYS_RESOURCE,
				unix.CAP_SETPCAP, unix.CAP_SETUID, unix.CAP_SETGID,
			},
		},
	})
	return err
}
