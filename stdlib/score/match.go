package score

import (
	"unsafe"

	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// Result is the share of what was given that is right, the share of what was wanted, and their harmonic mean.
type Result struct {
	Precision, Recall, F1 float64
}

func resultOf(right, given, wanted int) Result {
	return Result{share(right, given), share(right, wanted), share(2*right, given+wanted)}
}

func share(part, whole int) float64 {
	if whole == 0 {
		return 1
	}
	return float64(part) / float64(whole)
}

// Match pairs rows by key, or by position if they have none, and compares all their columns.
// A key that occurs twice in got matches nothing; one that occurs twice in want is an error.
func Match(n *Notes, got, want *table.Table) Result {
	columns := make([]int, len(want.Type.Columns))
	for i := range columns {
		columns[i] = i
	}
	layout := table.Memo(got, layoutKey{}, func() *layout { return layoutOf(got.Type) })
	return MatchBy(n, got, want, columns, func(g, w *struct{}) bool {
		return layout.equal(unsafe.Pointer(g), unsafe.Pointer(w))
	})
}

// MatchBy is [Match] with a test in place of the comparison. A row whose test ends in an error is wrong.
// The columns are those that the test reads, and only serve the notes.
func MatchBy[R any](n *Notes, got, want *table.Table, columns []int, test func(g, w *R) bool) Result {
	if !canCompare(n, got, want) {
		return Result{}
	}
	gotRows, wantRows := table.Restore[R](got.Rows), table.Restore[R](want.Rows)
	p, wrong := matchInStep(n, got, want, test)
	if p == nil {
		p = pairOnce(got, want)
		wrong = scan(n, len(gotRows), func(at *int, to int, failed *failures) {
			for i, partner := *at, p.partner[:to]; i < len(partner); i++ {
				want.Prefetch(partner, i)
				if *at = i; partner[i] >= 0 && !test(gotRows[i], wantRows[partner[i]]) {
					failed.add(i)
				}
			}
		})
	}
	right := p.paired - wrong.count
	if right < max(len(gotRows), len(wantRows)) && n.listening() {
		n.mismatch(got, want, p, wrong, func(i int) string {
			j := p.partner[i]
			err := value.Try(func() { test(gotRows[i], wantRows[j]) })
			return explainRow(got, got.Rows[i], want.Rows[j], columns, err)
		})
	}
	return resultOf(right, len(gotRows), len(wantRows))
}

func canCompare(n *Notes, got, want *table.Table) bool {
	if got.Type != want.Type {
		value.Fail("rows of type %s cannot match rows of type %s", got.Type.Name, want.Type.Name)
	}
	return !n.unreadable(got, want)
}

// A layout sorts a row type's columns by the quickest way to compare them.
type layout struct {
	of             *table.Type
	words, strings []uintptr
	doubles, rest  []*table.Column
}

type layoutKey struct{}

func layoutOf(t *table.Type) *layout {
	l := &layout{of: t}
	for i := range t.Columns {
		switch column := &t.Columns[i]; column.Type.Kind {
		case table.Int, table.Date, table.Duration:
			l.words = append(l.words, column.Offset)
		case table.String, table.Bytes:
			l.strings = append(l.strings, column.Offset)
		case table.Double:
			l.doubles = append(l.doubles, column)
		default:
			l.rest = append(l.rest, column)
		}
	}
	return l
}

func (l *layout) equal(g, w table.Row) bool {
	if l.of.AnyAbsent(g) || l.of.AnyAbsent(w) {
		return false
	}
	for _, offset := range l.words {
		if !same[int64](unsafe.Add(g, offset), unsafe.Add(w, offset)) {
			return false
		}
	}
	for _, offset := range l.strings {
		if !same[string](unsafe.Add(g, offset), unsafe.Add(w, offset)) {
			return false
		}
	}
	for _, column := range l.doubles {
		if !(tolerance{}).of(column).allows(*(*float64)(column.Cell(g)), *(*float64)(column.Cell(w))) {
			return false
		}
	}
	for _, column := range l.rest {
		if !equal(column.Type, tolerance{}.of(column), column.Cell(g), column.Cell(w)) {
			return false
		}
	}
	return true
}
