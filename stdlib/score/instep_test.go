package score

import (
	"testing"

	"github.com/tev/tev/stdlib/table"
)

type numbered struct {
	_     [1]byte
	ID, N int64
}

func (*numbered) Describe() (string, []table.Column) {
	return "numbered", []table.Column{{Name: "id", Key: true}, {Name: "n"}}
}

// The rows that are changed lie between those that are sampled first.
func TestAnAnswerThatIsNearlyInStep(t *testing.T) {
	const count = 4 * table.MinChunk
	rows := func() (all []*numbered) {
		for i := range int64(count) {
			all = append(all, &numbered{ID: i, N: i})
		}
		return all
	}
	want := table.New("want", rows()...)
	for name, c := range map[string]struct {
		change func(got []*numbered)
		wrong  int
	}{
		"right":       {func([]*numbered) {}, 0},
		"wrong value": {func(got []*numbered) { got[2].N++ }, 1},
		"swapped":     {func(got []*numbered) { got[2], got[3] = got[3], got[2] }, 0},
		"repeated":    {func(got []*numbered) { got[count-3] = got[2] }, 2},
		"absent key":  {func(got []*numbered) { table.SetAbsent(table.Erase(got)[0], 0) }, 1},
	} {
		got := rows()
		c.change(got)
		if recall := Match(nil, table.New("got", got...).Table, want.Table).Recall; recall != float64(count-c.wrong)/count {
			t.Errorf("%s: the recall is %v, want %d wrong rows", name, recall, c.wrong)
		}
	}
}
