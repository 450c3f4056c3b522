// Package random draws the values of a task's world.
//
// Each call site has its own [Stream], and each row restarts it, so a draw never
// depends on what other sites or earlier rows drew. Draws are unbiased and the
// same on every machine. Published datasets depend on them: do not change them.
package random

import "math/bits"

// Seed stands for a task's seed and the labels that narrow it.
type Seed uint64

// New returns the root seed of a task.
func New(seed int64) Seed { return Seed(absorb(0, uint64(seed))) }

// With derives an unrelated seed for each label.
func (s Seed) With(label string) Seed {
	state := absorb(uint64(s), uint64(len(label)))
	for i := range len(label) {
		state = absorb(state, uint64(label[i]))
	}
	return Seed(state)
}

// Source returns a new source, at row 0.
func (s Seed) Source() *Source { return &Source{seed: s} }

// Source holds the streams of one declaration. It is not safe for concurrent use.
type Source struct {
	// Row is the row being built. A stream restarts when it draws under another
	// Row than it last drew under.
	Row int

	seed    Seed
	streams map[string]*Stream
}

// Stream returns the stream of a call site, the same one each time.
func (s *Source) Stream(site string) *Stream {
	stream := s.streams[site]
	if stream == nil {
		if s.streams == nil {
			s.streams = map[string]*Stream{}
		}
		stream = &Stream{source: s, key: uint64(s.seed.With(site))}
		stream.restart()
		s.streams[site] = stream
	}
	return stream
}

// Stream is the draws of one call site: a SplitMix64 sequence for each row.
type Stream struct {
	source *Source
	key    uint64
	row    int
	state  uint64
}

func (s *Stream) restart() {
	s.row = s.source.Row
	s.state = mix(s.key + uint64(s.row)*goldenGamma)
}

// Uint64 draws 64 bits.
func (s *Stream) Uint64() uint64 {
	if s.row != s.source.Row {
		s.restart()
	}
	s.state += goldenGamma
	return mix(s.state)
}

// IntN draws from 0 to n - 1. It panics unless n is positive.
func (s *Stream) IntN(n int) int {
	if n <= 0 {
		panic("random: IntN needs a positive bound")
	}
	return int(s.below(uint64(n)))
}

// Float64 draws from 0 up to but not including 1.
func (s *Stream) Float64() float64 { return float64(float64(s.Uint64()>>11) * 0x1p-53) }

// below scales a draw to n by Lemire's method, redrawing the few that would bias it.
func (s *Stream) below(n uint64) uint64 {
	for {
		if result, fraction := bits.Mul64(s.Uint64(), n); fraction >= n || fraction >= -n%n {
			return result
		}
	}
}

const goldenGamma = 0x9e3779b97f4a7c15

func absorb(state, word uint64) uint64 { return mix((state + goldenGamma) ^ word) }

func mix(x uint64) uint64 {
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}
