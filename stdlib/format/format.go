// Package format reads and writes the files of a task.
//
// Outputs are typed: [Write] makes the reference file, [Read] reads an agent's,
// and [Describe] says what Read demands. Inputs pass through a [Grid] of text,
// so that they can be corrupted before they are written.
package format

import "github.com/tev/tev/stdlib/table"

// Format is a file format, spelled as in the language.
type Format string

// The formats.
const (
	CSV    Format = "csv"
	TSV    Format = "tsv"
	JSON   Format = "json"
	JSONL  Format = "jsonl"
	SQLite Format = "sqlite"
	Text   Format = "text"
	Bytes  Format = "bytes"
	YAML   Format = "yaml"
	// Tree is a folder, packed as package tree does.
	Tree Format = "tree"
	// Program is the results of a program's cases, as JSON Lines. The runtime puts them in place of its folder.
	Program Format = "program"
)

// BuiltIn lists the formats that every family has. [Extern] adds others.
var BuiltIn = []Format{CSV, TSV, JSON, JSONL, YAML, SQLite, Text, Bytes, Tree, Program}

// Part is one table or record of a file. Only a SQLite file has several.
type Part struct {
	// Name is the table's name in a database, and the name by which columns reference it.
	Name string
	// Record marks a single row: in JSON an object, not an array of them.
	Record bool
	// Table holds the expected rows. Reading uses its type, and its size to set limits.
	Table *table.Table
}

// Content is a file, with those beside it that belong to it.
type Content struct{ Data, WAL, Journal []byte }

const (
	walSuffix     = "-wal"
	journalSuffix = "-journal"
)

// Siblings lists the other files that may hold part of the one at path.
func (f Format) Siblings(path string) []string {
	if f != SQLite {
		return nil
	}
	return []string{path + walSuffix, path + journalSuffix}
}

// ContentOf gathers a file and its siblings. lookup gives nil for a file that does not exist.
func ContentOf(path string, lookup func(path string) []byte) Content {
	return Content{Data: lookup(path), WAL: lookup(path + walSuffix), Journal: lookup(path + journalSuffix)}
}

func (f Format) separator() byte {
	if f == TSV {
		return '\t'
	}
	return ','
}
