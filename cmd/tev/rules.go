package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/record"
	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/runtime/sandbox/choose"
)

// ruleFlags are shared by every command that runs episodes.
type ruleFlags struct {
	options       episode.Options
	record        pathFlag
	recordOutputs bool
	key           keyFlag
	sandbox       sandboxFlags
}

func (f *ruleFlags) register(command *cobra.Command) {
	command.Flags().Float64Var(&f.options.Lambda, "lambda", episode.DefaultLambda, "the weight of progress in the reward, from 0 to 1; 0 pays only for passing")
	command.Flags().Var(&f.record, "record", "append each episode to this file, as a line of JSON")
	command.Flags().BoolVar(&f.recordOutputs, "record-outputs", false, "put the final outputs in each record, for tev regrade")
	f.key.register(command)
	f.sandbox.register(command)
}

func (f *ruleFlags) registerLimits(command *cobra.Command) {
	command.Flags().IntVar(&f.options.Turns, "turns", 0, fmt.Sprintf("end an episode after `N` commands (default: the family's limit, else %d)", episode.DefaultTurns))
	command.Flags().DurationVar(&f.options.Timeout, "timeout", 0, "end an episode after this long, such as 10m (default: no limit)")
	command.Flags().DurationVar(&f.options.CommandTimeout, "command-timeout", 0, "stop a command after this long (default: the family's limit, else 2m)")
}

func (f *ruleFlags) validate(datasetDir string) error {
	switch err := f.options.Validate(); {
	case err != nil:
		return usageError{err}
	case f.recordOutputs && f.record == "":
		return usagef("--record-outputs needs a file: name one with --record")
	}
	return refuseInside("record", string(f.record), datasetDir)
}

func refuseInside(flag, path, datasetDir string) error {
	if path != "" && isInside(path, datasetDir) {
		return usagef("--%s %s lies inside the dataset, which would then fail its manifest: name another place", flag, path)
	}
	return nil
}

// openRecords gives nil if nothing is to be recorded.
func (f *ruleFlags) openRecords() (*record.Writer, error) {
	if f.record == "" {
		return nil, nil
	}
	return record.Open(string(f.record))
}

// sandboxFlags choose where commands run.
type sandboxFlags struct {
	options choose.Options
	opened  sandbox.Backend
}

type sandboxKind string

func (k *sandboxKind) String() string { return string(*k) }
func (k *sandboxKind) Type() string   { return "KIND" }

func (k *sandboxKind) Set(kind string) error {
	if kind != "auto" && kind != "docker" && kind != "local" {
		return errors.New("use auto, docker or local")
	}
	*k = sandboxKind(kind)
	return nil
}

func (s *sandboxFlags) register(command *cobra.Command) {
	s.options.Kind = "auto"
	command.Flags().Var((*sandboxKind)(&s.options.Kind), "sandbox", "where commands run: docker, local, or auto for docker if it has the family's image")
	command.Flags().StringVar(&s.options.Runtime, "runtime", "", "with docker, use the OCI runtime `NAME`, such as runsc")
	command.Flags().StringArrayVar(&s.options.MountRO, "mount-ro", nil, "with local, show this host `FOLDER` read-only; may be repeated")
}

// open chooses a back end for a family's image, or for the default one.
func (s *sandboxFlags) open(ctx context.Context, image string) (sandbox.Backend, error) {
	s.options.Image = image
	backend, err := choose.Open(ctx, s.options)
	if err == nil {
		s.opened = backend
	}
	return backend, err
}

// onDemand opens a back end the first time that one is needed, which for grading is only to run a program.
func (s *sandboxFlags) onDemand(ctx context.Context, image string) (sandbox.Backend, error) {
	if s.opened != nil {
		return s.opened, nil
	}
	return s.open(ctx, image)
}

// close may be called whether or not a back end was opened.
func (s *sandboxFlags) close() error { return choose.Close(s.opened) }

// closeInto is for defer. It keeps a failure to close beside the function's own error.
func closeInto(err *error, close func() error) {
	if closeErr := close(); closeErr != nil {
		if errors.Is(*err, errReported) {
			*err = nil // which would keep the new error quiet
		}
		*err = errors.Join(*err, closeErr)
	}
}
