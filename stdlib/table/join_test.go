package table

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

func TestJoinAgreesWithFind(t *testing.T) {
	const n = 3 * MinChunk
	random := rand.New(rand.NewPCG(1, 2))
	rows := func(change func(i int, row *wide)) []Row {
		rows := make([]Row, n)
		for i := range rows {
			row := &wide{ID: int64(i / 2), Name: strconv.Itoa(i % 7)}
			change(i, row)
			rows[i] = Row(row)
		}
		return rows
	}
	spoil := func(_ int, row *wide) {
		switch random.IntN(40) {
		case 0:
			SetAbsent(Row(row), 1)
		case 1:
			row.Name = ""
		case 2:
			row.ID, row.Name = 0, "0"
		}
	}
	clean, shuffled := rows(func(int, *wide) {}), rows(spoil)
	random.Shuffle(n, func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	lists := map[string][]Row{
		"clean": clean, "spoilt": rows(spoil), "shuffled": shuffled, "empty": nil,
		"with gaps": slices.DeleteFunc(slices.Clone(clean), func(Row) bool { return random.IntN(3) == 0 }),
	}
	for name, rows := range lists {
		left := &Table{Type: wideType, Rows: rows}
		for otherName, others := range lists {
			right := &Table{Type: wideType, Rows: others, Label: otherName}
			joined := left.Join(right)
			for i, row := range rows {
				right.Prefetch(joined, i)
				if want := right.Index().Find(row); int(joined[i]) != want {
					t.Fatalf("%s with %s: row %d finds %d, want %d", name, otherName, i, joined[i], want)
				}
			}
		}
	}
}
