package damage

import (
	"hash/maphash"
	"slices"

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
	first := make(map[uint64]int, s.Len())
	s.keep(value.Filter(upTo(s.Len()), func(i int) bool {
		for hash := hashes[i]; ; hash++ {
			earlier, taken := first[hash]
			if !taken {
				first[hash] = i
				return true
			}
			if !slices.ContainsFunc(s.Columns, func(column []string) bool { return column[i] != column[earlier] }) {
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

func (op InsertRows) apply(s *sheet, a *Applied) {
	a.Hit = pick(op.From, a.choose(upTo(len(op.From))))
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
