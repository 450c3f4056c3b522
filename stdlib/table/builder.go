package table

import "github.com/tev/tev/stdlib/value"

// Builder allocates a table's rows in blocks.
type Builder[R any] struct {
	Rows  []*R
	block []R
}

// Add appends a zero row, to be filled in.
func (b *Builder[R]) Add() *R {
	if len(b.block) == 0 {
		b.grow()
	}
	row := &b.block[0]
	b.block, b.Rows = b.block[1:], append(b.Rows, row)
	return row
}

func (b *Builder[R]) grow() {
	room := value.MaxListLength - len(b.Rows)
	if room == 0 {
		value.Fail("a table holds at most %d rows", value.MaxListLength)
	}
	b.block = make([]R, min(max(len(b.Rows), 8), 8192, room))
}

// Lacks fails for a cell that is read although it is absent.
//
//go:noinline
func Lacks(column string) {
	panic(&value.Error{Message: "a cell of " + column + " is missing or not of its type"})
}
