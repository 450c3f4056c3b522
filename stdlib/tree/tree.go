// Package tree packs a folder into one string of bytes, so that it is sent, hashed, cached and recorded as a file is.
//
// A path that ends in a slash names such a folder. Its bytes are, for each plain file in the order
// of the paths: the mode, the path's length, the path, the content's length and the content. The
// numbers are unsigned varints. Episode records hold these bytes, so the layout cannot change.
package tree

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"slices"
	"strings"
)

// DefaultMode is that of a file whose mode is not stated.
const DefaultMode = 0o644

// File is one plain file.
type File struct {
	Path    string // slash-separated, from the folder
	Mode    uint32 // as chmod takes it
	Content []byte
}

// IsFolder reports whether the path of an input or output names a folder.
func IsFolder(path string) bool { return strings.HasSuffix(path, "/") }

// Pack gives the bytes of a folder. They are never nil.
func Pack(files []File) []byte {
	packed := []byte{}
	for _, file := range slices.SortedStableFunc(slices.Values(files), func(a, b File) int { return strings.Compare(a.Path, b.Path) }) {
		packed = binary.AppendUvarint(packed, uint64(file.Mode))
		packed = append(binary.AppendUvarint(packed, uint64(len(file.Path))), file.Path...)
		packed = append(binary.AppendUvarint(packed, uint64(len(file.Content))), file.Content...)
	}
	return packed
}

// ErrMalformed is for bytes that no folder packs to.
var ErrMalformed = errors.New("is not a folder of plain files")

// Unpack is the inverse of [Pack]. The files can all be written under one folder, and share the given bytes.
func Unpack(packed []byte) (files []File, err error) {
	number := func() uint64 {
		n, size := binary.Uvarint(packed)
		if size <= 0 {
			err, packed = ErrMalformed, nil
			return 0
		}
		packed = packed[size:]
		return n
	}
	field := func() (content []byte) {
		if n := number(); n <= uint64(len(packed)) {
			content, packed = packed[:n:n], packed[n:]
		} else {
			err = ErrMalformed
		}
		return content
	}
	paths := map[string]bool{}
	for len(packed) > 0 {
		mode, path := number(), string(field())
		files = append(files, File{path, uint32(mode), field()})
		if err != nil || len(files) > MaxEntries || mode > 0o7777 || !plain(path, paths) || len(files) > 1 && path < files[len(files)-2].Path {
			return nil, ErrMalformed
		}
		paths[path] = true
	}
	return files, nil
}

// The limits of a folder.
const (
	MaxEntries   = 2000 // files and folders
	MaxPathBytes = 200
	MaxBytes     = 32 << 20
)

// plain reports whether a path stays in its folder, and neither is nor lies under an earlier file.
func plain(path string, earlier map[string]bool) bool {
	for i, c := range path + "/" {
		if c == 0 || c == '/' && earlier[path[:i]] {
			return false
		}
	}
	return fs.ValidPath(path) && path != "." && len(path) <= MaxPathBytes
}
