package database

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tev/tev/stdlib/grade/lru"
)

const smallPage = 1024

func build(t *testing.T, sql string) []byte {
	t.Helper()
	db, err := Create()
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := db.conn.Exec(fmt.Sprintf("PRAGMA page_size=%d; %s", smallPage, sql)); err != nil {
		t.Fatal(err)
	}
	return db.Bytes()
}

// account is all that a reader learns of some tables, and whether that took SQLite.
func account(t *testing.T, data []byte) (text string, started bool) {
	db, err := Open(t.Context(), data, nil, nil)
	if err != nil {
		return err.Error(), true
	}
	defer db.Close()
	keep := func(row []Value) error {
		text += fmt.Sprintln(row)
		return nil
	}
	for _, name := range []string{"items", "shown", "absent"} {
		stored, err := db.Table(name)
		if text += fmt.Sprintln(name, err); err != nil {
			continue
		}
		text += fmt.Sprintln(stored.Columns, stored.Primary, stored.Unique, stored.Foreign)
		if leaves := stored.Leaves(); leaves == nil || stored.ScanLeaves(leaves, keep) != nil {
			text += fmt.Sprintln(stored.Scan([]int{0, 1}, keep))
		}
	}
	return text, db.conn != nil
}

func freshAccount(t *testing.T, data []byte) string {
	known := knownSchemas
	defer func() { knownSchemas = known }()
	knownSchemas = lru.New[string, *schema](knownBytes)
	text, _ := account(t, data)
	return text
}

const items = `CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT UNIQUE REFERENCES names); CREATE VIEW shown AS SELECT 1;
	INSERT INTO items VALUES (1, 'one');`

func TestAKnownSchemaNeedsNoSQLite(t *testing.T) {
	var many strings.Builder
	for i := range 60 {
		fmt.Fprintf(&many, "CREATE TABLE more%d (a, b);", i)
	}
	for _, c := range []struct {
		name, schema, change string
		starts               bool
	}{
		{"new rows", items, "INSERT INTO items VALUES (2, printf('%.600c', 'a')), (3, printf('%.600c', 'b'))", false},
		{"a schema of several pages", many.String() + items, "DELETE FROM items", false},
		{"a row that overflows", items, "INSERT INTO items VALUES (2, printf('%.3000c', 'a'))", true},
		{"a new column", items, "ALTER TABLE items ADD size", true},
		{"a change on a later page", many.String() + items, "ALTER TABLE items RENAME name TO nick", true},
		{"statistics", items + "ANALYZE;", "", true},
		{"a definition that overflows", items + "CREATE TABLE long (" + strings.Repeat("a", 2000) + ");", "", true},
	} {
		knownSchemas = lru.New[string, *schema](knownBytes)
		account(t, build(t, c.schema))
		data := build(t, c.schema+c.change)
		if got, started := account(t, data); got != freshAccount(t, data) || started != c.starts {
			t.Errorf("%s: SQLite started: %v, and gave\n%.500s", c.name, started, got)
		}
	}
}

func TestAKnownSchemaHidesNoDamage(t *testing.T) {
	whole := build(t, items)
	account(t, whole)
	var variants [][]byte
	for at := range headerBytes + 16 {
		for _, flip := range []byte{1, 4, 0xff} {
			data := slices.Clone(whole)
			data[at] ^= flip
			variants = append(variants, data)
		}
	}
	for size := smallPage / 2; size < len(whole); size += smallPage / 2 {
		admitted := slices.Clone(whole[:size])
		admitted[pageCountOffset+3] = byte(size / smallPage)
		variants = append(variants, whole[:size], admitted)
	}
	for i, data := range variants {
		got, _ := account(t, data)
		if want := freshAccount(t, data); got != want {
			t.Errorf("variant %d gives\n%s\nbut afresh\n%s", i, got, want)
		}
	}
}
