package database

import (
	"errors"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
)

// Table is what the schema says of one table.
type Table struct {
	Columns []Column
	Primary []string
	// Unique has the columns of each index that is unique over all rows, and of the primary key.
	Unique  [][]string
	Foreign []ForeignKey

	db        *DB
	name      string
	root      int64
	rowid     int  // the position of the column that is the rowid, or -1
	generated bool // some column is generated
	computed  bool // some generated column is not stored
}

// Column is a column's name and declared type.
type Column struct{ Name, Type string }

// ForeignKey is a reference by one column. Target is empty when it is left to the parent's primary key.
type ForeignKey struct{ Column, Parent, Target string }

// notATable is an error that the schema alone decides.
type notATable string

func (e notATable) Error() string { return string(e) }

// Table finds an ordinary table of an opened database by name, in any case. Its slices must not be changed.
func (db *DB) Table(name string) (*Table, error) {
	if known, ok := db.schema.answers.Load(name); ok {
		return known.(answer).in(db)
	}
	t, err := db.describe(name)
	var a answer
	switch {
	case err == nil:
		a.table = *t
		a.table.db = nil
	case errors.As(err, new(notATable)):
		a.err = err
	default:
		return nil, err
	}
	db.schema.answers.Store(name, a)
	return t, err
}

func (db *DB) describe(name string) (*Table, error) {
	if err := db.start(); err != nil {
		return nil, err
	}
	t, kind := &Table{db: db, rowid: -1}, ""
	err := db.query("SELECT lower(type), name, rootpage FROM sqlite_schema WHERE lower(type) IN ('table', 'view') AND name = "+
		sqlite3.Quote(name)+" COLLATE NOCASE", func(row []Value) { kind, t.name, t.root = row[0].Text, row[1].Text, row[2].Int })
	switch {
	case err != nil:
		return nil, err
	case kind == "":
		return nil, notATable("is missing")
	case kind == "view":
		return nil, notATable("is a view, not a table")
	case t.root == 0:
		return nil, notATable("is a virtual table, not an ordinary one")
	}
	for _, read := range []func() error{t.readColumns, t.readIndexes, t.readForeignKeys} {
		if err := read(); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// pragma uses the statement form, since a table could hide the function of the same name.
func (t *Table) pragma(pragma, name string, visit func(row []Value)) error {
	return t.db.query("PRAGMA "+pragma+"("+Quote(name)+")", visit)
}

func (t *Table) readColumns() error {
	const name, declared, primary, hidden = 1, 2, 5, 6
	const computedOnReading = 2
	return t.pragma("table_xinfo", t.name, func(row []Value) {
		if row[primary].Int > 0 {
			t.Primary, t.rowid = append(t.Primary, row[name].Text), len(t.Columns)
		}
		t.Columns = append(t.Columns, Column{row[name].Text, row[declared].Text})
		t.generated = t.generated || row[hidden].Int != 0
		t.computed = t.computed || row[hidden].Int == computedOnReading
	})
}

func (t *Table) readIndexes() error {
	const name, unique, origin, partial = 1, 2, 3, 4
	var indexes []string
	err := t.pragma("index_list", t.name, func(row []Value) {
		if row[origin].Text == "pk" {
			t.rowid = -1 // a primary key that is the rowid needs no index
		} else if row[unique].Int != 0 && row[partial].Int == 0 {
			indexes = append(indexes, row[name].Text)
		}
	})
	if err != nil {
		return err
	}
	if t.Primary != nil {
		t.Unique = append(t.Unique, t.Primary)
	}
	for _, index := range indexes {
		var columns []string // an expression has an empty name
		if err := t.pragma("index_info", index, func(row []Value) { columns = append(columns, row[2].Text) }); err != nil {
			return err
		}
		t.Unique = append(t.Unique, columns)
	}
	return nil
}

func (t *Table) readForeignKeys() error {
	const sequence, parent, from, to = 1, 2, 3, 4
	return t.pragma("foreign_key_list", t.name, func(row []Value) {
		switch row[sequence].Int {
		case 0:
			t.Foreign = append(t.Foreign, ForeignKey{row[from].Text, row[parent].Text, row[to].Text})
		case 1: // the key has several columns after all
			t.Foreign = t.Foreign[:len(t.Foreign)-1]
		}
	})
}

// hasRealAffinity follows section 3.1 of SQLite's "Datatypes In SQLite".
func (c Column) hasRealAffinity() bool {
	declared := []byte(c.Type)
	for i, b := range declared {
		if 'a' <= b && b <= 'z' {
			declared[i] -= 'a' - 'A'
		}
	}
	mentions := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(string(declared), word) })
	}
	return !mentions("INT", "CHAR", "CLOB", "TEXT", "BLOB") && mentions("REAL", "FLOA", "DOUB")
}
