package isolate

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/tev/tev/runtime/shim/wire"
)

// A Container is one that has been settled.
type Container struct {
	traces string // as they were before any command
}

// Renew empties the writable folders and writes the entries that follow. No command may be alive.
// It fails if the commands have left anything else, or something that the agent cannot remove.
func (c *Container) Renew(conn *wire.Conn, count int) error {
	err := emptyFolders()
	if err == nil && (traces() != c.traces || connectionsLinger()) {
		err = errors.New("the commands have left more than files")
	}
	entries, err := receive(conn, count, err)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if path := string(entry.Path); strings.HasPrefix(path+"/", output+"/") {
			err = errors.Join(err, backdate(path))
		}
	}
	return errors.Join(err, backdate(home))
}

func emptyFolders() error {
	for _, dir := range append([]string{"/dev/mqueue"}, wire.Writable...) {
		entries, err := os.ReadDir(dir)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		for _, entry := range entries {
			if err := os.RemoveAll(filepath.Join(dir, entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

// connectionsLinger is kept out of traces, which a start must wait for: each of these tables takes milliseconds to read.
func connectionsLinger() bool {
	return slices.ContainsFunc([]string{"/proc/net/tcp", "/proc/net/tcp6"}, func(table string) bool {
		lines, _ := os.ReadFile(table)
		return bytes.Count(lines, []byte("\n")) > 1
	})
}

// traces describes what else can outlive a command: System V objects, Unix sockets, the
// attributes of the one folder that is the agent's to keep, and the scheduling that commands inherit.
func traces() string {
	var text strings.Builder
	for _, table := range []string{"sysvipc/shm", "sysvipc/msg", "sysvipc/sem", "net/unix"} {
		rows, _ := os.ReadFile("/proc/" + table) // a kernel that lacks the table lacks the thing
		text.Write(rows)
	}
	var folder unix.Statx_t
	_ = unix.Statx(unix.AT_FDCWD, home, 0, unix.STATX_MODE, &folder)
	attributes, _ := unix.Listxattr(home, nil)
	var processors unix.CPUSet
	_ = unix.SchedGetaffinity(0, &processors)
	scheduling, _ := unix.SchedGetAttr(0, 0)
	const ofProcess = 1
	diskPriority, _, _ := unix.RawSyscall(unix.SYS_IOPRIO_GET, ofProcess, 0, 0)
	return fmt.Sprint(&text, folder.Mode, folder.Attributes, attributes, processors, scheduling, diskPriority)
}
