package database

import (
	"errors"
	"fmt"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// Class is one of SQLite's storage classes.
type Class uint8

// The storage classes.
const (
	Null Class = iota
	Integer
	Real
	Text
	Blob
)

// Value is one cell. Only the field that suits its class is set.
type Value struct {
	Class Class
	Int   int64
	Float float64
	Text  string // of a Text or Blob
}

// maxComputed bounds the values of a table whose columns are computed on reading,
// since SQLite cannot be interrupted inside one function call.
const maxComputed = 32 << 10

// Scan visits the given columns of each row, in the order of the table itself.
// The slice is reused. An error from visit ends the scan and is returned.
func (t *Table) Scan(columns []int, visit func(row []Value) error) error {
	if err := t.db.start(); err != nil {
		return err
	}
	names := make([]string, len(columns))
	for i, position := range columns {
		names[i] = Quote(t.Columns[position].Name)
	}
	if t.computed {
		defer t.db.conn.Limit(sqlite3.LIMIT_LENGTH, t.db.conn.Limit(sqlite3.LIMIT_LENGTH, maxComputed))
	}
	return t.db.scan(fmt.Sprintf("SELECT %s FROM %s NOT INDEXED", strings.Join(names, ", "), Quote(t.name)), visit)
}

func (db *DB) query(sql string, visit func(row []Value)) error {
	return db.scan(sql, func(row []Value) error {
		visit(row)
		return nil
	})
}

func (db *DB) scan(sql string, visit func(row []Value) error) error {
	stmt, _, err := db.conn.Prepare(sql)
	if err != nil {
		return explain(err)
	}
	defer func() { _ = stmt.Close() }() // it would only repeat stmt.Err
	var arena strings.Builder
	room := int(2*db.size) + spareBytes // bytes of text that one query may return
	keep := func(text []byte) string {
		if room -= len(text); arena.Cap()-arena.Len() < len(text) {
			block := min(2*arena.Cap(), 1<<20)
			arena.Reset()
			arena.Grow(max(len(text), block))
		}
		arena.Write(text)
		return arena.String()[arena.Len()-len(text):]
	}
	row := make([]Value, stmt.ColumnCount())
	for stmt.Step() {
		for i := range row {
			switch stmt.ColumnType(i) {
			case sqlite3.INTEGER:
				row[i] = Value{Class: Integer, Int: stmt.ColumnInt64(i)}
			case sqlite3.FLOAT:
				row[i] = Value{Class: Real, Float: stmt.ColumnFloat(i)}
			case sqlite3.TEXT:
				row[i] = Value{Class: Text, Text: keep(stmt.ColumnRawText(i))}
			case sqlite3.BLOB:
				row[i] = Value{Class: Blob, Text: keep(stmt.ColumnRawBlob(i))}
			default:
				row[i] = Value{}
			}
			if room < 0 {
				return errors.New("yields far more text than the file holds")
			}
		}
		if err := visit(row); err != nil {
			return err
		}
	}
	if err := stmt.Err(); err != nil {
		return explain(err)
	}
	return nil
}

// AddTable creates a table from the SQL of its columns and constraints, and
// inserts n rows, each of which fill sets from NULLs.
func (db *DB) AddTable(name string, columns, constraints []string, n int, fill func(i int, row []Value)) error {
	definitions := strings.Join(append(columns[:len(columns):len(columns)], constraints...), ",\n  ")
	if err := db.conn.Exec(fmt.Sprintf("BEGIN; CREATE TABLE %s (\n  %s\n)", Quote(name), definitions)); err != nil {
		return fmt.Errorf("table %s: %w", name, err)
	}
	stmt, _, err := db.conn.Prepare(fmt.Sprintf("INSERT INTO %s VALUES (?%s)", Quote(name), strings.Repeat(", ?", len(columns)-1)))
	if err != nil {
		return fmt.Errorf("table %s: %w", name, err)
	}
	defer func() { _ = stmt.Close() }() // it would only repeat the error of Exec
	row := make([]Value, len(columns))
	for i := range n {
		clear(row)
		fill(i, row)
		if err := insert(stmt, row); err != nil {
			return fmt.Errorf("table %s, row %d: %w", name, i+1, err)
		}
	}
	return db.conn.Exec("COMMIT")
}

func insert(stmt *sqlite3.Stmt, row []Value) (err error) {
	for i, v := range row {
		switch v.Class {
		case Integer:
			err = stmt.BindInt64(i+1, v.Int)
		case Real:
			err = stmt.BindFloat(i+1, v.Float)
		case Text:
			err = stmt.BindText(i+1, v.Text)
		case Blob:
			err = stmt.BindBlob(i+1, []byte(v.Text))
		case Null:
			err = stmt.BindNull(i + 1)
		}
		if err != nil {
			return err
		}
	}
	return stmt.Exec()
}
