package snapshot

import "golang.org/x/sys/unix"

const noAccessTime = unix.O_NOATIME

// writesWillShow reports whether any write from now on will alter the file's
// stamp. A mapping that exists already can write without a trace, and so can
// a new one on a tmpfs that does not record every access.
func writesWillShow(fd int) bool {
	var fs unix.Statfs_t
	if unix.Fstatfs(fd, &fs) != nil {
		return false
	}
	if fs.Type == unix.TMPFS_MAGIC && fs.Flags&(unix.ST_RELATIME|unix.ST_NOATIME) != 0 {
		return false
	}
	// The kernel grants a read lease only if nobody has the file open or
	// mapped for writing.
	if _, err := unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_RDLCK); err != nil {
		return false
	}
	_, err := unix.FcntlInt(uintptr(fd), unix.F_SETLEASE, unix.F_UNLCK)
	return err == nil
}
