package score

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

type order struct {
	_        [1]byte
	ID       int64
	Day      value.Date
	SKU      string
	Quantity int64
	Price    float64
}

func (*order) Describe() (string, []table.Column) {
	return "order", []table.Column{{Name: "id", Key: true}, {Name: "day"}, {Name: "sku"}, {Name: "quantity"}, {Name: "price", Within: 0.01}}
}

type item struct {
	_     [1]byte
	Name  string
	Share float64
}

func (*item) Describe() (string, []table.Column) {
	return "item", []table.Column{{Name: "name", Key: true}, {Name: "share"}}
}

type report struct {
	_      [1]byte
	Total  int64
	Note   value.Optional[string]
	Items  []*item
	Counts map[string]int64
	Steps  []int64
}

func (*report) Describe() (string, []table.Column) {
	return "report", []table.Column{{Name: "total"}, {Name: "note"}, {Name: "items", Within: 1, Relative: true}, {Name: "counts"}, {Name: "steps"}}
}

func read[R any](f format.Format, record bool, text string) *table.Table {
	part := format.Part{Name: "t", Record: record, Table: &table.Table{Type: table.TypeOf[*R]()}}
	return format.Read(f, "out", format.Content{Data: []byte(text)}, []format.Part{part}, time.Now().Add(time.Minute))[0]
}

// orders reads rows of id, quantity and price, separated by spaces.
func orders(rows string) *table.Table {
	text := "day,sku,id,quantity,price\n"
	for row := range strings.FieldsSeq(rows) {
		text += "2025-01-01,P1," + row + "\n"
	}
	return read[order](format.CSV, false, text)
}

func expectResult(t *testing.T, got Result, right, given, wanted float64) {
	t.Helper()
	want := Result{right / given, right / wanted, 2 * right / (given + wanted)}
	for _, share := range []*float64{&want.Precision, &want.Recall, &want.F1} {
		if math.IsNaN(*share) {
			*share = 1
		}
	}
	if got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func expectNotes(t *testing.T, n *Notes, want string) {
	t.Helper()
	if got := n.String(); !strings.Contains(got, want) || want == "" && got != "" {
		t.Errorf("the notes are\n%s\nwant\n%s", got, want)
	}
}
