package score

import (
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// failures counts items, and keeps the positions of the first few.
type failures struct {
	count int
	first []int
}

func (f *failures) add(position int) {
	if f.count++; len(f.first) < maxExamples {
		f.first = append(f.first, position)
	}
}

// scan finds the items that fail a test, by being false or by an error. The test is inside loop,
// which goes from *at up to to, moves *at to each item before testing it, and adds those that are false.
func scan(n *Notes, count int, loop func(at *int, to int, failed *failures)) (all failures) {
	// Muting goes by size alone, so that a reason does not depend on the number of processors.
	if count >= 2*table.MinChunk && n != nil && !n.muted {
		n.muted = true
		defer func() { n.muted = false }()
	}
	chunks := table.InChunks(count, func(at, to int) (f failures) {
		untilError := func() { loop(&at, to, &f) }
		for value.Try(untilError) != nil {
			f.add(at)
			at++
		}
		return f
	})
	for _, chunk := range chunks {
		all.count += chunk.count
		all.first = append(all.first, chunk.first...)
	}
	all.first = all.first[:min(len(all.first), maxExamples)]
	return all
}
