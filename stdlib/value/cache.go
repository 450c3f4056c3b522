package value

import (
	"maps"
	"strings"
	"sync/atomic"
)

// cache remembers what texts compile to. A hit takes no lock and allocates
// nothing, because a published map is never written again.
type cache[T any] struct {
	entries atomic.Pointer[map[string]T]
}

// cacheSize bounds a cache that is fed computed texts. A full one starts afresh.
const cacheSize = 256

func (c *cache[T]) get(text string, compile func(string) T) T {
	var known map[string]T
	if entries := c.entries.Load(); entries != nil {
		known = *entries
	}
	if compiled, ok := known[text]; ok {
		return compiled
	}
	text = strings.Clone(text) // it may be a small part of a large file
	grown := map[string]T{text: compile(text)}
	if len(known) < cacheSize {
		maps.Copy(grown, known)
	}
	c.entries.Store(&grown)
	return grown[text]
}
