package recipe

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestParseSeeds(t *testing.T) {
	got, err := ParseSeeds("7, 0-2,2 - 3,9223372036854775807")
	if diff := cmp.Diff([]int64{0, 1, 2, 3, 7, 1<<63 - 1}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	for text, want := range map[string]string{
		"":                      "not a seed",
		"-1":                    "not a seed",
		"1..8":                  "not a seed",
		"8-1":                   "write 1-8",
		"0-9223372036854775807": "more than 100000",
		"1-60000,70000-130000":  "more than 100000",
		"9223372036854775808":   "too large",
	} {
		if _, err := ParseSeeds(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestParse(t *testing.T) {
	text := "\uFEFFoutput = 'gym'\r\narchive = true\r\n[[family]]\r\nname = 'orders'\r\ntiers = ['unit']\r\ntrain = ['1-2', 5]\r\ntest = 9\r\n"
	got, err := Parse("conf/gym.toml", []byte(text))
	want := Recipe{Base: "conf", Output: "conf/gym", Archive: true, Entries: []Entry{{"orders", []string{"unit"}, []int64{1, 2, 5}, []int64{9}}}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestParseMistakes(t *testing.T) {
	const family = "[[family]]\nname = 'orders'\n"
	for text, parts := range map[string][]string{
		"":                         {"lists no family"},
		"archiv = true":            {"gym.toml:1:1: unknown key `archiv`", "did you mean `archive`?"},
		family + "tier = ['unit']": {"gym.toml:3:1: unknown key `tier`", "did you mean `tiers`?"},
		family + "tiers = 'unit'":  {"gym.toml:3:9: `tiers` has a value of the wrong type", `tiers = ["unit", "small"]`},
		family + "train = 1-8":     {"gym.toml:3:"},
		family + "train = 1.5":     {`family orders: train: "1.5" is not a seed`},
		family:                     {"has no seeds"},
		"[[family]]\ntrain = 1":    {"has no name"},
		strings.Repeat(family+"train = '1-60000'\n", 2): {"more than 100000 tasks"},
		strings.Repeat("\n", 1<<20+1):                   {"limit of 1 MiB"},
		strings.Repeat("a.b = 1\n", 5001):               {"too many keys"},
		"platforms = ['linux/mips']":                    {"not a platform"},
	} {
		_, err := Parse("gym.toml", []byte(text))
		for _, want := range parts {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.100q: got %v, want %q", text, err, want)
			}
		}
	}
}
