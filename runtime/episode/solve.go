package episode

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/stdlib/wire"
)

// Stages lists the stage named until and those that it comes after, in order. For "" it lists them all.
func (t Task) Stages(until string) ([]wire.Stage, error) {
	if until == "" {
		return t.Contract.Stages, nil
	}
	var stages []wire.Stage
	var names []string
	needed := []string{until}
	for _, stage := range slices.Backward(t.Contract.Stages) {
		names = slices.Insert(names, 0, stage.Name)
		if slices.Contains(needed, stage.Name) {
			stages = slices.Insert(stages, 0, stage)
			needed = append(needed, stage.After...)
		}
	}
	if stages == nil {
		return nil, fmt.Errorf("%s has no stage %q: use one of %s", t.ID, until, strings.Join(names, ", "))
	}
	return stages, nil
}

// Solve plays the reference solution, a turn for each stage, and submits with the last.
// The episode that it returns has ended.
func Solve(ctx context.Context, backend sandbox.Backend, task Task, stages []wire.Stage, options Options) (*Episode, error) {
	solution, err := task.Solution()
	if err != nil {
		return nil, err
	}
	e, err := start(ctx, backend, task, options, solution)
	if err != nil {
		return nil, err
	}
	for i, stage := range stages {
		if _, err := e.step(ctx, stage.Solve, i == len(stages)-1); err != nil {
			break // the record tells how it ended
		}
	}
	e.Finish(ctx)
	return e, nil
}
