// Package staging builds a dataset beside its destination, and puts it in
// place in one step. However a compile ends, the destination holds the old
// dataset or the new one, whole, and no file of the user's is lost.
package staging

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/tev/tev/runtime/dataset"
)

// Area is the hidden folder in which one destination's next dataset is built.
type Area struct {
	// Dir becomes the dataset. It starts with the task folders that an interrupted compile left.
	Dir string
	// Scratch is an empty folder for the compile's own use.
	Scratch string
	// Previous is the dataset at the destination, or nil. Its files are not checked.
	Previous *dataset.Dataset

	name        string // the destination as the user wrote it
	destination string
	root        string
	lock        *flock.Flock
}

// Open takes the area of a destination, which must be missing, empty or a dataset.
// If another process has it, Open calls waiting and waits.
func Open(ctx context.Context, name string, waiting func()) (*Area, error) {
	destination, err := resolve(name)
	if err != nil {
		return nil, err
	}
	root := filepath.Join(filepath.Dir(destination), "."+filepath.Base(destination)+".tev-staging")
	a := &Area{Dir: filepath.Join(root, "next"), Scratch: filepath.Join(root, "scratch"), name: name, destination: destination, root: root}
	if err := a.acquire(ctx, waiting); err != nil {
		return nil, err
	}
	if err := a.reset(); err != nil {
		tasks, _ := os.ReadDir(filepath.Join(a.Dir, dataset.TasksDir))
		return nil, errors.Join(err, a.Close(len(tasks) > 0))
	}
	return a, nil
}

// resolve follows links, so that every name of a folder leads to the same lock.
func resolve(name string) (string, error) {
	path, err := filepath.Abs(name)
	if err != nil {
		return "", err
	}
	parent := filepath.Dir(path)
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return "", fmt.Errorf("cannot make %s: %w", name, err)
	}
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		parent, err = filepath.EvalSymlinks(parent)
		return filepath.Join(parent, filepath.Base(path)), err
	}
	if path, err = filepath.EvalSymlinks(path); err != nil {
		return "", fmt.Errorf("cannot write to %s: %w", name, err)
	}
	inner, innerErr := os.Stat(path)
	outer, outerErr := os.Stat(filepath.Dir(path))
	here, _ := os.Stat(".")
	switch err := errors.Join(innerErr, outerErr); {
	case err != nil:
		return "", err
	case !inner.IsDir():
		return "", fmt.Errorf("%s is a file, not a dataset, so it is left as it is: give -o another name", name)
	case os.SameFile(inner, here):
		return "", fmt.Errorf("%s is the current folder, and a compile replaces its folder as a whole: give -o a folder inside it, or run tev from outside", name)
	case inner.Sys().(*syscall.Stat_t).Dev != outer.Sys().(*syscall.Stat_t).Dev:
		return "", fmt.Errorf("%s is a mount point, and a compile replaces its folder as a whole: give -o a folder inside it", name)
	}
	return path, nil
}

func (a *Area) acquire(ctx context.Context, waiting func()) error {
	for told := false; ; {
		if err := os.Mkdir(a.root, 0o755); err != nil && !errors.Is(err, fs.ErrExist) {
			return fmt.Errorf("cannot work beside %s (%w): give -o a place in a writable folder", a.name, err)
		}
		a.lock = flock.New(filepath.Join(a.root, "lock"))
		locked, err := a.lock.TryLock()
		if locked {
			// The last holder removes the lock's file, and a lock on a removed file guards nothing.
			held, _ := a.lock.Stat()
			if current, err := os.Stat(a.lock.Path()); err == nil && os.SameFile(held, current) {
				return nil
			}
			_ = a.lock.Close()
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("locking %s: %w", a.name, err)
		} else if !told {
			waiting()
			told = true
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}

// reset undoes what a killed compile left half done, and looks at the destination.
func (a *Area) reset() (err error) {
	if _, err := os.Lstat(a.destination); errors.Is(err, fs.ErrNotExist) {
		if err := os.Rename(a.aside(), a.destination); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if a.Previous, err = a.inspect(); err != nil {
		return err
	}
	return errors.Join(
		os.RemoveAll(a.aside()), os.RemoveAll(a.Scratch), os.Mkdir(a.Scratch, 0o700),
		os.MkdirAll(a.Dir, 0o755), Prune(a.Dir, func(name string) bool { return name == dataset.TasksDir }),
	)
}

// aside holds the old dataset for a moment, where the file system cannot exchange two folders.
func (a *Area) aside() string { return filepath.Join(a.root, "old") }

// inspect opens the dataset at the destination, if any, and refuses a folder that holds anything else.
func (a *Area) inspect() (*dataset.Dataset, error) {
	entries, err := os.ReadDir(a.destination)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	// A fresh clone of an empty repository is as good as an empty folder.
	if !slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() != ".git" && e.Name() != ".gitattributes" }) {
		return nil, nil
	}
	previous, err := dataset.Open(a.name, nil)
	if err != nil {
		return nil, fmt.Errorf("%w\n%s is left as it is: give -o a new or empty folder, or remove this one yourself", err, a.name)
	}
	strays, err := previous.Strays()
	if len(strays) > 0 {
		if len(strays) > 5 {
			strays = append(strays[:5], fmt.Sprintf("%d more", len(strays)-5))
		}
		return nil, fmt.Errorf("%s holds files that are not part of the dataset, and would be lost: move or remove %s", a.name, strings.Join(strays, ", "))
	}
	return previous, err
}

// Publish makes Dir the dataset at the destination, with the destination's extras such as .git.
func (a *Area) Publish() error {
	// The user may have added something since the compile began.
	if _, err := a.inspect(); err != nil {
		return err
	}
	info, err := os.Stat(a.destination)
	if errors.Is(err, fs.ErrNotExist) {
		return os.Rename(a.Dir, a.destination)
	} else if err != nil {
		return err
	}
	if err := errors.Join(carryExtras(a.destination, a.Dir), os.Chmod(a.Dir, info.Mode())); err != nil {
		return err
	}
	// An overlay file system cannot move a folder of a lower layer, but can replace an empty one.
	if exchange(a.Dir, a.destination) == nil || syscall.Rename(a.Dir, a.destination) == nil {
		return nil
	}
	if err := os.Rename(a.destination, a.aside()); err != nil {
		return fmt.Errorf("cannot replace %s (%w): give -o another folder", a.name, err)
	}
	if err := os.Rename(a.Dir, a.destination); err != nil {
		return errors.Join(err, os.Rename(a.aside(), a.destination))
	}
	return nil
}

// Close gives the area up. With keep, its finished tasks stay for the next compile.
func (a *Area) Close(keep bool) error {
	var err error
	if a.Previous != nil {
		err = a.Previous.Close()
	}
	_, missing := os.Lstat(a.destination)
	if _, noneAside := os.Lstat(a.aside()); !keep && (missing == nil || noneAside != nil) {
		err = errors.Join(err, Prune(a.root, func(name string) bool { return name == "lock" }), os.Remove(a.lock.Path()))
		_ = os.Remove(a.root) // fails if the next compile has moved in
	}
	return errors.Join(err, a.lock.Close())
}

// Prune removes the entries of a folder that are not to be kept.
func Prune(dir string, keep func(name string) bool) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !keep(entry.Name()) {
			err = errors.Join(err, removeTree(filepath.Join(dir, entry.Name())))
		}
	}
	return err
}

// removeTree also removes a dataset that was made read-only.
func removeTree(root string) error {
	if os.RemoveAll(root) == nil {
		return nil
	}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the second removal reports what is left
		}
		return nil
	})
	return os.RemoveAll(root)
}
