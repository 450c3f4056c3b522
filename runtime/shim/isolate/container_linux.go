package isolate

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/tev/tev/runtime/shim/wire"
)

// The folders of a container that belong to the agent.
const (
	output = "/app/output"
	home   = "/home/agent"
)

// Settle writes the entries that follow the config into a container's empty
// folders and some scripts into [wire.Own], and leaves root for good.
//
// A running container can gain no mounts, so ownership keeps the task's files
// from the agent: they stay root's, in a sticky /app.
func Settle(config wire.Config, scripts map[string]string, conn *wire.Conn) (*Container, error) {
	unix.Umask(0o022)
	var (
		agent   int
		entries []wire.Entry
	)
	err := take([]step{
		{"writing the workspace", func() (err error) { entries, err = receive(conn, config.Entries, nil); return err }},
		{"choosing a user", func() (err error) { agent, err = unusedID(); return err }},
		{"naming the user", func() error { return writeAccounts(wire.Own, agent) }},
		{"writing the scripts", func() error { return writeScripts(scripts) }},
		{"handing over the folders", func() error { return handOver(entries, agent) }},
		{"setting resource limits", func() error { return setLimits(config) }},
		{"emptying the bounding set", dropBoundingSet},
		{"leaving root", func() error { return become(agent) }},
		{"dropping capabilities", dropCapabilities},
		{"filtering system calls", func() error { return filterCalls(true) }},
	})
	return &Container{traces()}, err
}

// receive reads on after a failure, its own or an earlier one, since the host listens only once it has sent everything.
func receive(conn *wire.Conn, count int, failure error) ([]wire.Entry, error) {
	entries := make([]wire.Entry, count)
	for i := range entries {
		if err := conn.Receive(&entries[i]); err != nil {
			return nil, err
		}
		contents := conn.Contents(entries[i])
		if failure == nil {
			failure = create(entries[i], contents)
		}
		if _, err := io.Copy(io.Discard, contents); err != nil {
			return nil, err
		}
	}
	return entries, failure
}

func create(entry wire.Entry, contents io.Reader) error {
	path := string(entry.Path)
	switch entry.Mode.Type() {
	case fs.ModeDir:
		return os.MkdirAll(path, entry.Mode.Perm())
	case fs.ModeSymlink:
		return os.Symlink(string(entry.Link), path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, entry.Mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, contents)
	return errors.Join(err, file.Close())
}

// unusedID returns a user id that no other live sandbox has. Containers share
// the kernel's users, and it counts processes, pipes and signals by user. The
// inode numbers of live namespaces are distinct, and handed out densely.
func unusedID() (int, error) {
	var namespace unix.Stat_t
	if err := unix.Stat("/proc/self/ns/pid", &namespace); err != nil {
		return 0, err
	}
	first, count := uint64(0x7000_0000), uint64(1<<27) // above what distributions assign
	if mapped, err := os.ReadFile("/proc/self/uid_map"); err == nil && !strings.Contains(string(mapped), "4294967295") {
		first, count = 2000, 60000 // a rootless or remapping engine has 65,536 ids
	}
	return int(first + namespace.Ino%count), nil
}

func backdate(path string) error {
	times := []unix.Timespec{{Sec: wire.FileTime}, {Sec: wire.FileTime}}
	return unix.UtimesNanoAt(unix.AT_FDCWD, path, times, unix.AT_SYMLINK_NOFOLLOW)
}

func handOver(entries []wire.Entry, agent int) error {
	if err := os.MkdirAll(output, 0o755); err != nil {
		return err
	}
	// Backwards, since root cannot be sure to enter a folder that it has given away.
	for _, entry := range slices.Backward(entries) {
		path := string(entry.Path)
		err := backdate(path)
		if strings.HasPrefix(path, output+"/") {
			err = cmp.Or(err, os.Lchown(path, agent, agent))
		}
		if err != nil {
			return describe(path, err)
		}
	}
	// A tmpfs may have taken on the mode of the image's folder beneath it.
	for _, dir := range wire.Writable {
		if err := os.Chmod(dir, fs.ModeSticky|0o777); err != nil {
			return err
		}
	}
	return errors.Join(os.Chmod(home, 0o755), os.Chown(home, agent, agent), os.Chown(output, agent, agent))
}
