package repeat_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tev/tev/runtime/credit/repeat"
)

func TestPairs(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"a b c d", "a b c d e", false}, // exactly 0.8
		{"a b c d e", "a b c d e f", true},
		{"a a a b", "b\ta\u00a0", true},
		{"", " \n", true},
		{"", "a", false},
		{"\n\n(exit_code=0)", "(exit_code=-1)\n", true},
		{"a\n\n(exit_code=0)", "a\n\n(exit_code=127)", true},
		{"a (exit_code=0)", "a (exit_code=1)", false},
		{"(exit_code=0)\na", "(exit_code=1)\na", false},
		{"a\n(exit_code=x)", "a", false},
	} {
		if got := repeat.Find([]repeat.Turn{{"ls", c.a}, {"ls", c.b}}); got[0] || got[1] != c.want {
			t.Errorf("%q and %q: got %v", c.a, c.b, got)
		}
	}
}

func TestBothMustBeLikeOneTurn(t *testing.T) {
	got := repeat.Find([]repeat.Turn{{"ls", "a"}, {"pwd", "b"}, {"ls", "b"}, {"pwd", "b"}})
	if !slices.Equal(got, []bool{false, false, false, true}) {
		t.Error(got)
	}
}

func similar(a, b string) bool {
	sides := map[string]int{}
	for side, text := range []string{a, b} {
		for word := range strings.FieldsSeq(text) {
			sides[word] |= 1 << side
		}
	}
	shared := 0
	for _, in := range sides {
		shared += in / 3
	}
	return len(sides) == 0 || float64(shared)/float64(len(sides)) > 0.8
}

func randomTurns(random *rand.Rand, turns, vocabulary int) []repeat.Turn {
	words := func(n int) (text string) {
		for i := range n {
			if random.IntN(9) > 0 {
				text += fmt.Sprint("word", i, " ")
			}
		}
		return text
	}
	list := make([]repeat.Turn, turns)
	for i := range list {
		list[i] = repeat.Turn{Command: words(random.IntN(12)), Observation: words(vocabulary)}
	}
	return list
}

func TestAgreesWithPlainSets(t *testing.T) {
	random, found := rand.New(rand.NewPCG(1, 2)), map[bool]int{}
	for range 300 {
		turns := randomTurns(random, 16, random.IntN(120))
		for i, got := range repeat.Find(turns) {
			found[got]++
			if got != slices.ContainsFunc(turns[:i], func(earlier repeat.Turn) bool {
				return similar(earlier.Command, turns[i].Command) && similar(earlier.Observation, turns[i].Observation)
			}) {
				t.Fatalf("turn %d of %q: got %v", i, turns, got)
			}
		}
	}
	if found[true] < 300 || found[false] < 300 {
		t.Errorf("the cases are one-sided: %v", found)
	}
}

func TestTheWiderRuleTakesTheBoundaryAndNoOutput(t *testing.T) {
	got := repeat.FindCommands([]repeat.Turn{{"a b c d", "1"}, {"a b c d e", "2"}, {"a b c", "1"}, {"a b c", "3"}})
	if !slices.Equal(got, []bool{false, true, false, true}) {
		t.Error(got)
	}
}

func BenchmarkFind(b *testing.B) {
	turns := randomTurns(rand.New(rand.NewPCG(1, 2)), 64, 500)
	for b.Loop() {
		repeat.Find(turns)
	}
}

// BenchmarkPolling is the worst case: one command, and long outputs that are never alike.
func BenchmarkPolling(b *testing.B) {
	for _, count := range []int{64, 640} {
		random, turns := rand.New(rand.NewPCG(1, 2)), make([]repeat.Turn, count)
		for i := range turns {
			turns[i] = repeat.Turn{Command: "tail log", Observation: fmt.Sprint(random.Perm(100_000)[:1600])}
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				repeat.Find(turns)
			}
		})
	}
}
