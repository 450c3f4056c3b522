package isolate

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/tev/tev/runtime/shim/wire"
)

const (
	safe     = unix.MS_NOSUID | unix.MS_NODEV
	readOnly = unix.MOUNT_ATTR_RDONLY | unix.MOUNT_ATTR_NOSUID | unix.MOUNT_ATTR_NODEV
	staged   = "/staged" // the stage's files, during set-up only
)

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"}

type jail struct {
	wire.Jail
	trees []tree
	links map[string]string
}

// A tree is a detached copy of some mounts, and where it will go.
type tree struct {
	fd     int
	target string
}

// openSources takes hold of all that the jail needs from the host, while the
// shim can still enter folders that only the host's user can.
func (j *jail) openSources() error {
	if err := unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	j.links = map[string]string{
		"/dev/fd": "/proc/self/fd", "/dev/stdin": "fd/0", "/dev/stdout": "fd/1", "/dev/stderr": "fd/2",
	}
	for _, device := range devices {
		if err := j.openSource(wire.Mount{Source: device, Target: device}, readOnly&^unix.MOUNT_ATTR_NODEV); err != nil {
			return err
		}
	}
	for _, mount := range j.Mounts {
		if link, err := os.Readlink(mount.Source); err == nil {
			j.links[mount.Target] = link
		} else if err := j.openSource(mount, readOnly); err != nil {
			return err
		}
	}
	return os.Chdir(j.Stage)
}

func (j *jail) openSource(mount wire.Mount, attributes uint64) error {
	fd, err := unix.OpenTree(unix.AT_FDCWD, mount.Source, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err == nil {
		j.trees = append(j.trees, tree{fd, mount.Target})
		err = unix.MountSetattr(fd, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &unix.MountAttr{Attr_set: attributes})
	}
	return describe(mount.Source, err)
}

// makeRoot moves into one capped tmpfs, which holds all that is writable.
func (j *jail) makeRoot() error {
	// An overlay of relative paths shares the stage's pages, and unlike a bind
	// it names no host path in /proc/self/mountinfo.
	layers := "lowerdir=" + wire.StageFiles + ":" + wire.StageEmpty
	if err := unix.Mount("overlay", wire.StageFiles, "overlay", safe|unix.MS_RDONLY, layers); err != nil {
		return describe("overlay", err)
	}
	// The watcher needs strictatime to notice writes through mmap.
	const root = wire.StageEmpty
	caps := fmt.Sprintf("mode=755,size=%d,nr_inodes=%d", j.Disk, j.Disk/4096+1024)
	if err := unix.Mount("tmpfs", root, "tmpfs", safe|unix.MS_STRICTATIME, caps); err != nil {
		return describe("tmpfs", err)
	}
	if err := mountAt(root+staged, wire.StageFiles, "", unix.MS_BIND); err != nil {
		return err
	}
	// The kernel mounts a new /proc only while the host's is in sight.
	if err := mountAt(root+"/proc", "proc", "proc", safe|unix.MS_NOEXEC); err != nil {
		return err
	}
	if err := unix.Chdir(root); err != nil {
		return err
	}
	if err := unix.PivotRoot(".", "."); err != nil {
		return describe("pivot_root", err)
	}
	if err := unix.Unmount(".", unix.MNT_DETACH); err != nil {
		return describe("the old root", err)
	}
	for _, dir := range wire.Writable {
		if err := mountAt(dir, dir, "", unix.MS_BIND); err != nil {
			return err
		}
	}
	return unix.Chdir("/")
}

func (j *jail) mountWorkspace() error {
	entries, err := os.ReadDir(staged + "/app")
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := "/app/" + entry.Name()
		switch {
		case entry.Name() == "output":
			err = os.CopyFS(name, os.DirFS(staged+name))
		case entry.Type() == fs.ModeSymlink:
			j.links[name], err = os.Readlink(staged + name)
		default:
			err = bindStaged(name, entry.IsDir())
		}
		if errors.Is(err, unix.ENOSPC) {
			return fmt.Errorf("output/ does not fit the disk limit of %d bytes: %w", j.Disk, err)
		} else if err != nil {
			return err
		}
	}
	if _, err := os.Stat(staged + "/solution"); err == nil {
		if err := bindStaged("/solution", true); err != nil {
			return err
		}
	}
	return os.MkdirAll("/app/output", 0o755)
}

func bindStaged(name string, isDir bool) error {
	if err := makeMountPoint(name, isDir); err != nil {
		return err
	}
	return describe(name, unix.Mount(staged+name, name, "", unix.MS_BIND, ""))
}

func (j *jail) mountSources() error {
	if err := os.Mkdir("/etc", 0o755); err != nil {
		return err
	}
	if err := writeAccounts("/etc", wire.JailID); err != nil {
		return err
	}
	if err := os.WriteFile("/etc/hosts", []byte("127.0.0.1 localhost "+hostname+"\n::1 localhost\n"), 0o644); err != nil {
		return err
	}
	for name, target := range j.links {
		if err := os.Symlink(target, name); err != nil {
			return err
		}
	}
	for _, t := range j.trees {
		var stat unix.Stat_t
		if err := unix.Fstat(t.fd, &stat); err != nil {
			return describe(t.target, err)
		}
		if err := makeMountPoint(t.target, stat.Mode&unix.S_IFMT == unix.S_IFDIR); err != nil {
			return err
		}
		if err := unix.MoveMount(t.fd, "", unix.AT_FDCWD, t.target, unix.MOVE_MOUNT_F_EMPTY_PATH|unix.MOVE_MOUNT_T_SYMLINKS); err != nil {
			return describe(t.target, err)
		}
		_ = unix.Close(t.fd)
	}
	return nil
}

func writeAccounts(dir string, agent int) error {
	const (
		users  = "root:x:0:0::/:/bin/false\nagent:x:%d:%[1]d::/home/agent:/bin/bash\nnobody:x:65534:65534::/:/bin/false\n"
		groups = "root:x:0:\nagent:x:%d:\nnogroup:x:65534:\n"
	)
	return errors.Join(
		os.WriteFile(dir+"/passwd", fmt.Appendf(nil, users, agent), 0o644),
		os.WriteFile(dir+"/group", fmt.Appendf(nil, groups, agent), 0o644))
}

func (j *jail) seal() error {
	// A path that the shim cannot reach, the commands cannot reach either.
	for _, dir := range j.Masks {
		err := unix.Mount("tmpfs", dir, "tmpfs", safe|unix.MS_RDONLY, "mode=555")
		if err != nil && err != unix.ENOENT && err != unix.EACCES {
			return describe(dir, err)
		}
	}
	for _, file := range []string{"/proc/keys", "/proc/cmdline"} {
		if err := unix.Mount(os.DevNull, file, "", unix.MS_BIND, ""); err != nil && err != unix.ENOENT {
			return describe(file, err)
		}
	}
	if err := unix.Unmount(staged, unix.MNT_DETACH); err != nil {
		return describe(staged, err)
	}
	if err := os.Remove(staged); err != nil {
		return err
	}
	return unix.MountSetattr(unix.AT_FDCWD, "/", 0, &unix.MountAttr{Attr_set: readOnly})
}

func mountAt(dir, source, kind string, flags uintptr) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	return describe(dir, unix.Mount(source, dir, kind, flags, ""))
}

func makeMountPoint(name string, isDir bool) error {
	if isDir {
		return os.MkdirAll(name, 0o755)
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return describe(name, unix.Mknod(name, unix.S_IFREG|0o444, 0))
}

func describe(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", what, err)
}
