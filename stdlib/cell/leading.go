package cell

import (
	"math"
	"math/bits"
)

// These read the start of a text from its first 8 bytes, held in a word with the first as the lowest.

// LeadingInt reads up to 8 digits, without a branch.
func LeadingInt(word uint64) (number uint64, size int) {
	digits := word ^ zeros
	size = bits.TrailingZeros64(notDigits(digits)) / 8
	return numberOf(digits, size), size
}

// LeadingDouble reads the likes of 12.5, as the bits of the double that [Parse] gives.
func LeadingDouble(word uint64) (double uint64, size int) {
	digits := word ^ zeros
	others := notDigits(digits)
	point := bits.TrailingZeros64(others) / 8
	size, places := point, 0
	if point > 0 && byte(word>>(8*point)) == '.' {
		size = bits.TrailingZeros64(others&(others-1)) / 8
		places = size - point - 1
		before := uint64(1)<<(8*point) - 1
		digits = digits&before | digits>>8&^before
	}
	// Both are exact as doubles, so the one division rounds correctly.
	return math.Float64bits(float64(int64(numberOf(digits, point+places))) / powersOfTen[places&7]), size
}

const zeros = 0x3030303030303030

var powersOfTen = [8]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7}

// notDigits has the top bit of each byte over 9. It is exact up to the first byte over 127.
func notDigits(digits uint64) uint64 {
	return (digits + 0x7676767676767676 | digits) & 0x8080808080808080
}

func numberOf(digits uint64, count int) uint64 {
	digits <<= uint(64 - 8*count)
	digits = digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
	digits = digits * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
	return digits * (10000<<32 + 1) >> 32
}
