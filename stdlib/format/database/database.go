// Package database opens and builds SQLite files wholly in memory, touching no file system.
//
// SQLite itself recovers the WAL or journal, parses the schema and can read any
// table. Ordinary tables can also be read straight from their pages, which is
// several times faster; see [Table.Leaves]. Errors of reading are predicates:
// "is a view, not a table".
package database

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync/atomic"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"
)

const (
	mainFile = "main.db"
	// spareBytes is what a query may produce, or SQLite allocate, beyond what the file's size accounts for.
	spareBytes = 64 << 20
)

// ErrTooSlow reports that the context given to Open has ended.
var ErrTooSlow = errors.New("takes too long to read")

// DB is a database in memory. It serves one goroutine, except where a method says otherwise.
type DB struct {
	conn     *sqlite3.Conn
	main     *file
	vfsName  string
	pageSize int
	maxText  int // how many bytes of text one query may return
}

var connections atomic.Int64

// Open reads a database as sqlite3 would find it beside its WAL and rollback
// journal, either of which may be empty. It never changes the three slices.
func Open(ctx context.Context, data, wal, journal []byte) (*DB, error) {
	// A hot journal may be about to restore the header.
	if !bytes.HasPrefix(data, []byte("SQLite format 3\x00")) && len(journal) == 0 {
		return nil, errors.New("is not a SQLite database")
	}
	size := int64(len(data) + len(wal) + len(journal))
	fs := &files{named: map[string]*file{}, maxSize: size + spareBytes}
	fs.add(mainFile+"-wal", wal)
	fs.add(mainFile+"-journal", journal)
	db, err := connect(sqlite3.WithMaxMemory(ctx, min(4*size+spareBytes, 1<<30)), fs, data)
	if err != nil {
		return nil, explain(err)
	}
	db.conn.SetInterrupt(ctx)
	db.maxText = int(2*size) + spareBytes
	if err := db.settle(); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// Create starts an empty database, to be filled by AddTable.
func Create() (*DB, error) {
	db, err := connect(context.Background(), &files{named: map[string]*file{}, maxSize: math.MaxInt}, nil)
	if err != nil {
		return nil, err
	}
	if err := db.conn.Exec("PRAGMA journal_mode=OFF; PRAGMA foreign_keys=OFF"); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func connect(ctx context.Context, fs *files, data []byte) (*DB, error) {
	db := &DB{main: fs.add(mainFile, data), vfsName: fmt.Sprint("tev", connections.Add(1))}
	vfs.Register(db.vfsName, fs)
	var err error
	if db.conn, err = sqlite3.OpenContext(ctx, "file:"+mainFile+"?vfs="+db.vfsName); err != nil {
		db.Close()
	}
	return db, err
}

// settle distrusts the file, and folds the WAL or journal into it.
func (db *DB) settle() error {
	for setting, on := range map[sqlite3.DBConfig]bool{
		sqlite3.DBCONFIG_DEFENSIVE:        true,
		sqlite3.DBCONFIG_NO_CKPT_ON_CLOSE: true,
		sqlite3.DBCONFIG_TRUSTED_SCHEMA:   false,
		sqlite3.DBCONFIG_ENABLE_VIEW:      false,
		sqlite3.DBCONFIG_ENABLE_TRIGGER:   false,
	} {
		if _, err := db.conn.Config(setting, on); err != nil {
			return explain(err)
		}
	}
	db.conn.Limit(sqlite3.LIMIT_SQL_LENGTH, 1<<20)
	db.conn.Limit(sqlite3.LIMIT_VDBE_OP, 25_000)
	db.conn.Limit(sqlite3.LIMIT_LIKE_PATTERN_LENGTH, 100)
	db.conn.Limit(sqlite3.LIMIT_ATTACHED, 0)
	// With an exclusive lock, a WAL needs no shared memory.
	err := db.conn.Exec(`PRAGMA locking_mode=EXCLUSIVE; PRAGMA cell_size_check=ON;
		PRAGMA wal_checkpoint(TRUNCATE); PRAGMA query_only=ON`)
	if err != nil {
		return explain(err)
	}
	var pages int64
	if err := db.query("PRAGMA page_count", func(row []Value) { pages = row[0].Int }); err != nil {
		return err
	}
	if err := db.query("PRAGMA page_size", func(row []Value) { db.pageSize = int(row[0].Int) }); err != nil {
		return err
	}
	if int64(len(db.main.data)) < pages*int64(db.pageSize) {
		return errors.New("is a damaged SQLite database: its last page is cut short")
	}
	return nil
}

// Bytes is the database file.
func (db *DB) Bytes() []byte { return db.main.data }

// Close frees the connection. Strings that were read stay valid.
func (db *DB) Close() {
	_ = db.conn.Close() // nothing is left to write
	vfs.Unregister(db.vfsName)
}

// Quote spells a name for SQL.
func Quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func explain(err error) error {
	switch {
	case errors.Is(err, sqlite3.INTERRUPT), errors.Is(err, context.DeadlineExceeded):
		return ErrTooSlow
	case errors.Is(err, sqlite3.NOTADB):
		return errors.New("is not a SQLite database")
	case errors.Is(err, sqlite3.CORRUPT):
		return fmt.Errorf("is a damaged SQLite database: %.200s", strings.TrimPrefix(err.Error(), "sqlite3: "))
	}
	return fmt.Errorf("cannot be read by SQLite: %.200s", strings.TrimPrefix(err.Error(), "sqlite3: "))
}
