package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/stdlib/wire"
)

func (a *app) solveCommand() *cobra.Command {
	var (
		f      episodeFlags
		until  string
		stages []wire.Stage
	)
	solve := func(ctx context.Context, backend sandbox.Backend, task episode.Task) (_ *episode.Episode, err error) {
		if stages, err = task.Stages(until); err != nil {
			return nil, err
		}
		return episode.Solve(ctx, backend, task, stages, f.options)
	}
	printTurns := func(turns []episode.Turn) {
		var rows [][]string
		for i, turn := range turns {
			rows = append(rows, turnRow(i, stages[i].Name, turn))
			if turn.ExitCode != 0 {
				a.printObservation("stage "+stages[i].Name+" failed: "+turn.Command, turn)
			}
		}
		a.Table([]string{"turn", "stage", "exit", "Φ", "reward"}, rows)
	}
	command := &cobra.Command{
		Use:   "solve DATASET TASK",
		Short: "Play a task's reference solution, one stage a turn",
		Long:  "Play a task's reference solution in a sandbox, one stage a turn, and show Φ rising.\n" + taskHelp,
		Example: `  tev solve out/demo orders-unit-1
  tev solve out/demo orders-unit-1 --until repair --out work`,
		Args: arguments("DATASET", "TASK"),
		RunE: func(command *cobra.Command, args []string) error {
			return a.play(command.Context(), &f, args, solve, printTurns)
		},
	}
	command.Flags().StringVar(&until, "until", "", "run only this `STAGE` and those that it comes after")
	f.register(command)
	return command
}
