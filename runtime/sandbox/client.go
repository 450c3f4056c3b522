package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/tev/tev/runtime/sandbox/workspace"
	"github.com/tev/tev/runtime/shim/wire"
	"github.com/tev/tev/runtime/snapshot"
)

// SubmitMarker submits the task when it is a line of a command's stdout.
const SubmitMarker = wire.SubmitMarker

// ErrClosed reports a call on a sandbox that was closed.
var ErrClosed = errors.New("the sandbox is closed")

// grace is how long the shim may take beyond a command's timeout. It is
// generous because a busy host must not be mistaken for a dead shim.
var grace = time.Minute

// Attach greets the shim at the other end of stream and returns its sandbox.
// It is for back ends. Closing the stream must interrupt its reads and writes
// and free the sandbox; Attach does so once, also if it fails. The shim of a
// container is sent its files, as upload.
func Attach(ctx context.Context, stream io.ReadWriteCloser, config wire.Config, upload ...workspace.Entry) (Sandbox, error) {
	config.Entries = len(upload)
	c := &client{conn: wire.NewConn(stream, stream), config: config, close: sync.OnceValue(stream.Close)}
	for _, path := range config.Outputs {
		if !fs.ValidPath(strings.TrimSuffix(path, "/")) {
			return nil, errors.Join(fmt.Errorf("output %q is not a clean path inside the workspace, such as output/x.csv", path), c.close())
		}
	}
	if err := c.prepare(ctx, config, upload); err != nil {
		return nil, err
	}
	return c, nil
}

// Renew has a container's sandbox, which [Attach] gave, start afresh with other files. It is for back ends.
// It fails, and closes the sandbox, unless the shim can remove all that the commands have left.
func Renew(ctx context.Context, used Sandbox, upload []workspace.Entry) error {
	return used.(*client).prepare(ctx, wire.Request{Renew: len(upload)}, upload)
}

// prepare sends a message that is answered with [wire.Ready], and its entries.
func (c *client) prepare(ctx context.Context, message any, upload []workspace.Entry) error {
	var ready wire.Ready
	err := c.exchange(ctx, grace, func() error {
		if err := c.conn.Send(message); err != nil {
			return err
		}
		for _, entry := range upload {
			if err := c.upload(entry); err != nil {
				return err
			}
		}
		return c.conn.Receive(&ready)
	})
	switch {
	case errors.Is(err, ErrDied): // no agent has acted yet
		err = fmt.Errorf("the shim did not start: %s", err.Error())
	case err != nil:
	case ready.Version != wire.Version:
		err = fmt.Errorf("the shim speaks %.40q, not %q: install tev and tev-shim together", ready.Version, wire.Version)
	case ready.Error != "":
		err = errors.New(ready.Error)
	default:
		return nil
	}
	return errors.Join(err, c.Close())
}

type client struct {
	conn   *wire.Conn
	config wire.Config
	close  func() error

	turn  sync.Mutex // held through an exchange
	mu    sync.Mutex
	ended error
}

func (c *client) upload(e workspace.Entry) error {
	entry := wire.Entry{Path: []byte("/" + e.Name), Mode: e.Mode()}
	switch entry.Mode.Type() {
	case fs.ModeDir:
		return c.conn.Send(entry)
	case fs.ModeSymlink:
		target, err := os.Readlink(e.Source)
		if err != nil {
			return err
		}
		entry.Link = []byte(target)
		return c.conn.Send(entry)
	}
	file, err := os.Open(e.Source)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	entry.Size = e.Info.Size()
	return c.conn.SendEntry(entry, file)
}

func (c *client) Run(ctx context.Context, command string) (Result, error) {
	// The agent wrote the command, so one that bash cannot take is a failed turn.
	switch {
	case len(command) > wire.MaxCommand:
		command = fmt.Sprintf("echo 'bash: the command is longer than %d MiB' >&2; exit 2", wire.MaxCommand>>20)
	case strings.Contains(command, "\x00"):
		command = "echo 'bash: the command holds a NUL byte' >&2; exit 2"
	}
	reply, files, err := c.request(ctx, wire.Request{}, command)
	if err != nil {
		return Result{}, err
	}
	return Result{
		// Decoding JSON has made the output valid UTF-8.
		Observation: fmt.Sprintf("%s\n\n(exit_code=%d)", reply.Output, reply.ExitCode),
		ExitCode:    reply.ExitCode,
		TimedOut:    reply.TimedOut,
		Submitted:   reply.Submitted,
		Changed:     files,
	}, nil
}

func (c *client) Snapshot(ctx context.Context) ([]snapshot.File, error) {
	_, files, err := c.request(ctx, wire.Request{Snapshot: true}, "")
	return files, err
}

func (c *client) Close() error {
	// A container may wait minutes for its turn to end, and its jobs must not use them. An idle stream has room for this.
	if c.config.Container && c.turn.TryLock() {
		if c.end(nil) == nil {
			_ = c.conn.Send(wire.Request{Halt: true}) // they end with the container in any case
		}
		c.turn.Unlock()
	}
	_ = c.end(ErrClosed)
	return c.close()
}

func (c *client) request(ctx context.Context, request wire.Request, command string) (reply wire.Reply, files []snapshot.File, err error) {
	err = c.exchange(ctx, c.config.Timeout+grace, func() (err error) {
		if err := c.conn.Send(request, []byte(command)); err != nil {
			return err
		}
		if err := c.conn.Receive(&reply); err != nil {
			return err
		}
		switch {
		case len(reply.Output) > wire.MaxOutput:
			return fmt.Errorf("an output of %d bytes", len(reply.Output))
		case reply.ExitCode < 0 || reply.ExitCode > 255:
			return fmt.Errorf("an exit code of %d", reply.ExitCode)
		case request.Snapshot && len(reply.Files) != len(c.config.Outputs):
			return fmt.Errorf("a snapshot of %d files, not %d", len(reply.Files), len(c.config.Outputs))
		}
		files, err = c.receiveFiles(reply.Files)
		return err
	})
	return reply, files, err
}

func (c *client) receiveFiles(entries []wire.File) ([]snapshot.File, error) {
	var files []snapshot.File
	previous, budget := -1, snapshot.MaxTotalBytes
	for _, entry := range entries {
		if entry.Index <= previous || entry.Index >= len(c.config.Outputs) {
			return nil, errors.New("a file that is repeated or not watched")
		}
		if len(entry.Problem) > wire.MaxProblem || entry.Missing && entry.Problem != "" {
			return nil, errors.New("a malformed file")
		}
		previous = entry.Index
		file := snapshot.File{Path: c.config.Outputs[entry.Index], Problem: entry.Problem, Missing: entry.Missing}
		if entry.HasData() {
			var err error
			if file.Data, err = c.conn.Frame(min(budget, snapshot.MaxFileBytes)); err != nil {
				return nil, err
			}
			budget -= len(file.Data)
		}
		files = append(files, file)
	}
	return files, nil
}

// exchange runs talk, and closes the stream under it if the context or the
// time runs out. Any failure leaves the stream out of step, so it is final.
func (c *client) exchange(ctx context.Context, limit time.Duration, talk func() error) error {
	c.turn.Lock()
	defer c.turn.Unlock()
	if err := c.end(ctx.Err()); err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { _ = c.end(ctx.Err()) })
	defer stop()
	timer := time.AfterFunc(limit, func() { _ = c.end(fmt.Errorf("%w: no answer in %v", ErrDied, limit)) })
	defer timer.Stop()
	if err := talk(); errors.Is(err, ErrBroken) {
		return c.end(err)
	} else if err != nil {
		return c.end(fmt.Errorf("%w: %s", ErrDied, err.Error()))
	}
	return nil
}

// end stops the sandbox if there is a reason to, and returns the first reason given.
func (c *client) end(reason error) error {
	c.mu.Lock()
	if c.ended == nil {
		c.ended = reason
	}
	reason = c.ended
	c.mu.Unlock()
	if reason != nil {
		_ = c.close() // Close reports it
	}
	return reason
}
