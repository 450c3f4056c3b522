// Package credit turns the rewards of a group of rollouts, all of one task,
// into an advantage for each turn. docs/rewards.md gives the formulas.
//
// A rollout that ended as an infra_error is left out: it has no advantages,
// and no part in those of the others.
package credit

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/tev/tev/runtime/credit/repeat"
	"github.com/tev/tev/runtime/episode"
)

// The estimators.
const (
	PPRS = "pprs" // return-to-go, less its mean over the rollouts that reached the turn
	GRPO = "grpo" // the pass, standardised over the group, on every turn
)

const (
	stdEpsilon = 1e-8
	tolerance  = 1e-9 // outcomes that differ by no more are the same
)

// Options say how credit is assigned. Start from [Defaults].
type Options struct {
	Estimator string
	// RepeatPenalty is the advantage that a repeated turn loses; see package repeat.
	RepeatPenalty float64
	// RepeatCap bounds the sum of one rollout's penalties.
	RepeatCap float64
}

// Defaults is PPRS with no penalty.
func Defaults() Options { return Options{Estimator: PPRS, RepeatCap: 0.15} }

// Validate refuses options that make no sense.
func (o Options) Validate() error {
	if o.Estimator != PPRS && o.Estimator != GRPO {
		return fmt.Errorf("there is no estimator %.40q: use %s or %s", o.Estimator, PPRS, GRPO)
	}
	for _, amount := range []float64{o.RepeatPenalty, o.RepeatCap} {
		if !(amount >= 0 && amount <= maxAmount) {
			return fmt.Errorf("the repeat penalty and its cap must be numbers from 0 to %g, not %v", maxAmount, amount)
		}
	}
	return nil
}

// Result is the credit of one group.
type Result struct {
	// Informative is whether the outcomes differ, so that the group is worth training on.
	Informative bool `json:"informative"`
	// Advantages has a number for each turn of each rollout, and nil for a rollout that is left out.
	Advantages [][]float64 `json:"advantages"`
}

// Line gives the result as a line of JSON, in which a rollout that is left out is null.
func (r Result) Line() ([]byte, error) {
	text, err := json.Marshal(r)
	return append(text, '\n'), err
}

// Assign gives a group its credit. The error is that of [Options.Validate].
func Assign(group []episode.Record, options Options) (Result, error) {
	if err := options.Validate(); err != nil {
		return Result{}, err
	}
	result := Result{Advantages: make([][]float64, len(group))}
	var kept []rollout
	for i, record := range group {
		if record.End != episode.InfraError {
			result.Advantages[i] = make([]float64, len(record.Turns))
			kept = append(kept, rollout{record, result.Advantages[i]})
		}
	}
	if len(kept) == 0 {
		return result, nil
	}
	estimate := pprs
	if options.Estimator == GRPO {
		estimate = grpo
	}
	outcomes := estimate(kept)
	result.Informative = slices.Max(outcomes)-slices.Min(outcomes) > tolerance
	if options.RepeatPenalty > 0 {
		for _, r := range kept {
			r.penalize(options)
		}
	}
	return result, nil
}

type rollout struct {
	episode.Record
	advantages []float64
}

// pprs fills in the advantages, and gives the returns.
func pprs(group []rollout) (returns []float64) {
	longest := 0
	for _, r := range group {
		longest = max(longest, len(r.Turns))
	}
	sums, reached := make([]float64, longest), make([]float64, longest)
	for _, r := range group {
		toGo := 0.0
		for t, turn := range slices.Backward(r.Turns) {
			toGo += turn.Reward
			r.advantages[t] = toGo
			sums[t] += toGo
			reached[t]++
		}
		returns = append(returns, toGo)
	}
	for _, r := range group {
		for t := range r.advantages {
			r.advantages[t] -= sums[t] / reached[t]
		}
	}
	return returns
}

// grpo fills in the advantages, and gives the passes.
func grpo(group []rollout) []float64 {
	passes, passed := make([]float64, len(group)), 0.0
	for i, r := range group {
		if r.Passed {
			passes[i] = 1
			passed++
		}
	}
	mean := passed / float64(len(group))
	std := math.Sqrt(mean * (1 - mean)) // of a population of zeros and ones
	for i, r := range group {
		for t := range r.advantages {
			r.advantages[t] = (passes[i] - mean) / (std + stdEpsilon)
		}
	}
	return passes
}

func (r rollout) penalize(options Options) {
	turns := make([]repeat.Turn, len(r.Turns))
	for t, turn := range r.Turns {
		turns[t] = repeat.Turn{Command: turn.Command, Observation: turn.Observation}
	}
	var repeats []int
	for t, repeated := range repeat.Find(turns) {
		if repeated {
			repeats = append(repeats, t)
		}
	}
	for _, t := range repeats {
		r.advantages[t] -= min(options.RepeatPenalty, options.RepeatCap/float64(len(repeats)))
	}
}
