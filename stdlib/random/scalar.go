package random

import (
	"math"

	"github.com/tev/tev/stdlib/value"
)

// Int draws from low to high, both included.
func (s *Stream) Int(low, high int64) int64 {
	if low > high {
		value.Fail("rand.int(%d, %d) has nothing to draw: the lower bound comes first", low, high)
	}
	count := uint64(high-low) + 1
	if count == 0 { // every int
		return int64(s.Uint64())
	}
	return low + int64(s.below(count))
}

// Double draws from low up to but not including high, or gives low if they are equal.
func (s *Stream) Double(low, high float64) float64 {
	if low > high || !value.IsFinite(high-low) {
		value.Fail("rand.double(%v, %v) needs a finite range with the lower bound first", low, high)
	}
	for {
		// Rounding can reach high.
		if x := low + float64(s.Float64()*(high-low)); x < high || low == high {
			return x
		}
	}
}

// Chance is true with probability p.
func (s *Stream) Chance(p float64) bool {
	if p < 0 || p > 1 || math.IsNaN(p) {
		value.Fail("rand.chance needs a probability from 0.0 to 1.0, not %v", p)
	}
	return s.Float64() < p
}

// Normal draws from a normal distribution by Marsaglia's polar method.
func (s *Stream) Normal(mean, deviation float64) float64 {
	if deviation < 0 || !value.IsFinite(mean) || !value.IsFinite(deviation) {
		value.Fail("rand.normal(%v, %v) needs a finite mean and a finite deviation of 0.0 or more", mean, deviation)
	}
	for {
		x, y := s.Double(-1, 1), s.Double(-1, 1)
		if square := float64(x*x) + float64(y*y); 0 < square && square < 1 {
			return mean + float64(deviation*x*math.Sqrt(-2*value.Log(square)/square))
		}
	}
}

// Date draws a day from first to last, both included.
func (s *Stream) Date(first, last value.Date) value.Date {
	if first > last {
		value.Fail("rand.date(%s, %s) has nothing to draw: the earlier date comes first", first, last)
	}
	return value.Date(s.Int(int64(first), int64(last)))
}

// Timestamp draws a whole second from first to last, both included.
func (s *Stream) Timestamp(first, last value.Timestamp) value.Timestamp {
	low := first.Seconds + value.Sign(first.Nanos)
	if low > last.Seconds {
		value.Fail("rand.timestamp has nothing to draw: no whole second lies from %s to %s", first, last)
	}
	return value.Timestamp{Seconds: s.Int(low, last.Seconds)}
}

// Hex draws n lower-case hex digits.
func (s *Stream) Hex(n int64) string {
	value.CheckSize("rand.hex", n, 1, value.MaxStringBytes)
	text := make([]byte, n)
	for i := range text {
		text[i] = "0123456789abcdef"[s.Uint64()>>60]
	}
	return string(text)
}
