// Package stdlib holds the source of its sub-packages, which generated
// programs link, so that tev can compile a family with no checkout.
package stdlib

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

// Each pattern must match, so a deeper package needs one more; a test says
// when. A bare * would take in testdata, and fail on any empty folder.
//
//go:embed */*.go */*/*.go module/*.txt
var tree embed.FS

// Source returns a fresh copy of a module that holds the sub-packages without
// their tests. Keys are paths such as "stdlib/value/int.go", "go.mod" and
// "go.sum".
func Source() map[string][]byte {
	// A folder that holds a go.mod cannot be embedded, hence the suffix.
	files := map[string][]byte{"go.mod": read("module/go.mod.txt"), "go.sum": read("module/go.sum.txt")}
	_ = fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry.Name() == "testdata" {
			return fs.SkipDir
		}
		if path.Ext(name) == ".go" && !strings.HasSuffix(name, "_test.go") {
			files["stdlib/"+name] = read(name)
		}
		return nil
	})
	return files
}

func read(name string) []byte {
	data, err := tree.ReadFile(name)
	if err != nil {
		panic(err) // the file was embedded at build time
	}
	return data
}
