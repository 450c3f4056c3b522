// Package source finds a family's folder, and gives its files in the one form
// that they have whichever editor or system saved them.
package source

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tev/tev/families"
	"github.com/tev/tev/lang/diag"
)

// SolutionDir is the folder of a family that reference runs see at /solution.
const SolutionDir = "solution"

// The limits on what is copied into a dataset.
const (
	maxBytes = 64 << 20
	maxFiles = 10_000
)

// Folder is a family's folder.
type Folder struct {
	fs.FS
	// Name is how messages refer to it.
	Name string
	// Near gives the folder at a path from this one, for `import`.
	Near func(dir string) fs.FS
}

// Find takes a folder, one of its .tev files, or the name of a built-in family.
// A relative path starts at base. A folder with .tev files hides a built-in family of its name.
func Find(base, name string) (Folder, error) {
	dir := filepath.Clean(name)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(base, dir)
	}
	info, err := os.Stat(dir)
	if err == nil && !info.IsDir() {
		if filepath.Ext(dir) != ".tev" {
			return Folder{}, fmt.Errorf("%s is not a family: name a folder of .tev files", dir)
		}
		dir = filepath.Dir(dir)
	}
	folder := Folder{os.DirFS(dir), dir, func(near string) fs.FS { return os.DirFS(filepath.Join(dir, near)) }}
	if builtIn, ok := families.Folder(name); ok {
		if own, _ := fs.Glob(folder, "*.tev"); len(own) == 0 {
			return Folder{builtIn, "families/" + name, func(near string) fs.FS { return families.Near(name, near) }}, nil
		}
	}
	if name == "" || errors.Is(err, fs.ErrNotExist) {
		hint := "the built-in families are " + strings.Join(families.Names(), ", ")
		if nearest := diag.Nearest(name, families.Names()); nearest != "" {
			hint = "did you mean " + nearest + "?"
		}
		return Folder{}, fmt.Errorf("%q is neither a folder nor a built-in family; %s", filepath.Join(base, name), hint)
	}
	return folder, err
}

// Files reads the .tev files and the solution, by slash-separated path, without
// litter. Text has no byte order mark and has LF line ends. Links to files are followed.
func (f Folder) Files() (map[string][]byte, error) {
	files, budget := map[string][]byte{}, int64(maxBytes)
	var add func(dir string) error
	add = func(dir string) error {
		entries, err := fs.ReadDir(f, dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			if isLitter(entry.Name()) || dir == "." && name != SolutionDir && path.Ext(name) != ".tev" {
				continue
			}
			info, err := fs.Stat(f, name)
			switch {
			case err != nil:
			case info.IsDir() && (name == SolutionDir || entry.IsDir() && dir != "."):
				err = add(name)
			case !info.Mode().IsRegular() || !utf8.ValidString(name):
				err = fmt.Errorf("%q is not a plain file with a UTF-8 name: replace or remove it", name)
			case info.Size() > budget || len(files) == maxFiles:
				err = fmt.Errorf("%s takes the family past %d MiB or %d files: keep data out of %s/", name, maxBytes>>20, maxFiles, SolutionDir)
			default:
				budget -= info.Size()
				files[name], err = fs.ReadFile(f, name)
				files[name] = normalize(files[name])
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	if err := add("."); err != nil {
		return nil, fmt.Errorf("reading %s: %w", f.Name, err)
	}
	return files, nil
}

var litter = []string{
	"__pycache__", "*.pyc", ".mypy_cache", ".ruff_cache", ".pytest_cache", ".ipynb_checkpoints", ".venv",
	"*~", ".*.sw?", ".#*", "#*#", "*.bak", "*.orig", ".idea", ".vscode", ".git",
	".DS_Store", "._*", "Thumbs.db", "desktop.ini",
}

func isLitter(name string) bool {
	return slices.ContainsFunc(litter, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // the patterns are well formed
		return matched
	})
}

func normalize(content []byte) []byte {
	if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		return content
	}
	return bytes.ReplaceAll(bytes.TrimPrefix(content, []byte("\uFEFF")), []byte("\r\n"), []byte("\n"))
}
