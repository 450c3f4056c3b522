package dataset

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// programInMemory makes a file that can be run but not changed, and that a killed process does not leave behind.
func programInMemory(name string, program []byte) (file *os.File, path string, ok bool) {
	fd, err := unix.MemfdCreate("tev-"+name, unix.MFD_CLOEXEC|unix.MFD_ALLOW_SEALING)
	if err != nil {
		return nil, "", false
	}
	file = os.NewFile(uintptr(fd), name)
	// Not /proc/self: a child renumbers its descriptors before it runs the path.
	self, err := os.Readlink("/proc/self")
	path = fmt.Sprintf("/proc/%s/fd/%d", self, fd)
	if err == nil {
		_, err = file.Write(program)
	}
	if err == nil {
		_, err = unix.FcntlInt(uintptr(fd), unix.F_ADD_SEALS, unix.F_SEAL_WRITE|unix.F_SEAL_GROW|unix.F_SEAL_SHRINK)
	}
	if err == nil {
		err = unix.Access(path, unix.X_OK)
	}
	if err != nil {
		_ = file.Close()
		return nil, "", false
	}
	return file, path, true
}
