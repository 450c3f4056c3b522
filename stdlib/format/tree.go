package format

import (
	"encoding/json/v2"
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/tev/tev/stdlib/tree"
)

// treeRow is a file of a folder, as the language sees it.
type treeRow struct {
	Path    string  `json:"path"`
	Content *string `json:"content"` // absent unless it is text
	Mode    string  `json:"mode"`
}

func treeToJSON(packed []byte) ([]byte, error) {
	files, err := tree.Unpack(packed)
	rows := make([]treeRow, len(files))
	for i, file := range files {
		rows[i] = treeRow{Path: file.Path, Mode: fmt.Sprintf("%03o", file.Mode)}
		if utf8.Valid(file.Content) {
			rows[i].Content = new(string(file.Content))
		}
	}
	converted, _ := json.Marshal(rows) // all its text is UTF-8
	return converted, err
}

func treeFromJSON(converted []byte) ([]byte, error) {
	var rows []treeRow
	if err := json.Unmarshal(converted, &rows); err != nil {
		return nil, err
	}
	files := make([]tree.File, len(rows))
	for i, row := range rows {
		files[i] = tree.File{Path: row.Path, Mode: tree.DefaultMode}
		if row.Content != nil {
			files[i].Content = []byte(*row.Content)
		}
		if row.Mode != "" {
			mode, err := strconv.ParseUint(row.Mode, 8, 12)
			if files[i].Mode = uint32(mode); err != nil || mode&0o400 == 0 || fmt.Sprintf("%03o", mode) != row.Mode {
				return nil, fmt.Errorf("the mode %q of %s must be octal as in \"644\", and let its owner read", row.Mode, row.Path)
			}
		}
	}
	packed := tree.Pack(files)
	if _, err := tree.Unpack(packed); err != nil {
		return nil, errors.New("a folder has at most 2,000 files, whose paths are plain, relative, at most 200 bytes long and not under each other")
	}
	return packed, nil
}
