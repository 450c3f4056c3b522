package server

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tev/tev/runtime/shim/wire"
)

func randomText(r *rand.Rand, pieces []string, count int) string {
	var text strings.Builder
	for range count {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return text.String()
}

func feed(r *rand.Rand, text string, largest int, add func([]byte)) {
	for text != "" {
		n := min(len(text), 1+r.IntN(largest))
		add([]byte(text[:n]))
		text = text[n:]
	}
}

func TestRenderAgreesWithCuttingTheWholeText(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	sizes := []int{1, 4998, 4999, 5000, 9998, 70_000}
	for _, pieces := range [][]string{{"😀"}, {"a", "é", "€", "😀", "\xff", "\n"}} {
		for _, outSize := range sizes {
			for _, errSize := range sizes {
				out, err := randomText(r, pieces, outSize)+"\n", randomText(r, pieces, errSize)+"."
				var stdout, stderr clip
				feed(r, out, 64<<10, stdout.add)
				feed(r, err, 64<<10, stderr.add)

				whole := []rune(out + err)
				want := string(whole)
				if n := len(whole); n > 10_000 {
					want = fmt.Sprintf("%s\n[... %d characters left out ...]\n%s", string(whole[:5000]), n-10_000, string(whole[n-5000:]))
				}
				if got := render(&stdout, &stderr); got != want || len(got) > wire.MaxOutput || len(stdout.kept) > 4*keptBytes {
					t.Fatalf("wrong or unbounded for %d and %d of %q", outSize, errSize, pieces)
				}
			}
		}
	}
}

func TestMarkerSearchAgreesWithSplittingLines(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 20_000 {
		text := randomText(r, []string{wire.SubmitMarker, "\n", "\r", " "}, r.IntN(8))
		var search markerSearch
		feed(r, text, 100, search.add)
		lines := strings.Split(text, "\n")
		if want := slices.Contains(lines, wire.SubmitMarker) || slices.Contains(lines, wire.SubmitMarker+"\r"); search.submitted() != want {
			t.Fatalf("%q: want %v", text, want)
		}
	}
}
