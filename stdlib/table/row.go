package table

import (
	"reflect"
	"unsafe"
)

// Row points at a value of some row type. A []*Order and a []Row have one layout.
type Row = unsafe.Pointer

// Cell points at the column's value in a row.
func (c *Column) Cell(row Row) unsafe.Pointer { return unsafe.Add(row, c.Offset) }

// Absent reports whether a row lacks the cell at a column position. Only rows read from an agent's file do.
func Absent(row Row, column int) bool {
	return *(*byte)(unsafe.Add(row, column/8))&(1<<(column%8)) != 0
}

// SetAbsent marks a cell as missing or not of its type. The cell keeps its zero value.
func SetAbsent(row Row, column int) {
	*(*byte)(unsafe.Add(row, column/8)) |= 1 << (column % 8)
}

// AbsentBits is the part of a row of this type that says which cells it lacks.
func (t *Type) AbsentBits(row Row) []byte { return unsafe.Slice((*byte)(row), (len(t.Columns)+7)/8) }

// AnyAbsent reports whether a row of this type lacks one of its own cells.
func (t *Type) AnyAbsent(row Row) bool {
	for _, bits := range t.AbsentBits(row) {
		if bits != 0 {
			return true
		}
	}
	return false
}

// NewRows allocates n zero rows of this type in one block.
func (t *Type) NewRows(n int) []Row {
	rowType := t.Go.Elem()
	block, size := reflect.MakeSlice(reflect.SliceOf(rowType), n, n).UnsafePointer(), rowType.Size()
	rows := make([]Row, n)
	for i := range rows {
		rows[i] = unsafe.Add(block, uintptr(i)*size)
	}
	return rows
}

// Clone copies a row, so that a cell can be changed in the copy.
func (t *Type) Clone(row Row) Row {
	clone := reflect.New(t.Go.Elem())
	clone.Elem().Set(reflect.NewAt(t.Go.Elem(), row).Elem())
	return clone.UnsafePointer()
}

// Clear makes a row zero.
func (t *Type) Clear(row Row) { reflect.NewAt(t.Go.Elem(), row).Elem().SetZero() }

// Erase views typed rows as untyped ones, without copying.
func Erase[R any](rows []*R) []Row { return *(*[]Row)(unsafe.Pointer(&rows)) }

// Restore is the inverse of [Erase].
func Restore[R any](rows []Row) []*R { return *(*[]*R)(unsafe.Pointer(&rows)) }

func at[T any](row Row, offset uintptr) T { return *(*T)(unsafe.Add(row, offset)) }
