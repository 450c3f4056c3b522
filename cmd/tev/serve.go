package main

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"runtime"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/tev/tev/compiler"
	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/server"
	"github.com/tev/tev/stdlib/grade/reason"
)

type serveFlags struct {
	ruleFlags
	server   server.Options
	listen   string
	untilEOF bool
}

func (a *app) serveCommand() *cobra.Command {
	f := serveFlags{server: server.Defaults()}
	command := &cobra.Command{
		Use:   "serve DATASET",
		Short: "Serve episodes to a trainer, over the OpenEnv protocol",
		Long: "Serve episodes with a reward each turn, over the OpenEnv protocol, until SIGTERM or Ctrl-C.\n" +
			"An address other than loopback needs a secret in TEV_TOKEN, which clients must then send.",
		Example: "  tev serve out/demo --record episodes.jsonl\n  TEV_TOKEN=$(cat secret) tev serve out/demo --listen :8700",
		Args:    arguments("DATASET"),
		RunE:    func(command *cobra.Command, args []string) error { return a.serve(command.Context(), &f, args[0]) },
	}
	flags, o := command.Flags(), &f.server
	flags.StringVar(&f.listen, "listen", "127.0.0.1:8700", "listen on `HOST:PORT`; port 0 takes any that is free")
	flags.StringVar(&o.Env.Reward, "reward", o.Env.Reward, "pay each turn, or the whole return on the last step: `turn|last`")
	flags.StringVar(&o.Env.Split, "split", "", "where a reset that names no task picks one (default: train, or the only split)")
	flags.IntVar(&o.Env.MaxEpisodes, "max-episodes", o.Env.MaxEpisodes, "refuse a reset while `N` episodes are running")
	flags.IntVar(&f.sandbox.options.Pool, "pool", 16, "with docker, keep `N` containers warm")
	flags.DurationVar(&o.Idle, "idle", o.Idle, "end and grade an episode whose client is silent for this long")
	flags.DurationVar(&o.Drain, "drain", o.Drain, "how long running episodes get to end after SIGTERM")
	flags.BoolVar(&f.untilEOF, "until-eof", false, "also stop when stdin closes, as a pipe does when the process that holds it dies")
	f.registerLimits(command)
	f.register(command)
	return command
}

func (a *app) serve(ctx context.Context, f *serveFlags, dir string) (err error) {
	options := f.server
	options.Env.Episode, options.Env.RecordOutputs = f.options, f.recordOutputs
	options.Token, options.Version, options.Log = strings.TrimSpace(os.Getenv("TEV_TOKEN")), compiler.Version, a.logger()
	if err := f.validate(dir); err != nil {
		return err
	}
	if err := options.Validate(); err != nil {
		return usageError{err}
	}
	if f.untilEOF {
		ctx = untilEOF(ctx, os.Stdin)
	}
	d, err := f.key.open(dir)
	if err != nil {
		return err
	}
	defer closeInto(&err, d.Close)
	listener, err := server.Listen(f.listen, options.Token)
	if err != nil {
		return err
	}
	defer func() { _ = listener.Close() }() // Serve closes it, if it gets that far
	if options.Env.Records, err = f.openRecords(); err != nil {
		return err
	} else if options.Env.Records != nil {
		defer closeInto(&err, options.Env.Records.Close)
	}
	image, err := firstImage(d)
	if err != nil {
		return err
	}
	backend, err := f.sandbox.open(ctx, image)
	if err != nil {
		return err
	}
	defer closeInto(&err, f.sandbox.close)
	s, err := server.New(ctx, d, backend, options)
	if err != nil {
		return err
	}
	if url := "http://" + listener.Addr().String(); a.json {
		a.JSON(map[string]any{"url": url, "sandbox": backend.Name(), "tasks": len(d.Tasks)})
	} else {
		a.Printf("Serving %s in the %s sandbox at %s", reason.Count(len(d.Tasks), "task"), backend.Name(), url)
	}
	// Each changed output is fresh memory, so a small heap would be collected every few turns. This is never touched.
	defer runtime.KeepAlive(make([]byte, 16<<20))
	return s.Serve(ctx, listener)
}

func untilEOF(ctx context.Context, input io.Reader) context.Context {
	ctx, stop := context.WithCancel(ctx)
	go func() {
		defer stop()
		_, _ = io.Copy(io.Discard, input) // an error ends it too
	}()
	return ctx
}

func firstImage(d *dataset.Dataset) (string, error) {
	if len(d.Tasks) == 0 {
		return "", errors.New(d.Dir + " holds no tasks")
	}
	contract, err := d.Contract(d.Tasks[0])
	return contract.Image, err
}

func (a *app) logger() *slog.Logger {
	if !a.json && term.IsTerminal(int(os.Stderr.Fd())) {
		return slog.New(slog.NewTextHandler(os.Stderr, nil))
	}
	return slog.New(slog.NewJSONHandler(os.Stderr, nil))
}
