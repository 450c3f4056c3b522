package server

import (
	"sync"

	"github.com/tev/tev/runtime/server/env"
)

const maxRecent = 4096

// recent keeps the latest verdicts for clients that lost their connection.
// Clients choose ids, so several episodes may have one; the last to end is found.
type recent struct {
	mu      sync.Mutex
	running map[string]int
	ended   [maxRecent]*env.State
	count   int
}

func (r *recent) start(id string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.running == nil {
		r.running = map[string]int{}
	}
	r.running[id]++
}

func (r *recent) finish(state env.State) {
	state.Turns = nil // they may be megabytes
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.running[state.EpisodeID]--; r.running[state.EpisodeID] == 0 {
		delete(r.running, state.EpisodeID)
	}
	r.ended[r.count%maxRecent] = &state
	r.count++
}

func (r *recent) find(id string) (state *env.State, running bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i := r.count - 1; i >= max(0, r.count-maxRecent) && state == nil; i-- {
		if r.ended[i%maxRecent].EpisodeID == id {
			state = r.ended[i%maxRecent]
		}
	}
	return state, r.running[id] > 0
}
