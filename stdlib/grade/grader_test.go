package grade

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/score"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
	"github.com/tev/tev/stdlib/wire"
)

type customer struct {
	_    [1]byte
	SK   int64
	Name string
}

func (*customer) Describe() (string, []table.Column) {
	return "customer", []table.Column{{Name: "sk", Surrogate: true}, {Name: "name", Key: true}}
}

type sale struct {
	_            [1]byte
	ID, Customer int64
}

func (*sale) Describe() (string, []table.Column) {
	return "sale", []table.Column{{Name: "id", Key: true}, {Name: "customer", References: "customers"}}
}

type pick struct {
	_ [1]byte
	N int64
}

func (*pick) Describe() (string, []table.Column) {
	return "pick", []table.Column{{Name: "n", Key: true}}
}

func output[R any](name, path string, rows ...*R) Output {
	want := &table.Table{Type: table.TypeOf[*R](), Rows: table.Erase(rows), Label: name}
	return Output{Name: name, Path: path, Format: format.CSV, Parts: []format.Part{{Name: name, Table: want}}}
}

// shop has two outputs that a reference joins, and one with many right answers. It counts the nodes scored.
func shop(scored *atomic.Int64) *Rubric {
	r := &Rubric{Outputs: []Output{
		output("customers", "c.csv", &customer{SK: 1, Name: "ann"}, &customer{SK: 2, Name: "bob"}),
		output("sales", "s.csv", &sale{ID: 1, Customer: 1}, &sale{ID: 2, Customer: 2}),
		output("even", "e.csv", &pick{N: 2}),
	}}
	r.Outputs[2].AnyAnswer = true
	allEven := func(g *Got) bool {
		return !slices.ContainsFunc(table.Restore[pick](g.Table("even", 0).Rows), func(p *pick) bool {
			if p.N < 0 {
				value.Fail("negative")
			}
			return p.N%2 != 0
		})
	}
	r.Nodes = []Node{
		{Name: "sales", Weight: 1, Reads: []string{"sales"}, Score: func(g *Got) float64 {
			scored.Add(1)
			return score.Match(g.Notes, g.Table("sales", 0), r.Outputs[1].Parts[0].Table).F1
		}},
		{Name: "even", Weight: 1, Reads: []string{"even"}, Score: func(g *Got) float64 {
			scored.Add(1)
			return map[bool]float64{true: 1}[allEven(g)]
		}},
		{Name: "both", Weight: 2, Needs: []string{"sales", "even"}, Score: func(g *Got) float64 {
			scored.Add(1)
			return g.Score("sales") * g.Score("even")
		}},
	}
	r.Checks = []Check{{Name: "even", Reads: []string{"even"}, Holds: allEven}}
	return r
}

func newGrader(t *testing.T, r *Rubric, cacheBytes int64) *Grader {
	t.Helper()
	g, err := New(r, NewCache(cacheBytes))
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// files makes a workspace in which the text of each file is its hash. Spaces end its lines.
func files(sent bool, texts map[string]string) (files []File) {
	for path, text := range texts {
		file := File{Path: path, Hash: text, Sent: sent}
		if sent {
			file.Data = []byte(strings.ReplaceAll(text, " ", "\n"))
		}
		files = append(files, file)
	}
	return files
}

func rightShop() map[string]string {
	return map[string]string{"c.csv": "sk,name 7,bob 8,ann", "s.csv": "id,customer 1,8 2,7", "e.csv": "n 4"}
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct {
		path, text    string
		potential     float64
		check, reason string
	}{
		{"e.csv", "n 4 6", 1, "", ""},
		{"e.csv", "n 3", 0.25, "check even", "the condition is false"},
		{"e.csv", "n -2", 0.25, "check even", "error: negative"},
		{"e.csv", "", 0.25, "even", "e.csv is missing"},
		{"s.csv", "id,customer 1,7 2,7", 0.625, "sales", `s.csv: row id=1: customer is customers(name="bob"), wanted customers(name="ann")`},
		{"c.csv", "sk,name 7,bob 8,ann 9,eve", 1, "customers", `c.csv: row name="eve" is extra`},
	} {
		texts := rightShop()
		if texts[c.path] = c.text; c.text == "" {
			delete(texts, c.path)
		}
		verdict := newGrader(t, shop(new(atomic.Int64)), 1<<20).Grade(files(true, texts), true, time.Minute).Verdict
		if verdict.Potential != c.potential || verdict.Passed != (c.check == "") || len(verdict.Checks) != 4 || verdict.Checks[c.check].Reason != c.reason {
			t.Errorf("%+v: got %+v", c, verdict)
		}
	}
}

func TestEachFileOfAnOutputHasItsCheck(t *testing.T) {
	r := &Rubric{Outputs: []Output{output("days", "1.csv", &pick{N: 1}), output("days", "2.csv", &pick{N: 1}, &pick{N: 2})}}
	r.Outputs[1].Ordered = true
	verdict := newGrader(t, r, 1<<20).Grade(files(true, map[string]string{"1.csv": "n 1", "2.csv": "n 2 1"}), true, time.Minute).Verdict
	if verdict.Passed || !verdict.Checks["days 1.csv"].Passed || !strings.Contains(verdict.Checks["days 2.csv"].Reason, "out of order") {
		t.Errorf("got %+v", verdict)
	}
}

func TestWorkIsDoneOnce(t *testing.T) {
	var scored atomic.Int64
	g, texts := newGrader(t, shop(&scored), 1<<20), rightShop()
	step := func(sent bool, wantScored int64, wantResent ...string) {
		t.Helper()
		reply := g.Grade(files(sent, texts), false, time.Minute)
		var resent []string
		if reply.Resend != nil {
			resent = reply.Resend.Paths
		}
		if count := scored.Swap(0); count != wantScored || !slices.Equal(resent, wantResent) {
			t.Errorf("scored %d nodes and asked for %v", count, resent)
		}
	}
	step(false, 0, "c.csv", "s.csv", "e.csv")
	step(true, 3)
	step(false, 0)
	texts["e.csv"] = "n 8"
	step(false, 0, "e.csv")
	step(true, 1)
	texts["c.csv"] = "sk,name 7,bob"
	step(false, 0, "c.csv", "s.csv")
	step(true, 2)
	g.Release()
	step(true, 3)
}

func TestOnlyTheLatestVersionsOfAFileStayParsed(t *testing.T) {
	g, texts := newGrader(t, shop(new(atomic.Int64)), 1<<20), rightShop()
	graded := func(version int, sent bool) bool {
		texts["e.csv"] = "n " + strings.Repeat("1", 1+version)
		return g.Grade(files(sent, texts), false, time.Minute).Verdict != nil
	}
	for version := range maxVersions + 1 {
		graded(version, true)
		graded(0, false)
	}
	if !graded(0, false) || graded(1, false) || !graded(2, false) {
		t.Error("the version used least recently should be the only one dropped")
	}
}

func TestACachedGradeEqualsAFreshOne(t *testing.T) {
	choices := map[string][]string{
		"c.csv": {"sk,name 7,bob 8,ann", "sk,name 8,bob 7,ann", "sk,name 7,bob 7,ann", "junk"},
		"s.csv": {"id,customer 1,8 2,7", "id,customer 1,7 2,8", "id,customer 1,8", "junk"},
		"e.csv": {"n 4", "n 3", "n -2", "junk"},
	}
	random := rand.New(rand.NewPCG(7, 8))
	for _, cacheBytes := range []int64{8 << 10, 1 << 20} {
		g := newGrader(t, shop(new(atomic.Int64)), cacheBytes)
		for range 300 {
			texts, strict := map[string]string{}, random.IntN(2) == 0
			for _, path := range slices.Sorted(maps.Keys(choices)) {
				if i := random.IntN(5); i < 4 {
					texts[path] = choices[path][i]
				}
			}
			got := g.Grade(files(false, texts), strict, time.Minute)
			if got.Resend != nil {
				got = g.Grade(files(true, texts), strict, time.Minute)
			}
			want := newGrader(t, shop(new(atomic.Int64)), 0).Grade(files(true, texts), strict, time.Minute)
			if !reflect.DeepEqual(got, want) {
				t.Fatalf("%v: cached %+v, fresh %+v", texts, got.Verdict, want.Verdict)
			}
		}
	}
}

func TestAReadingCutShortIsNotKept(t *testing.T) {
	var picks []*pick
	for n := range int64(2 * minConcurrentRows) {
		picks = append(picks, &pick{N: n})
	}
	r := &Rubric{Outputs: []Output{output("picks", "p.db", picks...)}}
	r.Outputs[0].Format = format.SQLite
	for i := range 3 {
		r.Nodes = append(r.Nodes, Node{Name: fmt.Sprint(i), Weight: 1, Reads: []string{"picks"}, Score: func(g *Got) float64 {
			return score.Match(g.Notes, g.Table("picks", 0), r.Outputs[0].Parts[0].Table).F1
		}})
	}
	r.Nodes[2].Needs = []string{"0", "1"}
	data, err := format.Write(format.SQLite, r.Outputs[0].Parts)
	if err != nil {
		t.Fatal(err)
	}
	g, database := newGrader(t, r, 1<<24), File{wire.File{Path: "p.db", Hash: "h", Sent: true}, data}
	if reply := g.Grade([]File{database}, true, -time.Second); !slices.Equal(reply.Late, []string{"p.db"}) || reply.Verdict.Potential != 0 {
		t.Errorf("with no time: %v, %+v", reply.Late, reply.Verdict)
	}
	if reply := g.Grade([]File{database}, true, time.Minute); reply.Late != nil || reply.Verdict.Potential != 1 || !reply.Verdict.Passed {
		t.Errorf("with time: %v, %+v", reply.Late, reply.Verdict)
	}
	log := File{Path: "p.db-wal", Problem: "is a symbolic link"}
	if why := g.Grade([]File{database, log}, true, time.Minute).Verdict.Checks["picks"].Reason; !strings.Contains(why, "p.db-wal, which is a symbolic link") {
		t.Errorf("with a link for a log: %q", why)
	}
}
