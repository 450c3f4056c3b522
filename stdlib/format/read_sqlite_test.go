package format

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tev/tev/stdlib/format/database"
	"github.com/tev/tev/stdlib/table"
)

const (
	createItems = "CREATE TABLE items (id INTEGER PRIMARY KEY, name TEXT, size REAL);"
	count5000   = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000) "
	fillItems   = count5000 + "INSERT INTO items SELECT i, 'item ' || i, i / 4.0 FROM n;"
)

func readItems(content Content) *table.Table {
	return Read(SQLite, "out", content, []Part{partOf(&item{})}, time.Time{})[0]
}

func TestReadSQLite(t *testing.T) {
	const loose = "CREATE TABLE items (id PRIMARY KEY, name, size); INSERT INTO items VALUES "
	for _, c := range []readCase{
		{"plain", createItems + "INSERT INTO items VALUES (-1, 'a', 2), (2, '', NULL)", "-1|a|2; 2||", ""},
		{"order, case and extras", "CREATE TABLE x (y); CREATE TABLE ITEMS (z, Size, NAME, Id INT PRIMARY KEY); INSERT INTO items VALUES (0, 2, 'a', 1)", "1|a|2", ""},
		{"affinity", loose + "('1', 12, '2.5'), (2.0, 1.5, 3)", "1|12|2.5; 2|1.5|3", ""},
		{"wrong types", loose + "(1.5, NULL, 1e999), ('x', x'61', x'')", "?|?|?; ?|?|?",
			`"x" is not an int; +Inf is not a double; 1.5 is not an int; NULL is not a string; a BLOB is not a double; a BLOB is not a string`},
		{"missing column and key", "CREATE TABLE items (id, name); INSERT INTO items VALUES (1, 'a')",
			"1|a|?; lacks column size, PRIMARY KEY (id)", "the column is missing"},
		{"without rowid", "CREATE TABLE items (name, size, id INTEGER PRIMARY KEY) WITHOUT ROWID; INSERT INTO items VALUES ('a', 2, 1)", "1|a|2", ""},
		{"key that is not the rowid", "CREATE TABLE items (id INTEGER PRIMARY KEY DESC, name, size); INSERT INTO items VALUES (7, 'a', 2)", "7|a|2", ""},
		{"column added later", "CREATE TABLE items (id INTEGER PRIMARY KEY, name); INSERT INTO items VALUES (1, 'a'); ALTER TABLE items ADD size DEFAULT 4", "1|a|4", ""},
		{"generated", "CREATE TABLE items (id INTEGER PRIMARY KEY, size AS (id * 2), x AS (zeroblob(1e5)), name); INSERT INTO items VALUES (1, 'a')", "1|a|2", ""},
		{"UTF-16 database", "PRAGMA encoding='UTF-16le';" + createItems + "INSERT INTO items VALUES (1, 'é', 2)", "1|é|2", ""},
		{"overflow page", createItems + "INSERT INTO items VALUES (1, hex(zeroblob(4000)), 2)", "1|" + strings.Repeat("0", 8000) + "|2", ""},
		{"strings in double quotes, and an extra virtual table", `CREATE VIRTUAL TABLE words USING fts5(w); CREATE TABLE items (id INTEGER PRIMARY KEY AUTOINCREMENT,
			name CHECK (name IN ("a", "b")), size); INSERT INTO items VALUES (1, 'a', 2)`, "1|a|2", ""},
		{"strict", "CREATE TABLE items (id INT PRIMARY KEY, name ANY, size REAL) STRICT; INSERT INTO items VALUES (1, 'a', 2)", "1|a|2", ""},
		{"missing", "CREATE TABLE other (x)", "! is missing", ""},
		{"other columns", "CREATE TABLE items (x)", "! has none of the columns id, name, size", ""},
		{"endless view", "CREATE VIEW items AS WITH RECURSIVE n(id) AS (SELECT 1 UNION ALL SELECT id FROM n) SELECT id FROM n", "! is a view, not a table", ""},
		{"virtual", "CREATE VIRTUAL TABLE items USING fts5(id, name, size)", "! is a virtual table, not an ordinary one", ""},
		{"not UTF-8", loose + "(1, CAST(x'ff' AS TEXT), 2)", `! has text that is not UTF-8 in column name: "\xff"`, ""},
		{"huge generated value", "CREATE TABLE items (id); INSERT INTO items VALUES (1); ALTER TABLE items ADD name AS (hex(zeroblob(1e8)))",
			"! cannot be read by SQLite: string or blob too big", ""},
		{"huge default", "CREATE TABLE items (id);" + count5000 + "INSERT INTO items SELECT i FROM n; ALTER TABLE items ADD name DEFAULT '" +
			strings.Repeat("x", 20_000) + "'", "! yields far more text than the file holds", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			got := readItems(sqlite(t, c.file))
			if summary(got) != c.want || flawsOf(got) != c.flaws || got.Label != "out: items" {
				t.Errorf("%s\n got %.200q, flaws %q\nwant %.200q, flaws %q", got.Label, summary(got), flawsOf(got), c.want, c.flaws)
			}
		})
	}
}

func TestConstraints(t *testing.T) {
	const columns = createItems + "CREATE TABLE sales (sale_key INTEGER, day, shop, item"
	const primary, natural, foreign = "PRIMARY KEY (sale_key)", "UNIQUE (day, shop)", "FOREIGN KEY (item) REFERENCES items (id)"
	for sql, lacking := range map[string][]string{
		", " + primary + ", " + natural + ", " + foreign + ")":                                       nil,
		" REFERENCES ITEMS, PRIMARY KEY (SALE_KEY)); CREATE UNIQUE INDEX i ON sales (Shop, day)":     nil,
		" REFERENCES items (name), PRIMARY KEY (day, shop))":                                         {primary, foreign},
		" REFERENCES other (id), PRIMARY KEY (sale_key, day), UNIQUE (day), UNIQUE (day,shop,item))": {primary, natural, foreign},
		", FOREIGN KEY (item, shop) REFERENCES items (id, name)); CREATE INDEX i ON sales (day, shop);" +
			"CREATE UNIQUE INDEX j ON sales (day, shop) WHERE 0; CREATE UNIQUE INDEX k ON sales (day, shop, item + 1)": {primary, natural, foreign},
	} {
		got := Read(SQLite, "out", sqlite(t, columns+sql), []Part{partOf[item](), partOf[sale]()}, time.Time{})[1].Reading
		if got.Declared != 8 || !slices.Equal(got.Lacking, lacking) {
			t.Errorf("%s: %+v", sql, got)
		}
	}
}

func TestRowsStillInTheWAL(t *testing.T) {
	content := sqlite(t, "PRAGMA journal_mode=WAL; PRAGMA cache_size=1;"+createItems+fillItems+"BEGIN; UPDATE items SET name = 'uncommitted'")
	data, wal := bytes.Clone(content.Data), bytes.Clone(content.WAL)
	if got := readItems(content); len(got.Rows) != 5000 || strings.Contains(summary(got), "uncommitted") {
		t.Errorf("%d rows: %.100s", len(got.Rows), summary(got))
	}
	if !bytes.Equal(data, content.Data) || !bytes.Equal(wal, content.WAL) {
		t.Error("reading changed the files")
	}
	for _, wal := range [][]byte{nil, []byte(strings.Repeat("junk", 5000))} {
		if got := readItems(Content{Data: data, WAL: wal}); got.Problem() != "is missing" {
			t.Errorf("without its WAL: %.100s", summary(got))
		}
	}
}

func TestHotJournalIsRolledBack(t *testing.T) {
	content := sqlite(t, "PRAGMA cache_size=1;"+createItems+fillItems+"BEGIN; UPDATE items SET name = 'uncommitted'")
	if !bytes.Contains(content.Data, []byte("uncommitted")) {
		t.Fatal("the transaction did not reach the database file")
	}
	if got := readItems(content); len(got.Rows) != 5000 || strings.Contains(summary(got), "uncommitted") {
		t.Errorf("%d rows: %.100s", len(got.Rows), summary(got))
	}
	const originalPages = 16
	binary.BigEndian.PutUint32(content.Journal[originalPages:], 1<<30)
	if got := readItems(content); !strings.HasPrefix(got.Problem(), "is a damaged SQLite database") {
		t.Errorf("a journal that claims terabytes: %.100s", summary(got))
	}
}

func TestDamagedDatabases(t *testing.T) {
	data := sqlite(t, createItems+fillItems).Data
	looped := bytes.Clone(data)
	binary.BigEndian.PutUint32(looped[4096+8:], 2) // the root's last child is the root
	for name, damaged := range map[string][]byte{
		"half": data[:len(data)/2], "one byte short": data[:len(data)-1], "header only": data[:100], "a loop": looped,
		"zeroed page": slices.Concat(data[:3*4096], make([]byte, 4096), data[4*4096:]),
	} {
		if got := readItems(Content{Data: damaged}); !strings.HasPrefix(got.Problem(), "is a damaged SQLite database") {
			t.Errorf("%s: %.100s", name, summary(got))
		}
	}
	if got := readItems(Content{Data: []byte("id,name\n")}); got.Problem() != "is not a SQLite database" {
		t.Errorf("text: %s", summary(got))
	}
}

func TestSlowGeneratedColumnMeetsTheDeadline(t *testing.T) {
	content := sqlite(t, "CREATE TABLE items (id);"+count5000+"INSERT INTO items SELECT i FROM n;"+
		"ALTER TABLE items ADD size AS (instr(hex(zeroblob(8000 + id)), hex(zeroblob(4000)) || 1))")
	got := Read(SQLite, "out", content, []Part{partOf(&item{})}, time.Now().Add(50*time.Millisecond))[0]
	if got.Problem() != "takes too long to read" {
		t.Errorf("%.100s", summary(got))
	}
}

// pagesAgree reports whether the items table was read from its pages, and fails if SQLite reads other values.
func pagesAgree(t *testing.T, data []byte) bool {
	db, err := database.Open(context.Background(), data, nil, nil)
	if err != nil {
		return false
	}
	defer db.Close()
	stored, err := db.Table("items")
	if err != nil {
		return false
	}
	var direct, queried []database.Value
	into := func(all *[]database.Value) func([]database.Value) error {
		return func(row []database.Value) error {
			*all = append(*all, row...)
			return nil
		}
	}
	if leaves := stored.Leaves(); leaves == nil || stored.ScanLeaves(leaves, into(&direct)) != nil {
		return false
	}
	if stored.Scan(everyPosition(len(stored.Columns)), into(&queried)) != nil {
		return false // damage that does not touch the rows, such as to a page's free list
	}
	if !slices.Equal(direct, queried) {
		t.Errorf("the pages hold %d values, and SQLite reads %d others", len(direct), len(queried))
	}
	return true
}

func TestPagesHoldWhatSQLiteReads(t *testing.T) {
	for _, setUp := range []string{"PRAGMA page_size=512", "PRAGMA page_size=65536", "PRAGMA auto_vacuum=FULL"} {
		content := sqlite(t, setUp+"; CREATE TABLE items (a DOUBLE, id INTEGER PRIMARY KEY, b, c FLOATING POINT, d VARCHAR, e);"+count5000+
			"INSERT INTO items SELECT i / 2.0, (i - 2500) << 51 | i, (1 - i % 2 * 2) << (i % 64), i % 3, hex(zeroblob(i % 90)), "+
			"CASE WHEN i % 5 THEN zeroblob(i % 3) END FROM n; DELETE FROM items WHERE c = 2; UPDATE items SET d = d || 'x' WHERE c = 1")
		if !pagesAgree(t, content.Data) {
			t.Errorf("%s: the table was not read from its pages", setUp)
		}
	}
}
