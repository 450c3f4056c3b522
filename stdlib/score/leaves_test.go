package score

import (
	"strings"
	"testing"

	"github.com/tev/tev/stdlib/format"
)

// rightReport has 1 + 1 + 4 + 2 + 2 leaves.
const (
	rightItems  = `[{"name":"a","share":100},{"name":"b","share":200}]`
	rightReport = `{"total":0,"note":null,"items":` + rightItems + `,"counts":{"x":1,"y":2},"steps":[1,2]}`
)

func TestMatchRecord(t *testing.T) {
	want := read[report](format.JSON, true, rightReport)
	for _, c := range []struct {
		name, old, new string
		right, given   float64
		note           string
	}{
		{"right", "", "", 10, 10, ""},
		{"keyed list in any order, within 1%", rightItems, `[{"name":"b","share":202},{"name":"a","share":99}]`, 10, 10, ""},
		{"past 1%", "200", "202.1", 9, 10, `out has 9 of 10 values right: items[name="b"].share is 202.1, wanted 200`},
		{"absent", `"total":0`, `"total":"x"`, 9, 9, "total is absent"},
		{"missing", `"total":0,`, "", 9, 9, "total is absent (the field is missing)"},
		{"some for none", "null", `"hi"`, 9, 10, "note is"},
		{"empty list", rightItems, "[]", 6, 7, "items is []"},
		{"repeated key", `"name":"b"`, `"name":"a"`, 6, 10, `items[name="a"] is repeated`},
		{"an extra element with no leaf", `200}`, `200},{}`, 10, 11, "has no key"},
		{"map keys", `"y"`, `"z"`, 9, 10, `counts["y"] is missing; counts["z"] is extra`},
		{"by position", "[1,2]", "[2,1]", 8, 10, "steps[0] is 2, wanted 1"},
		{"longer", "[1,2]", "[1,2,3]", 10, 11, "steps[2] is extra"},
	} {
		t.Run(c.name, func(t *testing.T) {
			got, n := read[report](format.JSON, true, strings.Replace(rightReport, c.old, c.new, 1)), &Notes{}
			expectResult(t, MatchRecord(n, got, want), c.right, c.given, 10)
			expectNotes(t, n, c.note)
			if whole := Match(nil, got, want).F1; (whole == 1) != (c.note == "") {
				t.Errorf("as a row it scores %v", whole)
			}
		})
	}
}

func TestAnEmptyListOrMapIsOneLeaf(t *testing.T) {
	empty := read[report](format.JSON, true, `{"total":0,"note":null,"items":[],"counts":{},"steps":[]}`)
	expectResult(t, MatchRecord(nil, empty, empty), 5, 5, 5)
	expectResult(t, MatchRecord(nil, read[report](format.JSON, true, rightReport), empty), 2, 10, 5)
	expectResult(t, MatchRecord(nil, read[report](format.JSON, true, `{"note":null}`), empty), 1, 1, 5)
}

func TestValidLooksAtEveryDepth(t *testing.T) {
	lines := []string{strings.Replace(rightReport, "200", `"x"`, 1), rightReport, strings.Replace(rightReport, `"total":0,`, "", 1)}
	got := read[report](format.JSONL, false, strings.Join(lines, "\n"))
	valid := Valid(got)
	if len(got.Rows) != 3 || len(valid.Rows) != 1 || valid.Rows[0] != got.Rows[1] {
		t.Errorf("%d of %d rows are valid", len(valid.Rows), len(got.Rows))
	}
	if Valid(got) != valid || valid.Label != got.Label || valid.Reading != got.Reading {
		t.Error("it was computed again, or lost its label or reading")
	}
}

func TestSchemaCountsWhatIsLacking(t *testing.T) {
	n := &Notes{}
	if s := Schema(n, read[order](format.CSV, false, "id,day,sku\n")); s != 4.0/6 {
		t.Errorf("the schema is %v", s)
	}
	expectNotes(t, n, "quantity")
}
