package score

import (
	"slices"
	"sync"
	"weak"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// A pairing joins the rows of got to those of want.
type pairing struct {
	// partner gives, for each row of got, a position in want, table.NotFound or table.Repeated.
	partner         []int32
	paired          int
	extra, repeated failures // rows of got
	missing         failures // rows of want whose key is not in got at all
}

// pair joins rows by key, or by position if they have none. A key that is twice in got joins nothing.
func pair(got, want *table.Table) *pairing {
	p := &pairing{partner: make([]int32, len(got.Rows))}
	if len(want.Type.Keys) > 0 {
		if repeat := want.Index().FirstRepeat; repeat != table.NotFound {
			value.Fail("the rows to match have %s twice", cell.ShowKey(want.Type, want.Rows[repeat]))
		}
		copy(p.partner, got.Join(want))
	} else {
		for i := range p.partner {
			if p.partner[i] = int32(i); i >= len(want.Rows) {
				p.partner[i] = table.NotFound
			}
		}
	}
	p.tally(len(want.Rows))
	return p
}

func (p *pairing) tally(wanted int) {
	claims := make([]uint8, wanted)
	for _, j := range p.partner {
		if j >= 0 {
			claims[j] = min(claims[j]+1, 2)
		}
	}
	for i, j := range p.partner {
		switch {
		case j < 0:
			p.extra.add(i)
		case claims[j] > 1:
			p.partner[i] = table.Repeated
			p.repeated.add(i)
		default:
			p.paired++
		}
	}
	for j, count := range claims {
		if count == 0 {
			p.missing.add(j)
		}
	}
}

// recentPairings is kept on a got table, since several nodes pair it with the same rows. Those
// may be a temporary list, so it holds only a few, and does not keep them alive.
type recentPairings struct {
	mu      sync.Mutex
	entries []recentPairing // newest last
}

type recentPairing struct {
	want weak.Pointer[table.Table]
	get  func() *pairing
}

const maxRecentPairings = 4

type pairingsKey struct{}

func pairOnce(got, want *table.Table) *pairing {
	if len(got.Rows) < 64 { // quicker to do again
		return pair(got, want)
	}
	recent := table.Memo(got, pairingsKey{}, func() *recentPairings { return &recentPairings{} })
	return recent.touch(got, want).get()
}

func (r *recentPairings) touch(got, want *table.Table) recentPairing {
	entry := recentPairing{weak.Make(want), sync.OnceValue(func() *pairing { return pair(got, want) })}
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.entries, func(e recentPairing) bool { return e.want == entry.want }); i >= 0 {
		entry = r.entries[i]
		r.entries = slices.Delete(r.entries, i, i+1)
	} else if len(r.entries) == maxRecentPairings {
		r.entries = slices.Delete(r.entries, 0, 1)
	}
	r.entries = append(r.entries, entry)
	return entry
}
