package format

import (
	"bytes"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tev/tev/stdlib/table"
)

var tableFormats = []Format{CSV, TSV, JSON, JSONL, SQLite}

func TestWriteReadsBack(t *testing.T) {
	for _, f := range tableFormats {
		for _, part := range []Part{partOf(samples...), partOf[everything](), recordOf(samples[1]), partOf(&note{}, &note{Text: " "})} {
			data := mustWrite(t, f, part)
			if got := readOne(f, string(data), part); exact(got) != exact(part.Table) || got.Reading.Lacking != nil {
				t.Errorf("%s:\n got %s, lacking %v\nwant %s", f, exact(got), got.Reading.Lacking, exact(part.Table))
			}
			if !bytes.Equal(data, mustWrite(t, f, part)) {
				t.Errorf("%s: a second writing differs", f)
			}
		}
	}
}

func TestWrittenText(t *testing.T) {
	lacking := &item{ID: 2}
	table.SetAbsent(table.Row(lacking), 0)
	items := partOf(&item{ID: 1, Name: "a,b"}, lacking)
	for _, c := range []struct {
		format Format
		part   Part
		want   string
	}{
		{CSV, items, "id,name,size\n1,\"a,b\",\n,,\n"},
		{TSV, items, "id\tname\tsize\n1\ta,b\t\n\t\t\n"},
		{JSON, items, "[\n{\"id\":1,\"name\":\"a,b\",\"size\":null},\n{\"name\":\"\",\"size\":null}\n]\n"},
		{JSON, recordOf(&note{}), "{\"text\":\"\"}\n"},
		{Text, recordOf(&note{Text: "a"}), "a\n"},
		{Bytes, recordOf(&note{Text: "a"}), "a"},
	} {
		if got := string(mustWrite(t, c.format, c.part)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.format, got, c.want)
		}
	}
}

func TestPythonRewritesReadTheSame(t *testing.T) {
	sample := *samples[1]
	sample.Text = strings.ReplaceAll(sample.Text, "\x00", "") // older versions of csv refuse it
	part := partOf(samples[0], &sample, samples[2])
	rewriteCSV := func(dialect, options string) string {
		return "import csv\nrows = list(csv.reader(open('out', newline='', encoding='utf-8'), '" + dialect + "'))\n" +
			"with open('out', 'w', newline='', encoding='utf-8-sig') as f: csv.writer(f, '" + dialect + "'" + options + ").writerows(r[::-1] for r in rows)"
	}
	for f, script := range map[Format]string{
		CSV:  rewriteCSV("excel", ", quoting=csv.QUOTE_ALL"),
		TSV:  rewriteCSV("excel-tab", ""),
		JSON: "import json\nrows = json.load(open('out', 'rb'))\nwith open('out', 'w') as f: json.dump(rows, f, indent=2, sort_keys=True)",
		SQLite: "import sqlite3\ndb = sqlite3.connect('out')\nassert db.execute('PRAGMA integrity_check').fetchall() == [('ok',)]\n" +
			"assert db.execute('SELECT flag, ratio, raw, day FROM everything WHERE flag').fetchall() == [(1, 0.1, b'\\xff\\0', '2024-10-04')]\ndb.execute('VACUUM')",
	} {
		got := Read(f, "out", python(t, mustWrite(t, f, part), script), []Part{part}, time.Time{})[0]
		if exact(got) != exact(part.Table) {
			t.Errorf("%s:\n got %s\nwant %s", f, exact(got), exact(part.Table))
		}
	}
}

func TestWrittenDatabaseHasTheDescribedConstraints(t *testing.T) {
	parts := []Part{partOf(&sale{Key: 1, Item: 7}), partOf(&item{ID: 7})}
	for _, got := range Read(SQLite, "out", Content{Data: mustWrite(t, SQLite, parts...)}, parts, time.Time{}) {
		if len(got.Rows) != 1 || got.Reading.Lacking != nil {
			t.Errorf("%s: %s", got.Label, summary(got))
		}
	}
	want := "Table `sales` declares `PRIMARY KEY (sale_key)`, `UNIQUE (day, shop)`, `FOREIGN KEY (item) REFERENCES items (id)`."
	if got := Describe(SQLite, parts); !slices.Contains(got, want) {
		t.Errorf("described as %q", got)
	}
	if got := Describe(SQLite, parts[:1]); strings.Contains(strings.Join(got, ""), "FOREIGN") {
		t.Errorf("a table outside the database is referenced: %q", got)
	}
	if _, err := Write(SQLite, []Part{partOf(&item{}, &item{})}); err == nil || !strings.Contains(err.Error(), "table items, row 2") {
		t.Errorf("a repeated key: %v", err)
	}
}

func gridReadsBack(t *testing.T, f Format, g *Grid) *Grid {
	t.Helper()
	data, err := WriteGrids(f, g)
	if err != nil {
		t.Fatalf("%s: %v", f, err)
	}
	got, err := ReadGrids(f, data, g)
	if err != nil {
		t.Fatalf("%s: %v", f, err)
	}
	if diff := cmp.Diff(g, got[0], cmpopts.IgnoreFields(Grid{}, "Types"), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s: %s", f, diff)
	}
	return got[0]
}

var damagedCells = []string{"", " 1", "007", "3.0", "-0", "1e5", "1", "True", "null", "[1, 2]", "{}\n", `{"a":1,"a":2}`, "QQ==", `"`, "\ufeff"}

func damagedGrid(text string) *Grid {
	g := Render(table.TypeOf[*everything](), table.Erase(samples), nil)
	for _, texts := range g.Columns {
		texts[2] = text
	}
	return g
}

func TestGridsReadBack(t *testing.T) {
	for _, f := range tableFormats {
		for _, part := range []Part{partOf(samples...), partOf[everything](), recordOf(samples[1]), partOf(&note{})} {
			g := Render(part.Table.Type, part.Table.Rows, nil)
			g.Record = part.Record
			rows, err := ParseGrid(gridReadsBack(t, f, g), part.Table.Type)
			if got := exact(&table.Table{Type: part.Table.Type, Rows: rows}); err != nil || got != exact(part.Table) {
				t.Errorf("%s: %s, %v", f, got, err)
			}
		}
		for _, text := range damagedCells {
			gridReadsBack(t, f, damagedGrid(text))
		}
	}
}

func TestGridCellsKeepTheirTypeWhileTheyCan(t *testing.T) {
	g := Render(table.TypeOf[*item](), table.Erase([]*item{{ID: 1, Name: "2"}, {}}), []int{2, 0, 1})
	g.Columns[0][1], g.Columns[1][1] = "1.50", "$3"
	data, err := WriteGrids(JSONL, g)
	if want := "{\"size\":null,\"id\":1,\"name\":\"2\"}\n{\"size\":1.50,\"id\":\"$3\",\"name\":\"\"}\n"; err != nil || string(data) != want {
		t.Errorf("got %s, %v", data, err)
	}
	if data, err = WriteGrids(SQLite, g); err != nil {
		t.Fatal(err)
	}
	python(t, data, "import sqlite3\nassert sqlite3.connect('out').execute('SELECT * FROM items').fetchall() == [(None, 1, '2'), ('1.50', '$3', '')]")
}

func TestGridErrors(t *testing.T) {
	second := func(_ any, err error) error { return err }
	items, header := table.TypeOf[*item](), []string{"id", "name", "size"}
	for want, err := range map[string]error{
		`row 1, column id: "x" is not an int`:                              second(ParseGrid(&Grid{Header: header, Columns: [][]string{{"x"}, {""}, {""}}}, items)),
		`there is no column "id" among "ID"`:                               second(ParseGrid(&Grid{Header: []string{"ID"}, Columns: [][]string{{}}}, items)),
		"the csv file has 1 cells on line 2, but 2 in its header":          second(ReadGrids(CSV, []byte("a,b\n1\n"), &Grid{})),
		`the jsonl file has the fields "b" in row 2, unlike its first row`: second(ReadGrids(JSONL, []byte("{\"a\":1}\n{\"b\":1}"), &Grid{})),
		`table t repeats the header "a"`:                                   second(WriteGrids(JSON, &Grid{Name: "t", Header: []string{"a", "a"}, Columns: [][]string{{}, {}}})),
		"a csv file holds one table, not 2":                                second(WriteGrids(CSV, &Grid{}, &Grid{})),
	} {
		if err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
