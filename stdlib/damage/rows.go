package damage

import (
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"
	"unsafe"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/random"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// DuplicateRows repeats rows, each somewhere after its original.
type DuplicateRows struct{}

func (DuplicateRows) rule(*sheet) string {
	return "Some rows are repeats of an earlier row of the same file. Keep only the first."
}

func (DuplicateRows) apply(s *sheet, a *Applied) {
	chosen, n := a.choose(a.eligible(s)), s.Len()
	a.hit(s, chosen)
	stream := a.stream()
	s.spread(n, value.Map(chosen, func(i int) placement { return placement{i, i + 1 + stream.IntN(n-i)} }))
}

func (DuplicateRows) undo(s *sheet, _ *random.Source) {
	seed, hashes := maphash.MakeSeed(), make([]uint64, s.Len())
	for _, column := range s.Columns {
		for i, text := range column {
			hashes[i] = hashes[i]*31 + maphash.String(seed, text)
		}
	}
	// Each slot has the position of a first row, plus 1. A Go map takes several times as long.
	slots := make([]int32, 2<<bits.Len(uint(s.Len())))
	s.keep(value.Filter(upTo(s.Len()), func(i int) bool {
		for at := hashes[i]; ; at++ {
			slot := &slots[at&uint64(len(slots)-1)]
			if *slot == 0 {
				*slot = int32(i + 1)
				return true
			}
			earlier := *slot - 1
			if hashes[earlier] == hashes[i] && !slices.ContainsFunc(s.Columns, func(column []string) bool { return column[i] != column[earlier] }) {
				return false
			}
		}
	}))
}

// InsertRows mixes in rows that do not belong.
type InsertRows struct {
	From []table.Row
	Drop func(Row) bool
}

func (InsertRows) rule(*sheet) string { return "" }

func (op InsertRows) apply(s *sheet, a *Applied) { a.insert(s, op.From) }

// insert mixes in the rate's share of some rows.
func (a *Applied) insert(s *sheet, rows []table.Row) {
	a.Hit = pick(rows, a.choose(upTo(len(rows))))
	a.Count = len(a.Hit)
	n, stream := s.Len(), a.stream()
	for i, column := range s.part.Render(a.Hit).Columns {
		s.Columns[i] = slices.Concat(s.Columns[i], column)
	}
	s.origins = slices.Concat(s.origins, a.Hit)
	s.spread(n, value.Map(upTo(a.Count), func(i int) placement { return placement{n + i, stream.IntN(n + 1)} }))
}

func (op InsertRows) undo(s *sheet, progress *random.Source) {
	s.keep(value.Filter(upTo(s.Len()), func(i int) bool {
		progress.Row = i
		return !op.Drop(Row{s, i})
	}))
}

// StaleVersions mixes in earlier versions of rows. Column holds an int, date or timestamp that grows with the version.
type StaleVersions struct {
	From   []table.Row
	Column int
}

func (op StaleVersions) rule(s *sheet) string {
	t := s.part.Type()
	keys := value.Map(t.Keys, func(key int) string { return t.Columns[key].Header })
	return "Rows of a file with the same `" + strings.Join(keys, "` and `") + "` are versions of one row. Keep the one with the greatest `" + t.Columns[op.Column].Header + "`."
}

func (op StaleVersions) apply(s *sheet, a *Applied) { a.insert(s, op.From) }

func (op StaleVersions) undo(s *sheet, progress *random.Source) {
	type version struct {
		row int
		// An int or a date fills only the first field.
		number value.Timestamp
	}
	t, latest := s.part.Type(), map[string]version{}
	for i, text := range s.Columns[op.Column] {
		this := version{row: i}
		if progress.Row = i; !cell.Parse(t.Columns[op.Column].Type, text, unsafe.Pointer(&this.number)) {
			value.Fail("%q is no version; corrupt that column after stale_versions, not before", text)
		}
		key := strings.Join(value.Map(t.Keys, func(column int) string { return s.Columns[column][i] }), "\x00")
		other, seen := latest[key]
		if order := value.CompareTimestamps(this.number, other.number); !seen || order > 0 {
			latest[key] = this
		} else if order == 0 && slices.ContainsFunc(s.Columns, func(column []string) bool { return column[i] != column[other.row] }) {
			value.Fail("two different rows with the key %q have the version %s", key, text)
		}
	}
	kept := make([]int, 0, len(latest))
	for _, v := range latest {
		kept = append(kept, v.row)
	}
	slices.Sort(kept)
	s.keep(kept)
}
