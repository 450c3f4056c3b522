package env

import (
	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/stdlib/wire"
)

// Reset asks for an episode. With neither a task nor a seed, the split's tasks come in turn.
type Reset struct {
	TaskID string `json:"task_id,omitzero"`
	// Seed picks the task at that place in the split, wrapping round. TaskID overrides it.
	Seed  *uint64 `json:"seed,omitzero"`
	Split string  `json:"split,omitzero"`
	// EpisodeID names the episode in its state and record. By default it is random.
	EpisodeID string `json:"episode_id,omitzero"`
	// Reward overrides [Options.Reward].
	Reward string `json:"reward,omitzero"`
}

// Prompt is what the agent is told at the start.
type Prompt struct {
	System      string `json:"system"`
	Instruction string `json:"instruction"`
}

// Step is the outcome of a turn. The agent may be shown Output and nothing else.
type Step struct {
	Output string
	Reward float64
	End    episode.End // empty while the episode runs
}

// Done reports whether this was the last step.
func (s Step) Done() bool { return s.End != "" }

// State is what the trainer may know of an episode, and the agent may not.
// Once done, it is also a rollout for package credit.
type State struct {
	EpisodeID      string                      `json:"episode_id,omitzero"`
	TaskID         string                      `json:"task_id,omitzero"`
	StepCount      int                         `json:"step_count"`
	Potential      float64                     `json:"potential"`
	Nodes          map[string]wire.NodeScore   `json:"nodes"`
	Rewards        []float64                   `json:"rewards"` // of each turn, however they are paid
	GradingSeconds float64                     `json:"grading_seconds"`
	Done           bool                        `json:"done"`
	End            episode.End                 `json:"end,omitzero"`
	Passed         bool                        `json:"passed"`
	Return         *float64                    `json:"return"` // nil until done, and for an infra_error
	Error          string                      `json:"error,omitzero"`
	Checks         map[string]wire.CheckResult `json:"checks,omitzero"`
	Turns          []episode.Turn              `json:"turns,omitzero"` // only once done, to keep a poll cheap
}

// Record gives a state that is done as package credit takes it.
func (s State) Record() episode.Record {
	return episode.Record{
		TaskID: s.TaskID, End: s.End, Passed: s.Passed, Potential: s.Potential, Return: s.Return,
		Error: s.Error, Turns: s.Turns, Nodes: s.Nodes, Checks: s.Checks,
	}
}

func stateOf(id string, e *episode.Episode) State {
	r := e.Record()
	state := State{
		EpisodeID: id, TaskID: r.TaskID, StepCount: len(r.Turns), Potential: r.Potential, Nodes: r.Nodes,
		GradingSeconds: e.GradingTime().Seconds(), Done: e.Ended(), End: r.End, Passed: r.Passed, Return: r.Return, Error: r.Error,
	}
	for _, turn := range r.Turns {
		state.Rewards = append(state.Rewards, turn.Reward)
	}
	if state.Done {
		state.Checks, state.Turns = r.Checks, r.Turns
	}
	return state
}
