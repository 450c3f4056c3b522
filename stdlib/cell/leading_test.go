package cell

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"testing"
)

func TestLeadingNumbersAreWhatStrconvReads(t *testing.T) {
	const alphabet = "0123456789012345678901234567899..,/:e-\n\x00\xb0\xff"
	whole, decimal := regexp.MustCompile(`^\d*`), regexp.MustCompile(`^(\d+\.?\d*)?`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 100_000 {
		var text [8]byte
		for i := range text {
			text[i] = alphabet[random.IntN(len(alphabet))]
		}
		word := binary.LittleEndian.Uint64(text[:])
		digits := string(whole.Find(text[:]))
		wantInt, _ := strconv.ParseUint(digits, 10, 64)
		if got, size := LeadingInt(word); got != wantInt || size != len(digits) {
			t.Fatalf("%q starts with the int %d, of %d bytes", text, got, size)
		}
		digits = string(decimal.Find(text[:]))
		wantDouble, _ := strconv.ParseFloat(digits, 64)
		if got, size := LeadingDouble(word); got != math.Float64bits(wantDouble) || size != len(digits) {
			t.Fatalf("%q starts with the double %v, of %d bytes", text, math.Float64frombits(got), size)
		}
	}
}
