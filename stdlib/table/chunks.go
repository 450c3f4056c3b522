package table

import (
	"runtime"
	"sync"
)

// MinChunk is the fewest items that are worth a goroutine.
const MinChunk = 8192

// InChunks splits [0, count) over the processors, and gives each part's result in order.
func InChunks[T any](count int, work func(from, to int) T) []T {
	results := make([]T, max(1, min(count/MinChunk, runtime.GOMAXPROCS(0))))
	run := func(i int) { results[i] = work(count*i/len(results), count*(i+1)/len(results)) }
	var others sync.WaitGroup
	for i := 1; i < len(results); i++ {
		others.Go(func() { run(i) })
	}
	run(0)
	others.Wait()
	return results
}
