package renumber

import (
	"math"
	"strconv"
	"unsafe"

	"github.com/tev/tev/stdlib/table"
)

// A numbering finds rows by the values that a surrogate column held when it was made.
// Its entries are 0 for no row, else the position plus 1, or repeated.
type numbering struct {
	low, high int64
	dense     []int32 // from low, when the ints lie close together
	sparse    map[int64]int32
	strings   map[string]int32
}

const repeated = table.Repeated + 1

// denseSpread is how thinly ints may lie and still be looked up in a slice. It covers days numbered as YYYYMMDD.
const denseSpread = 64

func newNumbering(t *table.Table, position int) *numbering {
	column := &t.Type.Columns[position]
	n := &numbering{}
	if column.Type.Kind == table.String {
		n.strings = make(map[string]int32, len(t.Rows))
	} else {
		n.reserveInts(t, position)
	}
	for i, row := range t.Rows {
		if table.Absent(row, position) {
			continue
		}
		cell, entry := column.Cell(row), int32(i+1)
		if n.find(cell) != table.NotFound {
			entry = repeated
		}
		switch {
		case n.strings != nil:
			n.strings[*(*string)(cell)] = entry
		case n.sparse != nil:
			n.sparse[*(*int64)(cell)] = entry
		default:
			n.dense[*(*int64)(cell)-n.low] = entry
		}
	}
	return n
}

func (n *numbering) reserveInts(t *table.Table, position int) {
	n.low, n.high = math.MaxInt64, math.MinInt64
	for _, row := range t.Rows {
		if !table.Absent(row, position) {
			number := *(*int64)(t.Type.Columns[position].Cell(row))
			n.low, n.high = min(n.low, number), max(n.high, number)
		}
	}
	if span := uint64(n.high - n.low); span <= denseSpread*uint64(len(t.Rows)) {
		n.dense = make([]int32, span+1)
	} else {
		n.sparse = make(map[int64]int32, len(t.Rows))
	}
}

// find gives the position of the row that had the value at cell, or table.NotFound or table.Repeated.
func (n *numbering) find(cell unsafe.Pointer) int {
	if n.dense == nil {
		return n.findHashed(cell)
	}
	if offset := uint64(*(*int64)(cell) - n.low); offset < uint64(len(n.dense)) {
		return int(n.dense[offset]) - 1
	}
	return table.NotFound
}

func (n *numbering) findHashed(cell unsafe.Pointer) int {
	if n.strings != nil {
		return int(n.strings[*(*string)(cell)]) - 1
	}
	return int(n.sparse[*(*int64)(cell)]) - 1
}

// writeFresh writes a value that the numbering lacks, and that no other call with this counter wrote.
func (n *numbering) writeFresh(cell unsafe.Pointer, counter *int64) {
	for taken := true; taken; taken = n.find(cell) != table.NotFound {
		*counter++
		if n.strings != nil {
			*(*string)(cell) = "unexpected-" + strconv.FormatInt(*counter, 10)
		} else {
			*(*int64)(cell) = n.high + *counter
		}
	}
}

type numberingKey struct{ column int }

// sharedNumbering is the numbering of a table that no longer changes.
func sharedNumbering(t *table.Table, column int) *numbering {
	return table.Memo(t, numberingKey{column}, func() *numbering { return newNumbering(t, column) })
}
