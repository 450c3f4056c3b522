// Package lru is a cache bounded by bytes, which drops what was used least recently.
package lru

import (
	"container/list"
	"sync"
)

// Cache is safe for concurrent use. It always keeps its newest entry, even one over the budget.
type Cache[K comparable, V any] struct {
	mu      sync.Mutex
	spare   int64
	entries map[K]*list.Element
	order   list.List // of entry, newest first
}

type entry[K comparable, V any] struct {
	key   K
	value V
	bytes int64
}

// New makes a cache that holds up to budget bytes.
func New[K comparable, V any](budget int64) *Cache[K, V] {
	return &Cache[K, V]{spare: budget, entries: map[K]*list.Element{}}
}

// Get looks a key up and marks it as used.
func (c *Cache[K, V]) Get(key K) (value V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	element, ok := c.entries[key]
	if !ok {
		return value, false
	}
	c.order.MoveToFront(element)
	return element.Value.(entry[K, V]).value, true
}

// Put stores a value of the given size and returns the values that made room for it.
func (c *Cache[K, V]) Put(key K, value V, bytes int64) (dropped []V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if element, ok := c.entries[key]; ok {
		dropped = append(dropped, c.remove(element))
	}
	c.spare -= bytes
	for c.spare < 0 && c.order.Len() > 0 {
		dropped = append(dropped, c.remove(c.order.Back()))
	}
	c.entries[key] = c.order.PushFront(entry[K, V]{key, value, bytes})
	return dropped
}

// Delete drops an entry, if it is there.
func (c *Cache[K, V]) Delete(key K) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if element, ok := c.entries[key]; ok {
		c.remove(element)
	}
}

// DeleteFunc drops the entries whose key it is told to.
func (c *Cache[K, V]) DeleteFunc(drop func(K) bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for key, element := range c.entries {
		if drop(key) {
			c.remove(element)
		}
	}
}

func (c *Cache[K, V]) remove(element *list.Element) V {
	e := c.order.Remove(element).(entry[K, V])
	delete(c.entries, e.key)
	c.spare += e.bytes
	return e.value
}
