// Package format reads and writes the files of a task.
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
)

// Part is one table or record of a file. Only a SQLite file has several.
type Part struct {
	// Name is the table's name in a database, and the name by which columns reference it.
	Name string
	// Record marks a single row: in JSON an object, not an array of them.
	Record bool
	// Table holds the expected rows. Reading uses only its type.
	Table *table.Table
}
