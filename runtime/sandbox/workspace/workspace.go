// Package workspace lists the host files that a sandbox starts with, under
// names and modes that say nothing of where they came from.
package workspace

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// An Entry is a file, folder or link.
type Entry struct {
	Source string // on the host
	Name   string // from the sandbox's root, such as "app/input/x.csv"
	Info   fs.FileInfo
}

// Mode is the entry's mode in a sandbox. Only its type and whether it runs carry over.
func (e Entry) Mode() fs.FileMode {
	if mode := e.Info.Mode(); mode.IsDir() || mode&0o100 != 0 {
		return mode.Type() | 0o755
	}
	return 0o644
}

// List returns what becomes /app and, unless solution is empty, /solution.
// Each folder comes before what it holds.
func List(workspace, solution string) ([]Entry, error) {
	entries, err := list(workspace, "app")
	if err != nil {
		return nil, fmt.Errorf("cannot use %q as the workspace: %w", workspace, err)
	}
	if solution == "" {
		return entries, nil
	}
	more, err := list(solution, "solution")
	if err != nil {
		return nil, fmt.Errorf("cannot use %q as the solution: %w", solution, err)
	}
	return append(entries, more...), nil
}

func list(dir, name string) ([]Entry, error) {
	root, err := ResolveFolder(dir)
	if err != nil {
		return nil, err
	}
	var entries []Entry
	err = filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		e := Entry{path, name + path[len(root):], info}
		switch {
		case e.Name == "app/output" && !info.IsDir():
			return errors.New("output is not a folder")
		case info.Mode().Type()&^(fs.ModeDir|fs.ModeSymlink) != 0:
			return fmt.Errorf("%s is not a file, folder or link", path)
		}
		entries = append(entries, e)
		return nil
	})
	return entries, err
}

// ResolveFolder returns a folder's absolute path, free of links.
func ResolveFolder(dir string) (string, error) {
	info, err := os.Stat(dir)
	if err != nil {
		return "", err
	}
	if !info.IsDir() {
		return "", errors.New("it is not a folder")
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}
