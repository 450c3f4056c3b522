package episode

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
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
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, file := range e.Outputs() {
		if file.Data == nil {
			continue
		}
		if err := root.MkdirAll(path.Dir(file.Path), 0o755); err != nil {
			return err
		}
		if err := root.WriteFile(file.Path, file.Data, 0o644); err != nil {
			return err
		}
	}
	return nil
}
