// Package leak finds tables and values in what an agent can read, in time linear in both.
package leak

import (
	"iter"
	"slices"
	"strings"
)

func isLetter(c byte) bool { return c|0x20-'a' < 26 || c-'0' < 10 || c >= 0x80 }

// Words splits a text. A word is a run of letters and digits, with any `.`, `-` and `_` between them.
func Words(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i := 0; i < len(text); i++ {
			if !isLetter(text[i]) {
				continue
			}
			start := i
			for i < len(text) && (isLetter(text[i]) || i+1 < len(text) && isLetter(text[i+1]) && strings.IndexByte(".-_", text[i]) >= 0) {
				i++
			}
			if !yield(text[start:i]) {
				return
			}
		}
	}
}

// Text is a text with an index of its words.
type Text struct {
	words []string
	at    map[string][]int32
}

// NewText indexes a text. JSON's escapes for line ends and tabs part words too.
func NewText(text string) *Text {
	t := &Text{words: slices.Collect(Words(strings.NewReplacer(`\n`, " ", `\t`, " ").Replace(text))), at: map[string][]int32{}}
	for i, word := range t.words {
		t.at[word] = append(t.at[word], int32(i))
	}
	return t
}

// placesTried bounds the work on one value or row, all of whose words are common.
const placesTried = 16

// rarest gives the position in words of the one that the text has least often, and some places where it has it.
func (t *Text) rarest(words []string) (position int, places []int32) {
	for i, word := range words {
		if at := t.at[word]; i == 0 || len(at) < len(places) {
			position, places = i, at
		}
	}
	return position, places[:min(len(places), placesTried)]
}

// Has reports whether the words of a value stand in the text, one after the other.
func (t *Text) Has(value string) bool {
	var words []string
	for word := range Words(value) {
		if t.at[word] == nil {
			return false
		}
		words = append(words, word)
	}
	position, places := t.rarest(words)
	return slices.ContainsFunc(places, func(place int32) bool {
		start := int(place) - position
		return start >= 0 && start+len(words) <= len(t.words) && slices.Equal(t.words[start:start+len(words)], words)
	})
}

// HasRow reports whether the words of some cells stand close together, in any order and with room for their labels.
func (t *Text) HasRow(cells []string) bool {
	const labelWords = 4
	var words []string
	for _, text := range cells {
		words = slices.AppendSeq(words, Words(text))
	}
	_, places := t.rarest(words)
	reach := len(words) + labelWords*len(cells)
	return len(words) == 0 || slices.ContainsFunc(places, func(place int32) bool {
		near := map[string]int{}
		for _, word := range t.words[max(0, int(place)-reach):min(len(t.words), int(place)+reach+1)] {
			near[word]++
		}
		return !slices.ContainsFunc(words, func(word string) bool {
			near[word]--
			return near[word] < 0
		})
	})
}
