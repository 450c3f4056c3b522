// Package extern is the Go of the family tour.
package extern

import (
	"fmt"
	"strconv"
	"strings"
)

// Checksum sums the bytes of a text, the first ones times their weights.
func Checksum(text string, weights []int64) (sum int64) {
	for i, b := range []byte(text) {
		weight := int64(1)
		if i < len(weights) {
			weight = weights[i]
		}
		sum += weight * int64(b)
	}
	return sum
}

// Pair is one line of the format pairs.
type Pair struct {
	Name   string `json:"name"`
	Number int64  `json:"number"`
}

// EncodePairs writes NAME=NUMBER lines.
func EncodePairs(pairs []Pair) (text []byte, err error) {
	for _, pair := range pairs {
		text = fmt.Appendf(text, "%s=%d\n", pair.Name, pair.Number)
	}
	return text, nil
}

// DecodePairs reads NAME=NUMBER lines.
func DecodePairs(text []byte) (pairs []Pair, err error) {
	for line := range strings.Lines(string(text)) {
		name, written, _ := strings.Cut(strings.TrimSpace(line), "=")
		number, err := strconv.ParseInt(written, 10, 64)
		if err != nil {
			return nil, fmt.Errorf("line %d has no number after =", len(pairs)+1)
		}
		pairs = append(pairs, Pair{name, number})
	}
	return pairs, nil
}
