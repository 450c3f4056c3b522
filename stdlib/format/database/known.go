package database

import (
	"encoding/binary"
	"strings"
	"sync"

	"github.com/tev/tev/stdlib/grade/lru"
)

// Starting SQLite and parsing a schema takes longer than reading a small database's rows, and a
// schema changes far less often than they do. So what SQLite said of one is kept, by its exact bytes.

const (
	maxSchemaBytes = 256 << 10
	knownBytes     = 8 << 20
)

var knownSchemas = lru.New[string, *schema](knownBytes)

// A schema is one that SQLite has accepted, with its answers so far.
type schema struct {
	answers sync.Map // of answer, by the name that was asked for
}

type answer struct {
	table Table // of no database
	err   error
}

func (a answer) in(db *DB) (*Table, error) {
	if a.err != nil {
		return nil, a.err
	}
	a.table.db = db
	return &a.table, nil
}

// schemaKey is all of a file that SQLite looks at to describe its tables, or empty if that is not plain.
// It takes the page size from the header.
func (db *DB) schemaKey() string {
	image := db.main.data
	if len(image) < headerBytes {
		return ""
	}
	word := func(offset int) int64 { return int64(binary.BigEndian.Uint32(image[offset:])) }
	db.pageSize = int(binary.BigEndian.Uint16(image[pageSizeOffset:]))
	pages := word(pageCountOffset)
	whole := word(changesOffset) == word(validForOffset) && pages*int64(db.pageSize) == int64(len(image))
	if !whole || db.pageSize < 512 || image[reservedOffset] != 0 {
		return ""
	}
	var key []byte
	leaves := db.leaves(schemaRoot, func(page []byte) bool {
		key = append(key, page...)
		return len(key) <= maxSchemaBytes
	})
	const name, root = 1, 3
	rows := Table{Columns: make([]Column, 5), rowid: -1}
	err := rows.ScanLeaves(leaves, func(row []Value) error {
		// With the schema SQLite loads any statistics, which lie on other pages.
		statistics := strings.HasPrefix(strings.ToLower(row[name].Text), "sqlite_stat")
		if statistics || row[root].Class != Integer || row[root].Int < 0 || row[root].Int > pages {
			return ErrIrregular
		}
		return nil
	})
	if leaves == nil || err != nil {
		return ""
	}
	// These change with the rows, and the checks above cover all that they mean to a reader.
	clear(key[changesOffset:cookieOffset])
	clear(key[userVersionOffset:][:4])
	clear(key[validForOffset:headerBytes])
	return string(key)
}
