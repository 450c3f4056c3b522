package main

import (
	"github.com/spf13/cobra"

	"github.com/tev/tev/compiler"
	"github.com/tev/tev/runtime/dataset"
)

func (a *app) mergeCommand() *cobra.Command {
	var (
		output  string
		archive bool
		sign    signFlag
		key     keyFlag
	)
	command := &cobra.Command{
		Use:   "merge SHARD... -o DATASET",
		Short: "Join shards into the dataset that one compile would make",
		Example: `  tev compile orders --seeds 1-100 --shard 1/2 -o out/part1
  tev compile orders --seeds 1-100 --shard 2/2 -o out/part2
  tev merge out/part1 out/part2 -o out/whole`,
		Args: arguments("SHARD..."),
		RunE: func(command *cobra.Command, dirs []string) error {
			if output == "" {
				return usagef("name the dataset's folder with -o, as in -o out/whole")
			}
			signingKey, err := sign.key()
			if err != nil {
				return err
			}
			shards := make([]*dataset.Dataset, len(dirs))
			for i, dir := range dirs {
				if shards[i], err = key.open(dir); err != nil {
					return err
				}
			}
			result, err := compiler.Merge(command.Context(), shards, output, archive, compiler.Options{Key: signingKey, Progress: a.Progress})
			if err == nil {
				a.printSealed(result, true)
			}
			return err
		},
	}
	command.Flags().StringVarP(&output, "output", "o", "", "the dataset's `FOLDER`: new, empty or an earlier dataset")
	command.Flags().BoolVar(&archive, "archive", false, "put the tasks in task-data.tar.gz (default: as the first shard has them)")
	sign.register(command)
	key.register(command)
	return command
}
