package score

import (
	"sync/atomic"

	"github.com/tev/tev/stdlib/table"
)

type inStepKey struct{}

// matchInStep pairs and tests in one pass over memory, on the guess that got has want's keys in want's order.
// It gives no pairing if the guess is wrong, which a few rows usually show before any test has run.
func matchInStep[R any](n *Notes, got, want *table.Table, test func(g, w *R) bool) (*pairing, failures) {
	count := len(want.Rows)
	if count < table.MinChunk || len(got.Rows) != count || len(want.Type.Keys) == 0 || !want.Index().Plain() {
		return nil, failures{}
	}
	sameKey := want.Index().InStep()
	for i := count - 1; i >= 0; i -= count / 16 {
		if !sameKey(got.Rows[i], want.Rows[i]) {
			return nil, failures{}
		}
	}
	var astray atomic.Bool
	wrong := scan(n, count, func(at *int, to int, failed *failures) {
		for i, gotRows, wantRows := *at, got.Rows[:to], want.Rows[:to]; i < to; i++ {
			if gotRows[i] != wantRows[i] && !sameKey(gotRows[i], wantRows[i]) {
				astray.Store(true)
				return
			}
			if *at = i; !test((*R)(gotRows[i]), (*R)(wantRows[i])) {
				failed.add(i)
			}
		}
	})
	if astray.Load() {
		return nil, failures{}
	}
	return table.Memo(want, inStepKey{}, func() *pairing { return pair(want, want) }), wrong
}
