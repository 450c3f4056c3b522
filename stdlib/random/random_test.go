package random

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/tev/tev/stdlib/value"
)

func newStream() *Stream { return New(1).With("orders").Source().Stream("quantity") }

// Published datasets are built from these draws.
func TestDrawsNeverChange(t *testing.T) {
	s := newStream()
	s.source.Row = 7
	letters := strings.Split("abcdef", "")
	got := fmt.Sprintln(s.Uint64(), s.Int(1, 1000), s.Float64(), s.Normal(0, 1), s.Hex(6),
		Pick(s, letters), Shuffle(s, letters), Weighted(s, letters[:2], []int64{1, 3}), Weighted(s, letters[:2], []float64{1, 3}))
	if want := "9234784656726539428 172 0.8136759404148538 0.13222433231023287 361cd6 b [b d c f e a] b b\n"; got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestDrawsDependOnlyOnSiteAndRow(t *testing.T) {
	busy, idle := New(1).Source(), New(1).Source()
	for busy.Row = range 5 {
		busy.Stream("other").Uint64()
		busy.Stream("site").Uint64()
	}
	busy.Row, idle.Row = 5, 5
	for range 3 {
		if a, b := busy.Stream("site").Uint64(), idle.Stream("site").Uint64(); a != b {
			t.Errorf("%d after other draws, %d without", a, b)
		}
	}
}

func TestStreamsDiffer(t *testing.T) {
	seen := map[uint64]bool{}
	for _, seed := range []Seed{New(0), New(1), New(0).With(""), New(0).With("ab"), New(0).With("a").With("b"), New(0).With("b").With("a")} {
		source := seed.Source()
		for source.Row = range 100 {
			for _, site := range []string{"x", "y", "x", "x"} {
				draw := source.Stream(site).Uint64()
				if seen[draw] {
					t.Fatalf("%d is drawn twice", draw)
				}
				seen[draw] = true
			}
		}
	}
}

func TestOutcomesHaveTheirChances(t *testing.T) {
	three := []int64{0, 1, 2}
	for name, c := range map[string]struct {
		chance float64
		event  func(*Stream) bool
	}{
		"int":           {1.0 / 3, func(s *Stream) bool { return s.Int(-1, 1) == 1 }},
		"huge int":      {1.0 / 3, func(s *Stream) bool { return s.below(3<<62)%3 == 0 }},
		"every int":     {0.5, func(s *Stream) bool { return s.Int(math.MinInt64, math.MaxInt64) < 0 }},
		"double":        {0.25, func(s *Stream) bool { return s.Double(2, 6) < 3 }},
		"narrow double": {1, func(s *Stream) bool { return s.Double(1, math.Nextafter(1, 2)) == 1 }},
		"chance":        {0.1, func(s *Stream) bool { return s.Chance(0.1) }},
		"normal":        {0.8413, func(s *Stream) bool { return s.Normal(10, 2) < 12 }},
		"timestamp": {0.5, func(s *Stream) bool {
			return s.Timestamp(value.Timestamp{Nanos: 1}, value.UnixTimestamp(2)).Seconds == 1
		}},
		"shuffle":     {1.0 / 6, func(s *Stream) bool { return slices.Equal(Shuffle(s, three), three) }},
		"int weights": {0.75, func(s *Stream) bool { return Weighted(s, three, []int64{1, 0, 3}) == 2 }},
		"zero weight": {0, func(s *Stream) bool { return Weighted(s, three, []float64{0, 0.1, 0}) != 1 }},
	} {
		const rows = 20000
		s, hits := newStream(), 0.0
		for s.source.Row = range rows {
			hits += value.If(c.event(s), 1.0, 0)
		}
		if math.Abs(hits-rows*c.chance) > 4*math.Sqrt(rows*c.chance*(1-c.chance)) {
			t.Errorf("%s: %v of %d, want a share of %v", name, hits, rows, c.chance)
		}
	}
}

func TestSampleIsTheStartOfAShuffle(t *testing.T) {
	xs := value.Range(0, 10000, 1)
	shuffled := Shuffle(newStream(), xs)
	for _, n := range []int64{0, 300, 5000} {
		if !slices.Equal(Sample(newStream(), xs, n), shuffled[:n]) {
			t.Errorf("a sample of %d differs", n)
		}
	}
	if slices.Sort(shuffled); !slices.Equal(shuffled, xs) {
		t.Error("the shuffle lost an element or changed its argument")
	}
}

func TestImpossibleDrawsFail(t *testing.T) {
	s, two := newStream(), []int64{1, 2}
	for i, f := range []func(){
		func() { s.Int(2, 1) }, func() { s.Double(0, math.NaN()) }, func() { s.Chance(1.5) }, func() { s.Normal(0, -1) },
		func() { s.Date(1, 0) }, func() { s.Timestamp(value.Timestamp{Nanos: 1}, value.Timestamp{Nanos: 2}) }, func() { s.Hex(-1) },
		func() { Pick(s, two[:0]) }, func() { Sample(s, two, 3) }, func() { Weighted(s, two, two[:1]) },
		func() { Weighted(s, two, []int64{0, 0}) }, func() { Weighted(s, two, []int64{2, -1}) },
		func() { Weighted(s, two, []int64{math.MaxInt64, 1}) }, func() { Weighted(s, two, []float64{1, math.NaN()}) },
	} {
		if err := value.Try(f); err == nil || !strings.HasPrefix(err.Message, "rand.") {
			t.Errorf("draw %d gives the error %v", i, err)
		}
	}
}

func BenchmarkIntInANewRow(b *testing.B) {
	s := newStream()
	for b.Loop() {
		s.source.Row++
		s.Int(1, 9)
	}
}
