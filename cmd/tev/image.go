package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/tev/tev/runtime/sandbox/docker"
)

func (a *app) imageCommand() *cobra.Command {
	options := docker.BuildOptions{Log: noteWriter{a}}
	command := &cobra.Command{
		Use:   "image",
		Short: "Build the image of the docker sandbox",
		Long:  "Build the image of the docker sandbox: a base, and whichever of bash, python3,\nsqlite3 and the usual tools it lacks. It holds no grader and no task.",
		Example: `  tev image
  tev image --base python:3.15-slim --tag my-sandbox:1`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if options.Tag == "" || options.Base == "" {
				return usagef("--tag and --base cannot be empty")
			}
			engine, err := docker.Connect(command.Context())
			if err != nil {
				return err
			}
			defer func() { _ = engine.Close() }()
			id, err := engine.Build(command.Context(), options)
			switch {
			case err != nil:
				return err
			case a.json:
				a.JSON(map[string]string{"image": options.Tag, "id": id})
			default:
				a.Printf("built %s (%.19s)", options.Tag, id)
			}
			return nil
		},
	}
	command.Flags().StringVar(&options.Tag, "tag", docker.DefaultImage, "the `NAME` of the new image")
	command.Flags().StringVar(&options.Base, "base", docker.DefaultBase, "the `IMAGE` to build on")
	command.Flags().StringVar(&options.Network, "network", "", "the Docker `NETWORK` for installing packages, such as host")
	return command
}

// noteWriter prints each piece of a log as a note.
type noteWriter struct{ *app }

func (w noteWriter) Write(text []byte) (int, error) {
	if line := strings.TrimSpace(string(text)); line != "" {
		w.Notef("%s", line)
	}
	return len(text), nil
}
