package score

import (
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"weak"

	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

func TestMatch(t *testing.T) {
	const all = "0,5,1 1,6,2 2,7,3"
	for _, c := range []struct {
		name, got, want      string
		right, given, wanted float64
		note                 string
	}{
		{"right", all, all, 3, 3, 3, ""},
		{"shuffled, on the boundary", "2,7,2.99 0,5,1.01 1,6,2", all, 3, 3, 3, ""},
		{"past the boundary", "0,5,1.0100001 1,6,2 2,7,3", all, 2, 3, 3, "row id=0: price is 1.0100001, wanted 1"},
		{"one of each", "0,4,1 9,9,9 2,7,3", all, 1, 3, 3, "out has 1 of 3 rows right (1 wrong, 1 missing, 1 extra): " +
			"row id=0: quantity is 4, wanted 5; row id=1 is missing; row id=9 is extra"},
		{"repeated", "0,5,1 1,6,2 2,7,3 0,5,1", all, 2, 4, 3, "(2 repeated): row id=0 is repeated"},
		{"absent cell", "0,x,1", "0,0,1", 0, 1, 1, `row id=0: quantity is absent ("x" is not an int)`},
		{"absent key", "x,5,1 1,6,2 2,7,3", all, 2, 3, 3, `row 1 has no key: id is absent ("x" is not an int)`},
		{"no rows", "", all, 0, 0, 3, "3 missing"},
		{"none wanted", all, "", 0, 3, 0, "3 extra"},
		{"none of none", "", "", 0, 0, 0, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			n := &Notes{}
			expectResult(t, Match(n, orders(c.got), orders(c.want)), c.right, c.given, c.wanted)
			expectResult(t, Match(nil, orders(c.got), orders(c.want)), c.right, c.given, c.wanted)
			expectNotes(t, n, c.note)
		})
	}
}

func TestMatchNamesALackingColumn(t *testing.T) {
	n := &Notes{}
	expectResult(t, Match(n, read[order](format.CSV, false, "id,day,sku,price\n1,2025-01-01,P1,1\n"), orders("1,0,1")), 0, 1, 1)
	expectNotes(t, n, "quantity is absent (the column is missing)")
}

func TestARepeatedKeyInWantIsAnError(t *testing.T) {
	err := value.Try(func() { Match(nil, orders("1,1,1"), orders("1,1,1 1,2,2")) })
	if err == nil || !strings.Contains(err.Message, "id=1 twice") {
		t.Errorf("got %v", err)
	}
}

func TestAnUnreadableTableScoresZero(t *testing.T) {
	none := orders("")
	got := format.Unreadable("out", []format.Part{{Table: none}}, "is missing")[0]
	n := &Notes{}
	if Match(n, got, none) != (Result{}) || MatchRecord(n, got, none) != (Result{}) || Match(n, Valid(got), none) != (Result{}) ||
		Share(n, got, got.Rows, nil) != 0 || Schema(n, got) != 0 || Readable(n, got) {
		t.Error("it earned something")
	}
	if n.String() != "out is missing" {
		t.Errorf("the notes are %q", n)
	}
	if !Readable(nil, got, none) || Schema(nil, got, none) != 0.5 {
		t.Errorf("with one table of two, the schema is %v", Schema(nil, got, none))
	}
}

func TestToleranceIncludesEveryDecimalBoundary(t *testing.T) {
	decimal := func(units int64, places int) float64 {
		x, _ := strconv.ParseFloat(fmt.Sprintf("%de-%d", units, places), 64)
		return x
	}
	random := rand.New(rand.NewPCG(1, 2))
	cent, percent := tolerance{within: 0.01}, tolerance{0.3, true}
	for range 20000 {
		cents := random.Int64N(int64(math.Pow10(1+random.IntN(10)))) + 1
		want := decimal(cents, 2)
		if !cent.allows(decimal(cents+1, 2), want) || !cent.allows(decimal(cents-1, 2), want) || cent.allows(decimal(cents*1000+1001, 5), want) {
			t.Fatalf("within 0.01 of %v", want)
		}
		if !percent.allows(decimal(cents*1003, 5), want) || !percent.allows(-decimal(cents*997, 5), -want) || percent.allows(decimal(cents*1003+1, 5), want) {
			t.Fatalf("within 0.3%% of %v", want)
		}
	}
	if cent.allows(math.Inf(1), 1) || cent.allows(math.NaN(), 1) || (tolerance{}).allows(math.Nextafter(1, 2), 1) {
		t.Error("an infinity, NaN or a difference with no tolerance was allowed")
	}
}

func manyOrders(count int, shuffle bool) *table.Table {
	rows := table.Restore[order](table.TypeOf[*order]().NewRows(count))
	ids := rand.New(rand.NewPCG(3, 4)).Perm(count)
	if !shuffle {
		slices.Sort(ids)
	}
	for i, id := range ids {
		*rows[i] = order{ID: int64(1000 + id), Day: value.Date(id % 90), SKU: "P" + strconv.Itoa(id%2000), Quantity: int64(id % 9), Price: float64(id)}
	}
	return fresh(table.Erase(rows))
}

func fresh(rows []table.Row) *table.Table {
	return &table.Table{Type: table.TypeOf[*order](), Rows: rows, Label: "orders"}
}

func TestErrorsMakeOnlyTheirRowsWrong(t *testing.T) {
	const count = 40000
	want := manyOrders(count, false)
	for _, shuffle := range []bool{false, true} {
		got, n := manyOrders(count, shuffle), &Notes{}
		test := func(g *order) bool {
			n.Addf("from inside the test")
			if g.ID%10 == 0 {
				value.Fail("division by zero")
			}
			return g.ID%10 != 1
		}
		expectResult(t, MatchBy(n, got, want, nil, func(g, w *order) bool { return g.ID == w.ID && test(g) }), 0.8*count, count, count)
		expectNotes(t, n, "(8000 wrong)")
		if share := Share(n, got, table.Restore[order](got.Rows), test); share != 0.8 {
			t.Errorf("the share is %v", share)
		}
		if !shuffle {
			expectNotes(t, n, "row id=1000: the test ends in an error: division by zero; row id=1001: the test is false")
			expectNotes(t, n, "the test fails for 8000 of 40000 rows in orders: row id=1000: division by zero; row id=1001;")
		}
	}
}

func TestPairingsDoNotPileUp(t *testing.T) {
	got, all := manyOrders(100, true), manyOrders(100, false)
	var last weak.Pointer[table.Table]
	for size := range 20 {
		want := &table.Table{Type: all.Type, Rows: all.Rows[size : 2*size]}
		expectResult(t, Match(nil, got, want), float64(size), 100, float64(size))
		last = weak.Make(want)
	}
	runtime.GC()
	recent := table.Memo(got, pairingsKey{}, func() *recentPairings { return nil })
	if len(recent.entries) != maxRecentPairings || last.Value() != nil {
		t.Errorf("%d pairings are kept, and the last list is %v", len(recent.entries), last.Value())
	}
	first := pairOnce(got, all)
	if pairOnce(got, all) != first {
		t.Error("the same tables were paired twice")
	}
}

func TestNotesAreBoundedAndPrintable(t *testing.T) {
	n := &Notes{}
	for i := range 100 {
		n.Addf("%d \x1b[2J\n\u202e\xff%s", i, strings.Repeat("é", 5000))
	}
	if text := n.String(); len(text) > 6500 || strings.ContainsAny(text, "\x1b\n\u202e") || !strings.HasPrefix(text, `0 \x1b[2J\n\u202e`) {
		t.Errorf("%d bytes: %.40q", len(text), text)
	}
}

var sink float64

// BenchmarkMatchBy scores a table that was just read, against an expected one that is already indexed.
func BenchmarkMatchBy(b *testing.B) {
	const count = 200000
	want := manyOrders(count, false)
	want.Index()
	wantRows, position := table.Restore[order](want.Rows), map[int64]int32{}
	for i, w := range wantRows {
		position[w.ID] = int32(i)
	}
	for _, shuffle := range []bool{false, true} {
		rows := manyOrders(count, shuffle).Rows
		b.Run(fmt.Sprintf("shuffled=%v/hand-written", shuffle), func(b *testing.B) {
			for b.Loop() {
				seen, right := make([]bool, count), 0
				for _, g := range table.Restore[order](rows) {
					if j, ok := position[g.ID]; ok && !seen[j] {
						if seen[j] = true; g.SKU == wantRows[j].SKU && g.Quantity == wantRows[j].Quantity && g.Day == wantRows[j].Day {
							right++
						}
					}
				}
				sink = float64(right)
			}
		})
		b.Run(fmt.Sprintf("shuffled=%v/MatchBy", shuffle), func(b *testing.B) {
			for b.Loop() {
				sink = MatchBy(&Notes{}, fresh(rows), want, nil, func(g, w *order) bool {
					return g.SKU == w.SKU && g.Quantity == w.Quantity && g.Day == w.Day
				}).F1
			}
		})
		b.Run(fmt.Sprintf("shuffled=%v/Match", shuffle), func(b *testing.B) {
			for b.Loop() {
				sink = Match(&Notes{}, fresh(rows), want).F1
			}
		})
	}
}

func TestARowWithAnAbsentCellDoesNotMatchItself(t *testing.T) {
	got := orders("1,2,3 2,x,3")
	expectResult(t, Match(nil, got, fresh(got.Rows)), 1, 2, 2)
}
