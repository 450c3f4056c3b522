package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tev/tev/compiler"
)

func (a *app) familiesCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "families",
		Short:   "List the built-in families",
		Example: "  tev families --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			all, err := compiler.BuiltIn()
			if err != nil {
				return err
			}
			if a.json {
				a.JSON(all)
				return nil
			}
			var rows [][]string
			for _, f := range all {
				rows = append(rows, []string{f.Name, f.Domain, fmt.Sprint(len(f.Stages)), fmt.Sprint(len(f.Nodes)), f.Title})
			}
			a.Table([]string{"name", "domain", "stages", "nodes", "title"}, rows)
			return nil
		},
	}
}
