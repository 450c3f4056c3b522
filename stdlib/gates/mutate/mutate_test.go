package mutate

import (
	"slices"
	"testing"
	"unsafe"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

type item struct {
	_     [1]byte
	Price float64
	Tags  map[string][]int64
}

func (*item) Describe() (string, []table.Column) {
	return "item", []table.Column{{Name: "price", Within: 10, Relative: true}, {Name: "tags"}}
}

func TestChangesReachEveryPlaceAndSpareTheOriginal(t *testing.T) {
	original := value.Some([]*item{{Price: 5}, {Price: 7, Tags: map[string][]int64{"a": {1}}}})
	column := &table.Column{Header: "items", Type: table.TypeOf[value.Optional[[]*item]]()}
	before := cell.Text(column.Type, unsafe.Pointer(&original))
	var got []string
	for _, change := range Changes(column) {
		copied := original
		if change.Apply(unsafe.Pointer(&copied)) {
			got = append(got, change.Path+" "+cell.Text(column.Type, unsafe.Pointer(&copied)))
		}
	}
	want := []string{
		`items `,
		`items [{"price":5,"tags":{}}]`,
		`items[].price [{"price":6,"tags":{}},{"price":7,"tags":{"a":[1]}}]`,
		`items[].tags [{"price":5,"tags":{"":[]}},{"price":7,"tags":{"a":[1]}}]`,
		`items[].tags[] [{"price":5,"tags":{}},{"price":7,"tags":{"a":[]}}]`,
		`items[].tags[][] [{"price":5,"tags":{}},{"price":7,"tags":{"a":[2]}}]`,
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if after := cell.Text(column.Type, unsafe.Pointer(&original)); after != before {
		t.Errorf("the original became %s", after)
	}
}
