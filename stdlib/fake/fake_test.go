package fake

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tev/tev/stdlib/random"
	"github.com/tev/tev/stdlib/value"
)

var wordLists = [][]string{firstNames, lastNames, domains, cities, countries, trades, companyForms, nouns, qualities, materials, goods, networks}

// Published datasets are built from these lists and draws.
func TestValuesNeverChange(t *testing.T) {
	s := random.New(1).Source().Stream("site")
	got := strings.Join([]string{Name(s), City(s), Country(s), Company(s), Word(s), Product(s), IPv4(s), value.CRC32(fmt.Sprint(wordLists))}, "|")
	if want := "Julia Kamau|Zurich|Ghana|Saffron Builders Ltd|aspen|Slim Maple Bench|192.0.2.14|3315626a"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWordsArePlainAndDistinct(t *testing.T) {
	plain := regexp.MustCompile(`^[A-Za-z0-9. ]+$`)
	for _, words := range wordLists {
		for i, word := range words {
			if !plain.MatchString(word) || slices.Contains(words[:i], word) {
				t.Errorf("%q is repeated or needs quoting", word)
			}
		}
	}
}

func TestEmail(t *testing.T) {
	s := random.New(1).Source().Stream("site")
	for name, want := range map[string]string{" Ada  O'Neil 2": "ada.o.neil.2@example.", "李": "user@example."} {
		if got := Email(s, name); !strings.HasPrefix(got, want) {
			t.Errorf("Email(%q) = %s", name, got)
		}
	}
}
