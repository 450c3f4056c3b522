package credit

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"

	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/jsonl"
)

const (
	maxGroupBytes = 512 << 20
	maxAmount     = 1e100  // so that no sum overflows
	maxCompared   = 10_000 // turns of one rollout under the penalty, whose cost is their square
)

// LineError is a line of input that is not a group.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }
func (e *LineError) Unwrap() error { return e.Err }

// Stream reads JSON Lines of {"rollouts": [EPISODE, …]}, and gives each line's
// result before it reads the next. It stops at the first [LineError], so that
// results and groups never fall out of step.
func Stream(r io.Reader, options Options) iter.Seq2[Result, error] {
	return func(yield func(Result, error) bool) {
		for line, err := range jsonl.Lines(r, maxGroupBytes) {
			var result Result
			if err == nil {
				result, err = assignLine(line.Text, options)
			}
			if err != nil {
				yield(Result{}, &LineError{line.Number, err})
				return
			}
			if !yield(result, nil) {
				return
			}
		}
	}
}

const form = `write one group a line, as {"rollouts": [{"end": "submitted", "passed": true, "turns": [{"reward": 1}]}]}`

func assignLine(text []byte, options Options) (Result, error) {
	var input struct {
		Rollouts []inputRollout `json:"rollouts"`
	}
	err := jsonl.Decode(text, &input)
	if err == nil && input.Rollouts == nil {
		err = errors.New(`there is no "rollouts"`)
	}
	if err != nil {
		return Result{}, fmt.Errorf("%w: %s", err, form)
	}
	group := make([]episode.Record, len(input.Rollouts))
	for i, r := range input.Rollouts {
		if group[i], err = r.record(options); err != nil {
			return Result{}, fmt.Errorf("rollout %d: %w", i+1, err)
		}
	}
	return Assign(group, options)
}

// inputRollout tells a field that is absent or null from one that is zero.
type inputRollout struct {
	End    episode.End `json:"end"`
	Passed *bool       `json:"passed"`
	Turns  []struct {
		Command     *string  `json:"command"`
		Observation *string  `json:"observation"`
		Reward      *float64 `json:"reward"`
	} `json:"turns"`
}

// record requires every field that the options will read.
func (r inputRollout) record(options Options) (episode.Record, error) {
	record := episode.Record{End: r.End, Passed: r.Passed != nil && *r.Passed, Turns: make([]episode.Turn, len(r.Turns))}
	switch {
	case r.End == episode.InfraError:
		return record, nil
	case !slices.Contains(episode.Ends, r.End):
		return record, fmt.Errorf(`"end" is %.40q, and must be one of %v`, r.End, episode.Ends)
	case r.Passed == nil:
		return record, errors.New(`there is no "passed": give true or false`)
	case r.Turns == nil:
		return record, errors.New(`there is no "turns": give a list`)
	case options.RepeatPenalty > 0 && len(r.Turns) > maxCompared:
		return record, fmt.Errorf("the repeat penalty takes at most %d turns, not %d", maxCompared, len(r.Turns))
	}
	for t, turn := range r.Turns {
		if options.Estimator == PPRS {
			if turn.Reward == nil || math.Abs(*turn.Reward) > maxAmount {
				return record, fmt.Errorf(`turn %d needs a "reward", a number between ±%g`, t+1, maxAmount)
			}
			record.Turns[t].Reward = *turn.Reward
		}
		if options.RepeatPenalty > 0 {
			if turn.Command == nil || turn.Observation == nil {
				return record, fmt.Errorf(`turn %d needs a "command" and an "observation" for the repeat penalty`, t+1)
			}
			record.Turns[t].Command, record.Turns[t].Observation = *turn.Command, *turn.Observation
		}
	}
	return record, nil
}
