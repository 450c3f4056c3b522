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
	shares := got.Shares(want)
	return MatchBy(n, got, want, columns, func(g, w *struct{}) bool {
		return shares && unsafe.Pointer(g) == unsafe.Pointer(w) || layout.equal(unsafe.Pointer(g), unsafe.Pointer(w))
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
