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

	"github.com/tev/tev/runtime/sandbox/workspace"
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

type stages struct {
	root string

	mu    sync.Mutex
	live  map[string]*stage
	count int
}

// acquire returns the stage of the files as they are now. Release it even
// if there is an error too.
func (s *stages) acquire(entries []workspace.Entry) (*stage, error) {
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

// fingerprint goes by metadata, and by contents where a file is so new that
// another write might leave its times as they are.
func fingerprint(entries []workspace.Entry) (string, error) {
	hash := sha256.New()
	for _, e := range entries {
		stat := e.Info.Sys().(*syscall.Stat_t)
		_, _ = fmt.Fprintf(hash, "%q %q %d %d %d %v\n", e.Source, e.Name, stat.Ino, stat.Mode, stat.Size, stat.Ctim)
		if e.Info.Mode().IsRegular() && time.Since(time.Unix(stat.Ctim.Unix())) < 2*time.Second {
			if err := copyFile(hash, e.Source); err != nil {
				return "", err
			}
		}
	}
	return string(hash.Sum(nil)), nil
}

func fill(dir string, entries []workspace.Entry) error {
	files := filepath.Join(dir, wire.StageFiles)
	for _, path := range []string{dir, files, filepath.Join(dir, wire.StageEmpty)} {
		if err := makeFolder(path); err != nil {
			return err
		}
	}
	for _, e := range entries {
		if err := copyEntry(e, filepath.Join(files, e.Name)); err != nil {
			return err
		}
	}
	for _, e := range entries {
		times := []unix.Timespec{{Sec: wire.FileTime}, {Sec: wire.FileTime}}
		if err := unix.UtimesNanoAt(unix.AT_FDCWD, filepath.Join(files, e.Name), times, unix.AT_SYMLINK_NOFOLLOW); err != nil {
			return err
		}
	}
	return nil
}

func copyEntry(e workspace.Entry, path string) error {
	switch e.Info.Mode().Type() {
	case fs.ModeDir:
		return makeFolder(path)
	case fs.ModeSymlink:
		target, err := os.Readlink(e.Source)
		if err != nil {
			return err
		}
		return os.Symlink(target, path)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(copyFile(file, e.Source), file.Chmod(e.Mode()), file.Close())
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
