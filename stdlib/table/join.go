package table

import (
	"runtime"
	"weak"
)

type joinKey struct{ with weak.Pointer[Table] }

// Join gives, for each row, what other's index finds for it. The result must not be changed:
// where other has a label, and so is no passing list, it is kept for the next caller.
func (t *Table) Join(other *Table) []int32 {
	join := func() []int32 {
		index, found := other.Index(), make([]int32, len(t.Rows))
		InChunks(len(found), func(from, to int) struct{} {
			index.findAll(found[from:to], t.Rows[from:to])
			return struct{}{}
		})
		return found
	}
	if other.Label == "" || len(t.Rows) < batchSize {
		return join()
	}
	return Memo(t, joinKey{weak.Make(other)}, join)
}

// findAll hashes keys only where the rows stop coming in the index's order.
func (x *Index) findAll(found []int32, rows []Row) {
	next, strays := 0, 0
	for i := 0; i < len(rows); {
		switch {
		case next < len(x.rows) && x.plain && (rows[i] == x.rows[next] || x.SameKey(rows[i], x.rows[next]) && !x.lacksKey(rows[i])):
			found[i], strays = int32(next), 0
			i++
		case strays < 2 || len(rows)-i < batchSize:
			found[i], strays = int32(x.Find(rows[i])), strays+1
			i++
		default:
			x.findBatch((*[batchSize]int32)(found[i:]), (*[batchSize]Row)(rows[i:]))
			i += batchSize
		}
		if last := found[i-1]; last >= 0 {
			next = int(last) + 1
		}
	}
}

const batchSize = 64

// findBatch is Find for rows in no order. A look-up waits for memory up to four times, each load needing
// the one before. Taking each step for the whole batch lets the processor wait for many loads at once.
func (x *Index) findBatch(found *[batchSize]int32, rows *[batchSize]Row) {
	var (
		hashes     [batchSize]uint64
		slots      [batchSize]slot
		candidates [batchSize]Row
		touched    byte
	)
	for i, row := range rows {
		hashes[i] = x.hash(row)
	}
	mask := uint64(len(x.slots) - 1)
	for i, hash := range hashes {
		slots[i] = x.slots[hash&mask]
	}
	for i, hash := range hashes {
		for at := hash + 1; slots[i].row != 0 && slots[i].tag != uint32(hash>>32); at++ {
			slots[i] = x.slots[at&mask]
		}
	}
	for i, s := range slots {
		if candidates[i] = rows[i]; s.row != 0 {
			candidates[i] = x.rows[s.position()]
		}
	}
	for _, c := range x.columns {
		for _, row := range candidates {
			touched += at[byte](row, c.offset)
		}
		for i := 0; i < batchSize && c.kind == String; i++ {
			if text := at[string](candidates[i], c.offset); text != "" {
				touched += text[0]
			}
		}
	}
	runtime.KeepAlive(touched)
	for i, row := range rows {
		if found[i] = int32(slots[i].result()); x.lacksKey(row) || !x.SameKey(row, candidates[i]) {
			found[i] = int32(x.Find(row))
		}
	}
}

// Prefetch, called with each i in turn, fetches the rows at positions[i:] from memory a batch at a time.
// A loop that visits rows in no order would otherwise wait for each one.
func (t *Table) Prefetch(positions []int32, i int) {
	if i%batchSize == 0 {
		t.fetch(positions[i:min(i+batchSize, len(positions))])
	}
}

func (t *Table) fetch(positions []int32) {
	if span := positions[len(positions)-1] - positions[0]; 0 <= span && span < 2*batchSize {
		return // the processor sees for itself what comes next
	}
	var rows [batchSize]Row
	for i, position := range positions {
		if position >= 0 {
			rows[i] = t.Rows[position]
		}
	}
	touched, last := byte(0), t.Type.Go.Elem().Size()-1
	for _, row := range &rows {
		if row != nil {
			touched += at[byte](row, 0) + at[byte](row, last/2) + at[byte](row, last)
		}
	}
	runtime.KeepAlive(touched)
}

// InStep gives a test of whether a row has the key of one that is in the index.
func (x *Index) InStep() func(row, indexed Row) bool {
	if c := x.columns[0]; len(x.columns) == 1 && (c.kind == Int || c.kind == Date) {
		return func(row, indexed Row) bool {
			return at[int64](row, c.offset) == at[int64](indexed, c.offset) && !Absent(row, c.position)
		}
	}
	return func(row, indexed Row) bool { return x.SameKey(row, indexed) && !x.lacksKey(row) }
}

// Plain reports whether every row is in the index, each under a key of its own.
func (x *Index) Plain() bool { return x.plain }
