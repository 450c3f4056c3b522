// Package families holds the built-in task families, one folder each.
package families

import (
	"embed"
	"io/fs"
	"slices"
)

//go:embed all:*
var tree embed.FS

// Names lists the built-in families in order.
func Names() []string {
	var names []string
	entries, _ := tree.ReadDir(".") // the root of an embedded tree always exists
	for _, entry := range entries {
		if sources, _ := fs.Glob(tree, entry.Name()+"/*.tev"); len(sources) > 0 {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Folder is the folder of a built-in family.
func Folder(name string) (fs.FS, bool) {
	folder, err := fs.Sub(tree, name)
	return folder, err == nil && slices.Contains(Names(), name)
}
