package format

import (
	"encoding/json/v2"
	"fmt"
	"math"
	"testing"

	"github.com/tev/tev/stdlib/table"
)

type series struct {
	absent [1]byte
	Name   string
	Shape  []int64
	Values []float64
}

func (*series) Describe() (string, []table.Column) {
	return "series", []table.Column{{Name: "name", Key: true}, {Name: "shape"}, {Name: "values"}}
}

type ownSeries struct {
	Values []float64 `json:"values"`
	Name   string    `json:"name"`
	Shape  []int64   `json:"shape"`
}

func tableOfSeries(row *series) *table.Table {
	return &table.Table{Type: table.TypeOf[*series](), Rows: []table.Row{table.Row(row)}}
}

func TestCopiedRowsAreThoseThatJSONGives(t *testing.T) {
	for _, row := range []*series{
		{},
		{Name: "é\"\n<", Shape: []int64{math.MinInt64, math.MaxInt64}, Values: []float64{math.Copysign(0, -1), 0.1, 5e-324, math.MaxFloat64}},
	} {
		var want []ownSeries
		text, err := Write(JSON, []Part{{Table: tableOfSeries(row)}})
		if err != nil || json.Unmarshal(text, &want) != nil {
			t.Fatal(string(text), err)
		}
		got, ok := copyRows[ownSeries](tableOfSeries(row))
		if !ok || fmt.Sprintf("%#v", got) != fmt.Sprintf("%#v", want) {
			t.Fatalf("got %#v, want %#v", got, want)
		}
		if len(row.Values) > 0 && &got[0].Values[0] == &row.Values[0] {
			t.Error("the encoder could change the expected values")
		}
	}
}

func TestUnusualRowsAreLeftToJSON(t *testing.T) {
	for _, row := range []*series{{Name: "\xff"}, {Values: []float64{math.NaN()}}, {absent: [1]byte{2}}} {
		if _, ok := copyRows[ownSeries](tableOfSeries(row)); ok {
			t.Errorf("copied %+v", row)
		}
	}
	type narrow struct {
		Values []float32 `json:"values"`
		Name   string    `json:"name"`
		Shape  []int64   `json:"shape"`
	}
	if _, ok := copyRows[narrow](tableOfSeries(&series{})); ok {
		t.Error("copied into a field of another type")
	}
}
