package rewrite

import (
	"bytes"
	"testing"
	"time"

	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/grade"
	"github.com/tev/tev/stdlib/table"
)

type row struct {
	_    [1]byte
	ID   int64
	Name string
	Paid bool
	Mean float64
}

func (*row) Describe() (string, []table.Column) {
	return "rows", []table.Column{{Name: "id", Surrogate: true}, {Name: "name", Key: true}, {Name: "paid"}, {Name: "mean", Within: 1}}
}

var parts = []format.Part{{Name: "rows", Table: table.New("rows", &row{ID: 1, Name: `a"7`, Paid: true, Mean: 2}, &row{ID: 2, Name: "b", Mean: 1.5}).Table}}

func written(t *testing.T, f format.Format, style Style) map[string][]byte {
	files, err := Files([]grade.Output{{Path: "out", Format: f, Parts: parts}}, style, 1)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestAllRewritesShowInTheBytes(t *testing.T) {
	for f, want := range map[format.Format]string{
		format.CSV: "\ufeff" + `"MEAN","PAID","NAME","ID","tev_extra"` + "\r\n\r\n" +
			`"2.0","False","b","1000005.0","1000005.0"` + "\r\n\r\n" + `"2.5","True","a""7","1000004.0","1000004.0"` + "\r\n\r\n",
		format.JSONL: "\ufeff" + `{"MEAN":2.0,"PAID":false,"NAME":"b","ID":1000005.0,"tev_extra":1000005.0}` + "\r\n\r\n" +
			`{"MEAN":2.5,"PAID":true,"NAME":"a\"7","ID":1000004.0,"tev_extra":1000004.0}` + "\r\n\r\n",
	} {
		if got := string(written(t, f, All)["out"]); got != want {
			t.Errorf("%s: got %q", f, got)
		}
	}
}

func TestNoRewriteGivesTheReference(t *testing.T) {
	for _, f := range []format.Format{format.CSV, format.TSV, format.JSON, format.JSONL, format.SQLite} {
		if want, err := format.Write(f, parts); err != nil || !bytes.Equal(written(t, f, 0)["out"], want) {
			t.Errorf("%s differs: %v", f, err)
		}
	}
}

func TestRowsAreInTheWALAlone(t *testing.T) {
	files := written(t, format.SQLite, InWAL)
	for want, content := range map[int]format.Content{0: {Data: files["out"]}, 2: {Data: files["out"], WAL: files["out-wal"]}} {
		if got := format.Read(format.SQLite, "out", content, parts, time.Time{})[0]; got.Problem() != "" || len(got.Rows) != want {
			t.Errorf("got %d rows, want %d: %s", len(got.Rows), want, got.Problem())
		}
	}
}
