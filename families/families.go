// Package families holds the built-in task families, one folder each.
package families

import (
	"embed"
	"io/fs"
	"path"
	"slices"
)

//go:embed all:*
var tree embed.FS

// Names lists the built-in families in order. A folder that they only import has no file of its own name.
func Names() []string {
	var names []string
	entries, _ := tree.ReadDir(".") // the root of an embedded tree always exists
	for _, entry := range entries {
		if sources, _ := fs.Glob(tree, entry.Name()+"/"+entry.Name()+".tev"); len(sources) > 0 {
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

// Near is the folder at a path from a built-in family's own. One that lies outside them all is empty.
func Near(name, dir string) fs.FS {
	folder, err := fs.Sub(tree, path.Join(name, dir))
	if err != nil {
		return embed.FS{}
	}
	return folder
}
