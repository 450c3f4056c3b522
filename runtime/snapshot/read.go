// Package snapshot reads declared output files from a workspace that an agent
// controls.
//
// It follows no link below the root, opens only plain files and folders, and
// never blocks. Whatever is wrong with a file is data, not an error. The same
// workspace gives the same answer to root and to its owner.
package snapshot

import (
	"errors"
	"fmt"
	"io/fs"
	"path"

	"github.com/tev/tev/stdlib/tree"
	"golang.org/x/sys/unix"
)

// The caps count apparent sizes, so the holes of a sparse file count too.
const (
	MaxFileBytes  = 256 << 20
	MaxTotalBytes = 512 << 20 // spent in the order of the paths
)

// File is the state of one path. It is missing, has a problem, or has data.
type File struct {
	Path    string // slash-separated and relative to the root, such as "output/x.csv"; a final slash names a folder, whose Data is packed
	Data    []byte // non-nil exactly when the file was read
	Problem string // why it is unreadable, as a predicate: "is a symbolic link"
	Missing bool
}

// Read returns one File for each path, in order. SQLite's "-wal" and
// "-journal" files are paths like any other, for the caller to list.
func Read(root string, paths []string) []File {
	s := newScan(root)
	defer s.close()
	files := make([]File, len(paths))
	for i, name := range paths {
		files[i] = s.read(name, nil)
	}
	return files
}

// A scan is one pass over a workspace. It opens each folder once.
type scan struct {
	folders map[string]folder
	budget  int64
}

type folder struct {
	fd  int
	err error
}

func newScan(root string) *scan {
	fd, err := openAt(unix.AT_FDCWD, root, unix.O_DIRECTORY)
	return &scan{folders: map[string]folder{".": {fd, err}}, budget: MaxTotalBytes}
}

func (s *scan) close() {
	for _, f := range s.folders {
		if f.err == nil {
			_ = unix.Close(f.fd)
		}
	}
}

// A problem is an error whose text is a predicate of the file.
type problem string

func (p problem) Error() string { return string(p) }

// read reads one file. It calls opened, if any, before it reads the first byte.
func (s *scan) read(name string, opened func(fd int, stat *unix.Stat_t)) File {
	data, err := s.contents(name, opened)
	var known problem
	switch {
	case err == nil:
		return File{Path: name, Data: data}
	case errors.Is(err, unix.ENOENT):
		return File{Path: name, Missing: true}
	case errors.As(err, &known):
		return File{Path: name, Problem: string(known)}
	}
	return File{Path: name, Problem: "cannot be read: " + err.Error()}
}

func (s *scan) contents(name string, opened func(int, *unix.Stat_t)) ([]byte, error) {
	if tree.IsFolder(name) {
		return s.packFolder(name)
	}
	var stat unix.Stat_t
	dir, err := s.stat(name, &stat)
	if err != nil {
		return nil, err
	}
	fd, err := openAt(dir, path.Base(name), unix.O_NOFOLLOW|noAccessTime)
	if errors.Is(err, unix.EPERM) { // only its owner may leave a file's access time alone
		fd, err = openAt(dir, path.Base(name), unix.O_NOFOLLOW)
	}
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(fd) }()

	// The name may have been given to another file since the first look.
	if err := unix.Fstat(fd, &stat); err != nil {
		return nil, err
	}
	if err := s.admit(&stat); err != nil {
		return nil, err
	}
	s.budget -= stat.Size
	if opened != nil {
		opened(fd, &stat)
	}
	return readUpTo(fd, stat.Size)
}

// stat describes a file that may be read, and returns the descriptor of its folder.
func (s *scan) stat(name string, stat *unix.Stat_t) (int, error) {
	if !fs.ValidPath(name) {
		return 0, problem("is not a path inside the workspace")
	}
	dir := s.folder(path.Dir(name))
	if dir.err != nil {
		return 0, dir.err
	}
	if err := unix.Fstatat(dir.fd, path.Base(name), stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return 0, err
	}
	return dir.fd, s.admit(stat)
}

func (s *scan) admit(stat *unix.Stat_t) error {
	switch {
	case stat.Mode&unix.S_IFMT != unix.S_IFREG:
		return problem("is " + kind(stat))
	case stat.Mode&unix.S_IRUSR == 0:
		return problem("has no read permission")
	case stat.Size > MaxFileBytes:
		return problem(fmt.Sprintf("is larger than %d MiB", MaxFileBytes>>20))
	case stat.Size > s.budget:
		return problem(fmt.Sprintf("takes the outputs past %d MiB in all", MaxTotalBytes>>20))
	}
	return nil
}

func (s *scan) folder(name string) folder {
	f, ok := s.folders[name]
	if !ok {
		f.fd, f.err = s.openFolder(name)
		s.folders[name] = f
	}
	return f
}

func (s *scan) openFolder(name string) (int, error) {
	parent := s.folder(path.Dir(name))
	if parent.err != nil {
		return 0, parent.err
	}
	var stat unix.Stat_t
	if err := unix.Fstatat(parent.fd, path.Base(name), &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return 0, err
	}
	const enter = unix.S_IRUSR | unix.S_IXUSR
	switch {
	case stat.Mode&unix.S_IFMT != unix.S_IFDIR:
		return 0, problem(fmt.Sprintf("lies under %s, which is %s", name, kind(&stat)))
	case stat.Mode&enter != enter:
		return 0, problem(fmt.Sprintf("lies under %s, which has no read permission", name))
	}
	return openAt(parent.fd, path.Base(name), unix.O_DIRECTORY|unix.O_NOFOLLOW)
}

func kind(stat *unix.Stat_t) string {
	switch stat.Mode & unix.S_IFMT {
	case unix.S_IFREG:
		return "a file"
	case unix.S_IFDIR:
		return "a folder"
	case unix.S_IFLNK:
		return "a symbolic link"
	case unix.S_IFIFO:
		return "a named pipe"
	case unix.S_IFSOCK:
		return "a socket"
	}
	return "a device"
}

func openAt(dir int, name string, flags int) (int, error) {
	for {
		fd, err := unix.Openat(dir, name, flags|unix.O_RDONLY|unix.O_NONBLOCK|unix.O_NOCTTY|unix.O_CLOEXEC, 0)
		if err != unix.EINTR {
			return fd, err
		}
	}
}

// readUpTo stops at size, so a file that keeps growing cannot hold it up.
func readUpTo(fd int, size int64) ([]byte, error) {
	data := make([]byte, size)
	for done := 0; done < len(data); {
		n, err := unix.Read(fd, data[done:])
		switch {
		case err == unix.EINTR:
		case err != nil:
			return nil, err
		case n == 0:
			return data[:done], nil
		default:
			done += n
		}
	}
	return data, nil
}
