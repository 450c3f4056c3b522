package renumber

import (
	"slices"
	"unsafe"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/table"
)

// A rewriter renumbers one table. A row's new surrogate depends on its key, whose references depend on
// the surrogates of other rows, perhaps of the same table; so rows are settled on demand.
type rewriter struct {
	Part
	surrogates        []int
	written           []*numbering // for each surrogate, as the agent wrote it
	inKey, outsideKey []reference

	progress []progress // for each row, if there are surrogates
	next     int        // the expected row after the last one found
	inOrder  bool       // whether the last one found came right after the one before
	fresh    int64
	flaws    []int // for each column, how many were explained
}

type reference struct {
	column int
	target *rewriter
}

type progress uint8

const (
	untouched progress = iota
	settling
	settled
)

func newRewriter(part Part) *rewriter {
	r := &rewriter{Part: part, surrogates: surrogatesOf(part.Got.Type), flaws: make([]int, len(part.Got.Type.Columns))}
	for _, column := range r.surrogates {
		r.written = append(r.written, newNumbering(part.Got, column))
	}
	if r.surrogates != nil {
		r.progress = make([]progress, len(part.Got.Rows))
	}
	return r
}

func (r *rewriter) addReference(column int, target *rewriter) {
	if r.surrogates != nil && r.Got.Type.Columns[column].Key {
		r.inKey = append(r.inKey, reference{column, target})
	} else {
		r.outsideKey = append(r.outsideKey, reference{column, target})
	}
}

// rewriteIdentities rewrites the surrogates, and the references in the keys that they stand for.
func (r *rewriter) rewriteIdentities() {
	for i, progress := range r.progress {
		if progress == untouched {
			r.settle(i)
		}
	}
}

// rewriteOtherReferences runs once every row is settled. Sound int references, which are most of a
// large table's, go side by side. The rest wait their turn, so that the same flaws are always explained.
func (r *rewriter) rewriteOtherReferences() {
	if r.outsideKey == nil {
		return
	}
	var quick []translation
	var others []reference
	for _, ref := range r.outsideKey {
		if column := r.column(ref.column); column.Type.Kind == table.Int {
			quick = append(quick, translation{ref, column.Offset, ref.target.written[0], ref.target.settledInts()})
		} else {
			others = append(others, ref)
		}
	}
	type unsoundCell struct{ row, translation int32 }
	unsound := table.InChunks(len(r.Got.Rows), func(from, to int) (unsound []unsoundCell) {
		for i, row := range r.Got.Rows[from:to] {
			for j := range quick {
				if !table.Absent(row, quick[j].column) && !quick[j].apply(row) {
					unsound = append(unsound, unsoundCell{int32(from + i), int32(j)})
				}
			}
		}
		return unsound
	})
	for _, at := range slices.Concat(unsound...) {
		r.rewriteReference(r.Got.Rows[at.row], quick[at.translation].reference)
	}
	for _, ref := range others {
		for _, row := range r.Got.Rows {
			r.rewriteReference(row, ref)
		}
	}
}

// A translation rewrites one column of int references without visiting the rows that they point at.
type translation struct {
	reference
	offset  uintptr
	written *numbering
	settled []int64
}

func (t *translation) apply(row table.Row) bool {
	at := unsafe.Add(row, t.offset)
	i := t.written.find(at)
	if i >= 0 {
		*(*int64)(at) = t.settled[i]
	}
	return i >= 0
}

// settledInts lists each row's new surrogate.
func (r *rewriter) settledInts() []int64 {
	column, numbers := r.column(r.surrogates[0]), make([]int64, len(r.Got.Rows))
	for i, row := range r.Got.Rows {
		numbers[i] = *(*int64)(column.Cell(row))
	}
	return numbers
}

func (r *rewriter) settle(i int) {
	r.progress[i] = settling
	row := r.Got.Rows[i]
	var ownColumns []int // of the key, that point at this very row, as at the root of a tree
	for _, ref := range r.inKey {
		if ref.target == r && !table.Absent(row, ref.column) && r.written[0].find(r.column(ref.column).Cell(row)) == i {
			ownColumns = append(ownColumns, ref.column)
		} else {
			r.rewriteReference(row, ref)
		}
	}
	expected := r.findExpected(i, ownColumns)
	for s, position := range r.surrogates {
		column := r.column(position)
		switch {
		case table.Absent(row, position):
		case r.written[s].find(column.Cell(row)) == table.Repeated:
			r.reject(row, position, "is in several rows of")
		case expected != nil:
			column.Type.Copy(column.Cell(row), column.Cell(expected))
		default:
			sharedNumbering(r.Want, position).writeFresh(column.Cell(row), &r.fresh)
		}
	}
	for _, position := range ownColumns {
		surrogate := r.column(r.surrogates[0])
		surrogate.Type.Copy(r.column(position).Cell(row), surrogate.Cell(row))
	}
	r.progress[i] = settled
}

// findExpected gives the expected row with the key of row i, or nil. Rows with no key pair by position.
func (r *rewriter) findExpected(i int, ownColumns []int) table.Row {
	row, rows := r.Got.Rows[i], r.Want.Rows
	switch {
	case len(r.Want.Type.Keys) == 0:
	case ownColumns != nil:
		return r.findExpectedRoot(row, ownColumns)
	case r.inOrder && r.next < len(rows) && !r.Got.Type.AnyAbsent(row) && r.Want.Index().SameKey(row, rows[r.next]):
		i = r.next
	default:
		i = r.Want.Index().Find(row)
	}
	if i < 0 || i >= len(rows) {
		return nil
	}
	r.inOrder, r.next = i == r.next, i+1
	return rows[i]
}

type rootsKey struct{ ownColumns string }

// findExpectedRoot looks among the expected rows that point at themselves in the same columns.
func (r *rewriter) findExpectedRoot(row table.Row, ownColumns []int) table.Row {
	type roots struct {
		rows  []table.Row
		index *table.Index
	}
	names := ""
	for _, position := range ownColumns {
		names += r.column(position).Name + ","
	}
	known := table.Memo(r.Want, rootsKey{names}, func() (known roots) {
		numbers := sharedNumbering(r.Want, r.surrogates[0])
		for i, row := range r.Want.Rows {
			if !slices.ContainsFunc(ownColumns, func(c int) bool { return numbers.find(r.column(c).Cell(row)) != i }) {
				known.rows = append(known.rows, row)
			}
		}
		rest := slices.DeleteFunc(slices.Clone(r.Want.Type.Keys), func(c int) bool { return slices.Contains(ownColumns, c) })
		known.index = table.NewIndex(r.Want.Type, rest, known.rows)
		return known
	})
	if i := known.index.Find(row); i >= 0 {
		return known.rows[i]
	}
	return nil
}

func (r *rewriter) rewriteReference(row table.Row, ref reference) {
	column, target := r.column(ref.column), ref.target
	at := column.Cell(row)
	if table.Absent(row, ref.column) || column.Type.Kind == table.Optional && !*column.Type.Present(at) {
		return
	}
	i := target.written[0].find(at)
	switch {
	case i == table.NotFound:
		r.reject(row, ref.column, "refers to no row of")
	case i == table.Repeated:
		r.reject(row, ref.column, "refers to several rows of")
	case target.progress[i] == settling:
		r.reject(row, ref.column, "leads round a cycle of keys in")
	default:
		if target.progress[i] == untouched {
			target.settle(i)
		}
		surrogate := target.column(target.surrogates[0])
		surrogate.Type.Copy(at, surrogate.Cell(target.Got.Rows[i]))
	}
}

// reject makes a cell absent. The flaw is its value, the predicate, and the table that it points into.
func (r *rewriter) reject(row table.Row, position int, predicate string) {
	column := r.column(position)
	if reading := r.Got.Reading; reading != nil && r.flaws[position] < table.MaxFlaws {
		if reading.Flaws == nil {
			reading.Flaws = map[table.Place]string{}
		}
		name := column.References
		if column.Surrogate {
			name = r.Name
		}
		reading.Flaws[table.Place{Row: row, Column: position}] = cell.Show(cell.Required(column.Type), column.Cell(row)) + " " + predicate + " " + name
		r.flaws[position]++
	}
	column.Type.At(column.Cell(row)).SetZero()
	table.SetAbsent(row, position)
}

func (r *rewriter) column(position int) *table.Column { return &r.Got.Type.Columns[position] }
