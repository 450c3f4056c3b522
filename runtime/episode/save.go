package episode

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/tev/tev/stdlib/tree"
)

// SaveOutputs makes dir a workspace with the episode's outputs. It replaces
// the declared outputs, removes those that the episode did not make, and
// touches nothing else.
func (e *Episode) SaveOutputs(dir string) error {
	if err := e.saveOutputs(dir); err != nil {
		return fmt.Errorf("saving the outputs in %s: %w", dir, err)
	}
	return nil
}

func (e *Episode) saveOutputs(dir string) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer func() { _ = root.Close() }()
	if err := root.MkdirAll("output", 0o755); err != nil {
		return err
	}
	// Removing first also keeps a write from going through a link.
	for _, name := range e.task.OutputPaths() {
		remove := root.Remove
		if tree.IsFolder(name) {
			remove = root.RemoveAll
		}
		if err := remove(path.Clean(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, file := range e.Outputs() {
		if file.Data == nil {
			continue
		}
		files := []tree.File{{Mode: tree.DefaultMode, Content: file.Data}}
		if tree.IsFolder(file.Path) {
			if files, err = tree.Unpack(file.Data); err != nil {
				return fmt.Errorf("%s %w", file.Path, err)
			}
		}
		for _, inner := range files {
			// The agent chose the mode, so the bits that lend their owner's rights are not kept.
			name, mode := path.Join(file.Path, inner.Path), fs.FileMode(inner.Mode).Perm()
			if err := errors.Join(root.MkdirAll(path.Dir(name), 0o755), root.WriteFile(name, inner.Content, 0o600), root.Chmod(name, mode)); err != nil {
				return err
			}
		}
	}
	return nil
}
