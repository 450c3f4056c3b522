// Package database opens and builds SQLite files wholly in memory, touching no file system.
//
// SQLite itself recovers the WAL or journal, parses the schema and can read any
// table. Ordinary tables can also be read straight from their pages, which is
// several times faster; see [Table.Leaves]. With a schema that it has parsed
// before, that needs no SQLite at all. Errors of reading are predicates:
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
	ctx      context.Context
	conn     *sqlite3.Conn // nil until SQLite is needed
	files    *files
	main     *file
	vfsName  string
	pageSize int
	size     int64 // of the file, its WAL and its journal
	schema   *schema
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
	db := &DB{ctx: ctx, files: fs, main: fs.add(mainFile, data), size: size, schema: &schema{}}
	key := ""
	if len(wal)+len(journal) == 0 {
		key = db.schemaKey()
	}
	if known, ok := knownSchemas.Get(key); ok {
		db.schema = known
		return db, nil
	}
	if err := db.start(); err != nil {
		return nil, err
	}
	if key != "" {
		knownSchemas.Put(key, db.schema, 4*int64(len(key)))
	}
	return db, nil
}

// start has SQLite open a file for reading, unless it has already.
func (db *DB) start() error {
	if db.conn != nil {
		return nil
	}
	if err := db.connect(sqlite3.WithMaxMemory(db.ctx, min(4*db.size+spareBytes, 1<<30))); err != nil {
		return explain(err)
	}
	db.conn.SetInterrupt(db.ctx)
	err := db.settle()
	if err != nil {
		db.Close()
	}
	return err
}

// Create starts an empty database, to be filled by AddTable.
func Create() (*DB, error) {
	fs := &files{named: map[string]*file{}, maxSize: math.MaxInt}
	db := &DB{files: fs, main: fs.add(mainFile, nil)}
	if err := db.connect(context.Background()); err != nil {
		return nil, err
	}
	if err := db.conn.Exec("PRAGMA journal_mode=OFF; PRAGMA foreign_keys=OFF"); err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

func (db *DB) connect(ctx context.Context) (err error) {
	db.vfsName = fmt.Sprint("tev", connections.Add(1))
	vfs.Register(db.vfsName, db.files)
	if db.conn, err = sqlite3.OpenContext(ctx, "file:"+mainFile+"?vfs="+db.vfsName); err != nil {
		db.Close()
	}
	return err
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
	db.conn = nil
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
