package lru

import (
	"slices"
	"testing"
)

func TestDropsWhatWasUsedLeastRecently(t *testing.T) {
	c := New[string, int](10)
	put := func(key string, value int, bytes int64, want ...int) {
		t.Helper()
		if dropped := c.Put(key, value, bytes); !slices.Equal(dropped, want) {
			t.Fatalf("Put(%q) dropped %v, want %v", key, dropped, want)
		}
	}
	put("a", 1, 5)
	put("b", 2, 5)
	if value, ok := c.Get("a"); !ok || value != 1 {
		t.Fatalf("a is %d, %v", value, ok)
	}
	put("c", 3, 5, 2)
	put("c", 4, 5, 3)
	c.DeleteFunc(func(key string) bool { return key == "a" })
	put("d", 5, 5)
	put("huge", 6, 99, 4, 5)
	put("e", 7, 1, 6)
}
