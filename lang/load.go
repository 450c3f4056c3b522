// Package lang turns a family's source into a typed plan.
package lang

import (
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/tev/tev/lang/check"
	"github.com/tev/tev/lang/diag"
	"github.com/tev/tev/lang/plan"
)

// MaxFileBytes bounds one source file.
const MaxFileBytes = 1 << 20

// Load checks the .tev files of a family's folder, which messages call dir.
// The plan is nil when the diagnostics hold an error. The error is for a folder that cannot be read.
func Load(folder fs.FS, dir string) (*plan.Family, diag.List, error) {
	entries, err := fs.ReadDir(folder, ".")
	if err != nil {
		return nil, nil, fmt.Errorf("reading %s: %w", dir, err)
	}
	var files []*diag.File
	for _, entry := range entries {
		// Editors and macOS leave hidden files with the same ending.
		if name := entry.Name(); strings.HasSuffix(name, ".tev") && !strings.HasPrefix(name, ".") && !entry.IsDir() {
			content, err := readSource(folder, name)
			if err != nil {
				return nil, nil, fmt.Errorf("reading %s: %w", filepath.Join(dir, name), err)
			}
			files = append(files, diag.NewFile(filepath.Join(dir, name), content))
		}
	}
	if len(files) == 0 {
		return nil, nil, fmt.Errorf("%s holds no .tev file; a family is a folder with its .tev files and solution/", dir)
	}
	family, problems := check.Family(files...)
	return family, problems, nil
}

func readSource(folder fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(folder, name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("it is not a plain file")
	}
	file, err := folder.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	content, err := io.ReadAll(io.LimitReader(file, MaxFileBytes+1))
	if len(content) > MaxFileBytes {
		return nil, fmt.Errorf("it is over the limit of %d bytes; split it", MaxFileBytes)
	}
	return content, err
}
