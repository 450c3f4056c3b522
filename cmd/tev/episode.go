package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/sandbox"
)

// episodeFlags are shared by the commands that play an episode.
type episodeFlags struct {
	options episode.Options
	out     string
	key     keyFlag
	sandbox sandboxFlags
}

func (f *episodeFlags) register(command *cobra.Command) {
	command.Flags().Float64Var(&f.options.Lambda, "lambda", episode.DefaultLambda, "the weight of progress in the reward; 0 pays only for passing")
	command.Flags().StringVar(&f.out, "out", "", "save the final outputs in `WORKSPACE`/output, for tev grade")
	f.key.register(command)
	f.sandbox.register(command)
}

// A player plays one episode to its end.
type player func(context.Context, sandbox.Backend, episode.Task) (*episode.Episode, error)

// play runs the episode of DATASET and TASK, and reports it. For people, printTurns comes before the scores.
func (a *app) play(ctx context.Context, f *episodeFlags, args []string, play player, printTurns func([]episode.Turn)) error {
	if err := f.options.Validate(); err != nil {
		return usageError{err}
	}
	if f.out != "" && isInside(f.out, args[0]) {
		return usagef("--out %s lies inside the dataset, which would then fail its manifest: name another folder", f.out)
	}
	return withTask(f.key, args[0], args[1], func(task episode.Task) error {
		backend, err := f.sandbox.backend()
		if err != nil {
			return err
		}
		e, err := play(ctx, backend, task)
		if err != nil {
			return err
		}
		record := e.Finish(ctx)
		if a.json {
			a.Notef("%s in the %s sandbox", task.ID, backend.Name())
			a.JSON(record)
		} else {
			a.Printf("%s in the %s sandbox", task.ID, backend.Name())
			printTurns(record.Turns)
			a.printEnd(task, record)
		}
		switch {
		case ctx.Err() != nil:
		case record.End == episode.InfraError:
			a.Notef("tev: %s", record.Error)
		case f.out == "":
			return nil
		default:
			if err = e.SaveOutputs(f.out); err == nil {
				return nil
			}
			a.Notef("tev: %v", err)
		}
		return errReported
	})
}

func (a *app) printEnd(task episode.Task, record episode.Record) {
	if record.Return == nil {
		a.Printf("\nNot scored: the episode ended as %s", record.End)
		return
	}
	a.printScores(task, record.Nodes, record.Checks)
	a.Printf("\n%s: Φ = %s, return %s, %s after %s", passedOrFailed(record.Passed),
		number(record.Potential), number(*record.Return), record.End, count(len(record.Turns), "turn"))
}

func (a *app) printObservation(heading string, turn episode.Turn) {
	a.Printf("\n%s\n    %s", heading, strings.ReplaceAll(turn.Observation, "\n", "\n    "))
}

func turnRow(i int, name string, turn episode.Turn) []string {
	return []string{fmt.Sprint(i + 1), name, fmt.Sprint(turn.ExitCode), number(turn.Potential), number(turn.Reward)}
}

// isInside reports whether a path that need not exist is in a dataset, and not among its extras.
func isInside(path, dir string) bool {
	path, pathErr := filepath.Abs(path)
	dir, dirErr := filepath.Abs(dir)
	relative, err := filepath.Rel(dir, path)
	return pathErr == nil && dirErr == nil && err == nil && filepath.IsLocal(relative) && (relative == "." || !dataset.IsExtra(relative))
}
