package format

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
	"unsafe"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

type item struct {
	_    [1]byte
	ID   int64
	Name string
	Size value.Optional[float64]
}

func (*item) Describe() (string, []table.Column) {
	return "items", []table.Column{{Name: "id", Key: true}, {Name: "name"}, {Name: "size"}}
}

type note struct {
	_    [1]byte
	Text string
}

func (*note) Describe() (string, []table.Column) { return "notes", []table.Column{{Name: "text"}} }

type report struct {
	_      [1]byte
	OK     bool
	Items  []*item
	Counts map[int64]int64
}

func (*report) Describe() (string, []table.Column) {
	return "report", []table.Column{{Name: "ok"}, {Name: "items"}, {Name: "counts"}}
}

type everything struct {
	_     [2]byte
	ID    int64
	Flag  bool
	Ratio float64
	Text  string
	Raw   value.Bytes
	Day   value.Date
	At    value.Timestamp
	Took  value.Duration
	Maybe value.Optional[int64]
	Tags  map[string][]int64
	Item  value.Optional[*item]
}

func (*everything) Describe() (string, []table.Column) {
	return "everything", []table.Column{{Name: "id", Header: `The "id", really`, Key: true}, {Name: "flag"}, {Name: "ratio"},
		{Name: "text"}, {Name: "raw"}, {Name: "day"}, {Name: "at"}, {Name: "took"}, {Name: "maybe"}, {Name: "tags"}, {Name: "item"}}
}

var samples = []*everything{
	{ID: -1 << 63},
	{ID: 2, Flag: true, Ratio: 0.1, Text: " a,\"b\"\t\r\nç\x00 ", Raw: "\xff\x00", Day: 20000, Took: 200*86400e9 + 1,
		At: value.Timestamp{Seconds: 1e9, Nanos: 5}, Maybe: value.Optional[int64]{Present: true},
		Tags: map[string][]int64{"b": {1, 2}, "a": nil}, Item: value.Optional[*item]{Value: &item{ID: 1, Name: "x"}, Present: true}},
	{ID: 1<<63 - 1, Ratio: 1e300, Text: "007"},
}

type sale struct {
	_    [1]byte
	Key  int64
	Day  value.Date
	Shop string
	Item int64
}

func (*sale) Describe() (string, []table.Column) {
	return "sales", []table.Column{{Name: "sale_key", Surrogate: true}, {Name: "day", Key: true}, {Name: "shop", Key: true},
		{Name: "item", References: "items"}}
}

func partOf[R any](rows ...*R) Part {
	t := table.TypeOf[*R]()
	return Part{Name: t.Name, Table: &table.Table{Type: t, Rows: table.Erase(rows)}}
}

func recordOf[R any](row *R) Part {
	part := partOf(row)
	part.Record = true
	return part
}

func readOne(f Format, data string, part Part) *table.Table {
	return Read(f, "out", Content{Data: []byte(data)}, []Part{part}, time.Time{})[0]
}

// summary puts a table on one line: its problem, or its rows with ? for an absent cell, and what it lacks.
func summary(t *table.Table) string {
	if t.Problem() != "" {
		return "! " + t.Problem()
	}
	var rows []string
	for _, row := range t.Rows {
		cells := slices.Repeat([]string{"?"}, len(t.Type.Columns))
		for i, column := range t.Type.Columns {
			if !table.Absent(row, i) {
				cells[i] = cell.Text(column.Type, column.Cell(row))
			}
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	if t.Reading != nil && t.Reading.Lacking != nil {
		rows = append(rows, "lacks "+strings.Join(t.Reading.Lacking, ", "))
	}
	return strings.Join(rows, "; ")
}

// exact tells apart all that summary may not, such as none and an empty string.
func exact(t *table.Table) string {
	var buf []byte
	for i := range t.Rows {
		buf = cell.AppendJSON(buf, t.Type, unsafe.Pointer(&t.Rows[i]))
	}
	return t.Problem() + string(buf)
}

func flawsOf(t *table.Table) string {
	var all []string
	for _, why := range t.Reading.Flaws {
		all = append(all, why)
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), "; ")
}

// python runs a script in a folder whose file "out" holds input, and gives that file afterwards.
func python(t testing.TB, input []byte, script string) Content {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "out"), input, 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.Command("python3", "-S", "-c", script)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return ContentOf("out", func(name string) []byte {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		return data
	})
}

// sqlite runs SQL in Python's sqlite3, and exits without closing the database.
func sqlite(t testing.TB, sql string) Content {
	t.Helper()
	return python(t, nil, "import sqlite3, os\ndb = sqlite3.connect('out', isolation_level=None)\n"+
		"db.executescript(r'''PRAGMA synchronous=OFF;"+sql+";''')\nos._exit(0)")
}

func mustWrite(t testing.TB, f Format, parts ...Part) []byte {
	t.Helper()
	data, err := Write(f, parts)
	if err != nil {
		t.Fatal(err)
	}
	return data
}
