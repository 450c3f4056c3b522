package verify

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/score"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

type item struct {
	_     [1]byte
	ID    int64
	Price float64
}

func (*item) Describe() (string, []table.Column) {
	return "item", []table.Column{{Name: "id", Key: true}, {Name: "price", Within: 0.01}}
}

type point struct {
	_    [1]byte
	X, Y float64
}

func (*point) Describe() (string, []table.Column) {
	return "point", []table.Column{{Name: "x", Within: 1}, {Name: "y", Within: 1}}
}

type report struct {
	_      [1]byte
	Done   bool
	Note   value.Optional[string]
	Items  []*item
	Shares map[string]float64
	Points []*point
}

func (*report) Describe() (string, []table.Column) {
	return "report", []table.Column{{Name: "done"}, {Name: "note"}, {Name: "items"}, {Name: "shares", Within: 1, Relative: true}, {Name: "points"}}
}

func read[R any](f format.Format, text string) *table.Table {
	part := format.Part{Name: "t", Record: f == format.JSON, Table: &table.Table{Type: table.TypeOf[*R]()}}
	return format.Read(f, "out", format.Content{Data: []byte(text)}, []format.Part{part}, time.Now().Add(time.Minute))[0]
}

func csv[R any](lines string) *table.Table {
	return read[R](format.CSV, strings.ReplaceAll(lines, " ", "\n"))
}

func TestSame(t *testing.T) {
	items, points := csv[item]("id,price 0,1 1,2"), csv[point]("x,y 0,0 1,2")
	copies := strings.Repeat(" 0,0", 50000)
	for _, c := range []struct {
		got, want *table.Table
		ordered   bool
		why       string
	}{
		{csv[item]("id,price 1,1.99 0,1.01"), items, false, ""},
		{csv[item]("id,price 0,1 1,2"), items, true, ""},
		{csv[item]("id,price 1,2 0,1"), items, true, "out of order: place 1 has row id=1, wanted row id=0"},
		{csv[item]("id,price 0,1.011 1,2"), items, false, "out: row id=0: price is 1.011, wanted 1"},
		{csv[item]("id,price 0,1"), items, false, "row id=1 is missing"},
		{csv[item]("id,price 0,1 1,2 2,3"), items, false, "row id=2 is extra"},
		{csv[item]("id,price 0,1 0,1"), items, false, "row id=0 is repeated"},
		{csv[item]("id,price x,1 1,2"), items, false, `row 1: id is absent ("x" is not an int)`},
		{csv[item]("id"), csv[item]("id,price"), false, "out lacks"},
		{format.Unreadable("out", []format.Part{{Table: items}}, "is missing")[0], csv[item]("id,price"), false, "out is missing"},
		{csv[point]("x,y 0,2 1,0"), points, false, ""},
		{csv[point]("x,y 0,1 1,0"), points, false, ""}, // the first must give way to the second
		{csv[point]("x,y 0,2 1,0"), points, true, "row 1: y is 2, wanted 0"},
		{csv[point]("x,y 0,0 0,0"), points, false, "row 2 is wrong or repeated"},
		{csv[point]("x,y 0,0" + copies), csv[point]("x,y 5,5" + copies), false, "is wrong or repeated"},
		{csv[point]("x,y 0,0"), points, false, "it has 1 row, wanted 2"},
	} {
		if ok, why := Same(c.got, c.want, c.ordered); ok != (c.why == "") || !strings.Contains(why, c.why) {
			t.Errorf("got %v, %q; want %q", ok, why, c.why)
		}
	}
}

func TestSameRecord(t *testing.T) {
	const items = `{"id":1,"price":1},{"id":2,"price":2}`
	const right = `{"done":false,"note":null,"items":[` + items + `],"shares":{"a":100},"points":[{"x":1,"y":1}]}`
	for _, c := range [][3]string{
		{items, `{"id":2,"price":2.01},{"id":1,"price":1}`, ""},
		{"100", "101", ""},
		{"100", "101.1", `out: shares["a"] is 101.1, wanted 100`},
		{`"a":100`, "", `shares["a"] is missing`},
		{`"a":100`, `"a":100,"b":1`, `shares["b"] is extra`},
		{"false", "true", "done is true, wanted false"},
		{"null", `"x"`, "note is"},
		{`"price":2`, `"price":3`, "items[id=2].price is 3, wanted 2"},
		{`"id":2`, `"id":1`, "items[id=1] is repeated"},
		{`,"y":1`, "", "points[0].y is absent"},
		{`{"x":1,"y":1}`, "", "points has 0 elements, wanted 1"},
	} {
		got := read[report](format.JSON, strings.Replace(right, c[0], c[1], 1))
		if ok, why := SameRecord(got, read[report](format.JSON, right)); ok != (c[2] == "") || !strings.Contains(why, c[2]) {
			t.Errorf("%s: got %v, %q; want %q", c[1], ok, why, c[2])
		}
	}
}

// The two packages share no comparison, so each is the other's oracle.
func TestSameAgreesWithAFullScore(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	fields := [][]string{
		{"true", "false", `"?"`},
		{"null", `"a"`, `"b"`, "[]"},
		{"[]", `[{"id":0,"price":1}]`, `[{"id":0,"price":1.01}]`, `[{"id":0,"price":1},{"id":1,"price":0}]`, `[{"id":1,"price":0},{"id":0,"price":0.99}]`,
			`[{"id":0,"price":1},{"id":0,"price":1}]`, `[{"id":0,"price":1},{}]`, `[{"price":1}]`, `[{"id":0,"price":1},{"id":1}]`},
		{"{}", `{"a":100}`, `{"a":101}`, `{"a":100,"b":0}`, `{"b":0}`, "7"},
		{"[]", `[{"x":0,"y":0}]`, `[{"x":1,"y":0}]`, `[{"x":0,"y":0},{"x":5,"y":5}]`, `[{"x":5,"y":5},{"x":0,"y":0}]`, `[{"x":0,"y":0},{}]`, `[{"x":0}]`},
	}
	wellFormed := []int{2, 3, 5, 5, 5}
	build := func(v []string) *table.Table {
		return read[report](format.JSON, `{"done":`+v[0]+`,"note":`+v[1]+`,"items":`+v[2]+`,"shares":`+v[3]+`,"points":`+v[4]+`}`)
	}
	passes := 0
	const rounds = 3000
	for range rounds {
		values := make([]string, len(fields))
		for i := range values {
			values[i] = fields[i][random.IntN(wellFormed[i])]
		}
		want, changed := build(values), random.IntN(len(fields))
		values[changed] = fields[changed][random.IntN(len(fields[changed]))]
		got := build(values)
		ok, why := SameRecord(got, want)
		if leaves, row := score.MatchRecord(&score.Notes{}, got, want).F1, score.Match(&score.Notes{}, got, want).F1; ok != (leaves == 1) || ok != (row == 1) {
			t.Fatalf("%v: same is %v (%s), but the scores are %v and %v", values, ok, why, leaves, row)
		}
		if ok {
			passes++
		}
	}
	if passes < rounds/10 || passes > rounds*9/10 {
		t.Errorf("%d of %d pass, which tests little", passes, rounds)
	}
}
