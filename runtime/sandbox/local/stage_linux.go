package local

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tev/tev/runtime/shim/wire"
)

// A stage is a copy of a task's files with plain modes and one fixed time. The
// live sandboxes of a task share it, in the page cache too. The originals
// would not do: the sandbox's user may be unable to read them, and their
// paths name the task.
type stage struct {
	key   string
	dir   string
	fill  func() error
	users int
}

// stageTime is the time of every staged file. Zip files cannot hold 1970.
var stageTime = unix.NsecToTimespec(time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC).UnixNano())

type stages struct {
	root string

	mu    sync.Mutex
	live  map[string]*stage
	count int
}

// acquire returns the stage of the folders as they are now. Release it even
// if there is an error too.
func (s *stages) acquire(workspace, solution string) (*stage, error) {
	entries, err := list(workspace, "app")
	if err != nil {
		return nil, fmt.Errorf("cannot use %q as the workspace: %w", workspace, err)
	}
	if solution != "" {
		more, err := list(solution, "solution")
		if err != nil {
			return nil, fmt.Errorf("cannot use %q as the solution: %w", solution, err)
		}
		entries = append(entries, more...)
	}
	key, err := fingerprint(entries)
	if err != nil {
		return nil, err
	}

	s.mu.Lock()
	st := s.live[key]
	if st == nil {
		s.count++
		dir := filepath.Join(s.root, fmt.Sprint(s.count))
		st = &stage{key: key, dir: dir, fill: sync.OnceValue(func() error { return fill(dir, entries) })}
		s.live[key] = st
	}
	st.users++
	s.mu.Unlock()
	if err := st.fill(); err != nil {
		return st, fmt.Errorf("copying the workspace to the temporary folder (TMPDIR): %w", err)
	}
	return st, nil
}

func (s *stages) release(st *stage) error {
	s.mu.Lock()
	st.users--
	last := st.users == 0
	if last {
		delete(s.live, st.key)
	}
	s.mu.Unlock()
	if !last {
		return nil
	}
	return os.RemoveAll(st.dir)
}

type entry struct {
	source string
	name   string // within the stage's files
	info   fs.FileInfo
}

// list returns a tree's entries, each folder before what it holds.
func list(dir, name string) ([]entry, error) {
	root, err := resolveFolder(dir)
	if err != nil {
		return nil, err
	}
	var entries []entry
	err = filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		e := entry{path, name + path[len(root):], info}
		switch {
		case e.name == "app/output" && !info.IsDir():
			return errors.New("output is not a folder")
		case info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0:
			return fmt.Errorf("%s is not a file, folder or link", path)
		}
		entries = append(entries, e)
		return nil
	})
	return entries, err
}

// fingerprint goes by metadata, and by contents where a file is so new that
// another write might leave its times as they are.
func fingerprint(entries []entry) (string, error) {
	hash := sha256.New()
	for _, e := range entries {
		stat := e.info.Sys().(*syscall.Stat_t)
		_, _ = fmt.Fprintf(hash, "%q %q %d %d %d %v\n", e.source, e.name, stat.Ino, stat.Mode, stat.Size, stat.Ctim)
		if e.info.Mode().IsRegular() && time.Since(time.Unix(stat.Ctim.Unix())) < 2*time.Second {
			if err := copyFile(hash, e.source); err != nil {
				return "", err
			}
		}
	}
	return string(hash.Sum(nil)), nil
}

func fill(dir string, entries []entry) error {
	files := filepath.Join(dir, wire.StageFiles)
	for _, path := range []string{dir, files, filepath.Join(dir, wire.StageEmpty)} {
		if err := makeFolder(path); err != nil {
			return err
		}
	}
	for _, e := range entries {
		if err := e.copyTo(filepath.Join(files, e.name)); err != nil {
			return err
		}
	}
	for _, e := range entries {
		times := []unix.Timespec{stageTime, stageTime}
		if err := unix.UtimesNanoAt(unix.AT_FDCWD, filepath.Join(files, e.name), times, unix.AT_SYMLINK_NOFOLLOW); err != nil {
			return err
		}
	}
	return nil
}

func (e entry) copyTo(path string) error {
	switch e.info.Mode().Type() {
	case fs.ModeDir:
		return makeFolder(path)
	case fs.ModeSymlink:
		target, err := os.Readlink(e.source)
		if err != nil {
			return err
		}
		return os.Symlink(target, path)
	}
	mode := fs.FileMode(0o644)
	if e.info.Mode()&0o100 != 0 {
		mode = 0o755
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(copyFile(file, e.source), file.Chmod(mode), file.Close())
}

// makeFolder makes a folder that anyone may read, whatever the umask.
func makeFolder(path string) error {
	if err := os.Mkdir(path, 0o755); err != nil {
		return err
	}
	return os.Chmod(path, 0o755)
}

func copyFile(to io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, file)
	return errors.Join(err, file.Close())
}
