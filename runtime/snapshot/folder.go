package snapshot

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"github.com/tev/tev/stdlib/tree"
)

// litter is what running a program leaves in its folder.
const litter = "__pycache__"

// A walk gathers the files under one folder.
type walk struct {
	*scan
	top            string // with its slash
	files          []tree.File
	entries, bytes int
}

// packFolder reads the folder that a path with a final slash names.
func (s *scan) packFolder(top string) ([]byte, error) {
	name := strings.TrimSuffix(top, "/")
	var stat unix.Stat_t
	if _, err := s.stat(name, &stat); stat.Mode&unix.S_IFMT != unix.S_IFDIR {
		if stat.Mode != 0 {
			err = problem("is " + kind(&stat) + ", not a folder")
		}
		return nil, err
	}
	w := &walk{scan: s, top: top}
	if err := w.folder(name); err != nil {
		return nil, err
	}
	return tree.Pack(w.files), nil
}

func (w *walk) folder(name string) error {
	names, err := w.list(name)
	if err != nil {
		return err
	}
	// Its descriptor is let go, since a tree may have more folders than a process has descriptors.
	defer func() {
		_ = unix.Close(w.folders[name].fd)
		delete(w.folders, name)
	}()
	for _, entry := range names {
		if err := w.entry(path.Join(name, entry)); err != nil && !errors.Is(err, unix.ENOENT) {
			return err
		}
	}
	return nil
}

func (w *walk) list(name string) ([]string, error) {
	dir := w.scan.folder(name)
	if dir.err != nil {
		return nil, dir.err
	}
	fd, err := openAt(dir.fd, ".", unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	listing := os.NewFile(uintptr(fd), name)
	defer func() { _ = listing.Close() }()
	names, _ := listing.Readdirnames(tree.MaxEntries + 1) // an empty or removed folder is an error here
	if w.entries += len(names); w.entries > tree.MaxEntries {
		return nil, problem(fmt.Sprintf("holds more than %d files and folders", tree.MaxEntries))
	}
	slices.Sort(names)
	return names, nil
}

func (w *walk) entry(name string) error {
	inner := name[len(w.top):]
	if len(inner) > tree.MaxPathBytes || !utf8.ValidString(inner) {
		return problem(fmt.Sprintf("holds a path that is not UTF-8, or is longer than %d bytes", tree.MaxPathBytes))
	}
	var stat unix.Stat_t
	_, err := w.stat(name, &stat)
	switch {
	case path.Base(name) == litter:
		return nil
	case stat.Mode&unix.S_IFMT == unix.S_IFDIR:
		return w.folder(name)
	case err == nil && int64(w.bytes)+stat.Size <= tree.MaxBytes:
		var content []byte
		if content, err = w.contents(name, nil); err == nil {
			w.files, w.bytes = append(w.files, tree.File{Path: inner, Mode: permissions(stat.Mode), Content: content}), w.bytes+len(content)
		}
	case err == nil:
		return problem(fmt.Sprintf("holds more than %d MiB", tree.MaxBytes>>20))
	}
	if known := problem(""); errors.As(err, &known) {
		return problem(fmt.Sprintf("holds %q, which %s", inner, known))
	}
	return err
}

// permissions takes a mode in whichever width the system has it.
func permissions[M uint16 | uint32](mode M) uint32 { return uint32(mode & 0o7777) }
