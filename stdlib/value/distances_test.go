package value

import (
	"maps"
	"testing"
)

func TestDistances(t *testing.T) {
	// The long way from a to d is listed first, and d leads back to a.
	edges := map[string][]string{"a": {"b", "d"}, "b": {"b", "c"}, "c": {"d"}, "d": {"a", "leaf"}, "apart": {"a"}}
	for start, want := range map[string]map[string]int64{
		"a":    {"a": 0, "b": 1, "c": 2, "d": 1, "leaf": 2},
		"c":    {"a": 2, "b": 3, "c": 0, "d": 1, "leaf": 2},
		"leaf": {"leaf": 0},
	} {
		if got := Distances(edges, start); !maps.Equal(got, want) {
			t.Errorf("from %s: got %v, want %v", start, got, want)
		}
	}
}
