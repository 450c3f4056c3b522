package leak

import (
	"slices"
	"testing"
)

func TestWords(t *testing.T) {
	got := slices.Collect(Words(`{"total":-1234.50}, on 2025-01-02. a_b--c é`))
	if want := []string{"total", "1234.50", "on", "2025-01-02", "a_b", "c", "é"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestText(t *testing.T) {
	text := NewText("Ada Lovelace owes 1234567. Far, far, far, far, far, far, far, far, far, far, far, far, far away is 42.5.")
	for value, want := range map[string]bool{"1234567": true, "123456": false, "42": false, "Ada Lovelace": true, "Lovelace Ada": false, "": false} {
		if text.Has(value) != want {
			t.Errorf("Has(%q) is not %v", value, want)
		}
	}
	if !text.HasRow([]string{"1234567", "Ada Lovelace"}) || text.HasRow([]string{"Ada", "42.5"}) || text.HasRow([]string{"Ada", "Ada"}) {
		t.Error("a row stands in a text if all its words are close together, and only then")
	}
}

func TestInColumns(t *testing.T) {
	table := [][]string{{"a", "b", "c"}, {"1", "2", "3"}}
	for name, c := range map[string]struct {
		columns [][]string
		want    bool
	}{
		"in another order":           {[][]string{{"3", "1", "2"}, {"x", "y", "z"}, {"c", "a", "b"}}, true},
		"beside a column like it":    {[][]string{{"a", "b", "c"}, {"2", "3", "1"}, {"1", "2", "3"}}, true},
		"paired in another way":      {[][]string{{"a", "b", "c"}, {"2", "1", "3"}}, false},
		"with one wrong cell":        {[][]string{{"a", "b", "c"}, {"1", "2", "4"}}, false},
		"among rows to be sifted":    {[][]string{{"a", "b", "c", "d"}, {"1", "2", "3", "4"}}, false},
		"without one of its columns": {[][]string{{"a", "b", "c"}}, false},
	} {
		if InColumns(table, c.columns) != c.want {
			t.Errorf("%s: want %v", name, c.want)
		}
	}
}
