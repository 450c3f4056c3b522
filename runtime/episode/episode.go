// Package episode runs an agent's commands on a task, and pays a reward each turn.
//
// Turn t earns λ(Φₜ − Φₜ₋₁), with Φ₀ = 0, and the last turn earns 1 more if the
// strict verifier passes, so the return is passed + λ·Φ_T. Whatever the agent
// can cause ends in a score. Only a fault of ours ends as [InfraError].
//
// A [Runner] serves the tasks of one dataset to any number of concurrent episodes.
package episode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/tev/tev/runtime/grader"
	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/runtime/snapshot"
	"github.com/tev/tev/stdlib/wire"
)

// The defaults of an episode.
const (
	DefaultLambda = 0.25
	DefaultTurns  = 64
)

// Options are the rules of an episode.
type Options struct {
	// Lambda, from 0 to 1, scales the reward for progress. Zero pays for passing only; see [DefaultLambda].
	Lambda float64
	// Turns is the most commands. Zero takes the family's limit, or else [DefaultTurns].
	Turns int
	// Timeout bounds the whole episode, the time between commands included. Zero means no bound.
	Timeout time.Duration
	// CommandTimeout bounds one command. Zero takes the family's limit, or else the sandbox's.
	CommandTimeout time.Duration
}

// Validate refuses rules under which rewards would mislead.
func (o Options) Validate() error {
	switch {
	case !(o.Lambda >= 0 && o.Lambda <= 1):
		return fmt.Errorf("lambda must be a number from 0 to 1, so that progress cannot be worth more than passing, not %v", o.Lambda)
	case o.Turns < 0 || o.Timeout < 0 || o.CommandTimeout < 0:
		return errors.New("the limits on turns and time cannot be negative")
	}
	return nil
}

// ErrEnded is returned for a step of an episode that has ended.
var ErrEnded = errors.New("the episode has ended")

// ErrStopped, as the cause of a context's end, says that the operator stopped
// the episode. The agent had no part in that, so it is an [InfraError].
var ErrStopped = errors.New("the episode was stopped before its end")

// Episode is one attempt at a task. It serves one call at a time.
// It holds a sandbox until it ends, so call [Episode.Finish] in any case.
type Episode struct {
	task     Task
	options  Options
	deadline time.Time
	box      sandbox.Sandbox
	files    grader.Workspace
	warmed   chan struct{}
	unworked wire.Verdict // of no files, once warmed
	grading  time.Duration
	record   Record
}

// Start begins an episode. The context bounds only the start.
func Start(ctx context.Context, backend sandbox.Backend, task Task, options Options) (*Episode, error) {
	return start(ctx, backend, task, options, "")
}

func start(ctx context.Context, backend sandbox.Backend, task Task, options Options, solution string) (*Episode, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	options.Turns = cmp.Or(options.Turns, int(task.Contract.Limits.Turns), DefaultTurns)
	spec, err := task.sandboxSpec()
	if err != nil {
		return nil, err
	}
	spec.Solution, spec.Limits.Timeout = solution, cmp.Or(options.CommandTimeout, spec.Limits.Timeout)

	task.Sandbox = func(context.Context, string) (sandbox.Backend, error) { return backend, nil }
	e := &Episode{task: task, options: options, warmed: make(chan struct{}), record: Record{TaskID: task.ID, Turns: []Turn{}}}
	go func() {
		defer close(e.warmed)
		// The worker is shared, so a cancelled start must not kill it. A failure comes again when grading.
		e.unworked, _ = task.Graders.Grade(context.WithoutCancel(ctx), task.gradingTask(), &grader.Workspace{}, false)
	}()
	if e.box, err = backend.Start(ctx, spec); err != nil {
		return nil, err
	}
	if err := e.setModes(ctx); err != nil {
		return nil, errors.Join(err, e.box.Close())
	}
	if options.Timeout > 0 {
		e.deadline = time.Now().Add(options.Timeout)
	}
	return e, nil
}

func (e *Episode) setModes(ctx context.Context) error {
	command := e.task.setModes()
	if command == "" {
		return nil
	}
	result, err := e.box.Run(ctx, command)
	if e.files.Apply(result.Changed); err == nil && result.ExitCode != 0 {
		err = fmt.Errorf("the modes of the starting files could not be set: %s", result.Observation)
	}
	return err
}

// Verify gives the verdict on the outputs as they were last read, and lets the episode go on.
func (e *Episode) Verify(ctx context.Context) (wire.Verdict, error) {
	return e.task.grade(ctx, &e.files, true)
}

// Ended reports whether the episode is over.
func (e *Episode) Ended() bool { return e.record.End != "" }

// Record is the episode so far. Its turns are good until the next call.
func (e *Episode) Record() Record {
	record := e.record
	if record.Nodes == nil {
		<-e.warmed
		record.Nodes = e.unworked.Nodes
	}
	return record
}

// GradingTime is how long the episode has waited for its grades.
func (e *Episode) GradingTime() time.Duration { return e.grading }

// Step runs one command as a turn. A context that ends first abandons the
// episode, which is still scored, since a slow command is the agent's doing.
// The error is [ErrEnded], or the cause of an [InfraError].
func (e *Episode) Step(ctx context.Context, command string) (Turn, error) {
	return e.step(ctx, command, false)
}

func (e *Episode) step(ctx context.Context, command string, submit bool) (Turn, error) {
	if e.Ended() {
		return Turn{}, ErrEnded
	}
	result, end, err := e.run(ctx, command)
	turn := Turn{Command: command, Observation: result.Observation, ExitCode: result.ExitCode, Potential: e.record.Potential}
	e.record.Turns = append(e.record.Turns, turn)
	changed := e.files.Apply(result.Changed)
	switch {
	case err != nil || end != "":
	case result.Submitted || submit:
		end = Submitted
	case len(e.record.Turns) >= e.options.Turns:
		end = TurnLimit
	case changed:
		err = e.grade(ctx, false)
	}
	if err != nil {
		e.fail(err)
	} else if end != "" {
		err = e.end(ctx, end)
	}
	return e.record.Turns[len(e.record.Turns)-1], err
}

// run gives the end too, if the command did not finish.
func (e *Episode) run(ctx context.Context, command string) (sandbox.Result, End, error) {
	limited := ctx
	if !e.deadline.IsZero() {
		if !time.Now().Before(e.deadline) {
			return outOfTime, Timeout, nil
		}
		var cancel context.CancelFunc
		limited, cancel = context.WithDeadline(ctx, e.deadline)
		defer cancel()
	}
	result, err := e.box.Run(limited, command)
	switch {
	case err == nil:
		return result, "", nil
	case errors.Is(context.Cause(ctx), ErrStopped):
		err = context.Cause(ctx)
	case ctx.Err() != nil:
		return cutShort("the command was interrupted", 130), Abandoned, nil
	case limited.Err() != nil:
		return outOfTime, Timeout, nil
	case errors.Is(err, sandbox.ErrDied):
		return cutShort("the sandbox died", 137), SandboxDied, nil
	}
	return cutShort("the sandbox failed", 125), "", err
}

var outOfTime = cutShort("the episode ran out of time", 124)

func cutShort(why string, exitCode int) sandbox.Result {
	return sandbox.Result{Observation: fmt.Sprintf("(%s)\n\n(exit_code=%d)", why, exitCode), ExitCode: exitCode}
}

// Finish returns the record. An episode that has not ended is verified as
// [Abandoned], which may change the potential and reward of its last turn.
func (e *Episode) Finish(ctx context.Context) Record {
	switch {
	case e.Ended():
	case !e.deadline.IsZero() && !time.Now().Before(e.deadline):
		_ = e.end(ctx, Timeout) // the record has the error
	case errors.Is(context.Cause(ctx), ErrStopped):
		e.fail(context.Cause(ctx))
	default:
		_ = e.end(ctx, Abandoned)
	}
	return e.record
}

// Outputs are the declared outputs that exist, as they were last read.
func (e *Episode) Outputs() []snapshot.File { return e.files.Files() }

// end verifies a fresh snapshot, or else the last whole one.
func (e *Episode) end(ctx context.Context, end End) error {
	files, err := e.box.Snapshot(context.WithoutCancel(ctx))
	switch {
	case err == nil:
		e.files.Apply(files)
	case errors.Is(err, sandbox.ErrDied):
		end, err = SandboxDied, nil
	case errors.Is(err, context.Canceled), errors.Is(err, context.DeadlineExceeded):
		err = nil // the command that was cut short took the sandbox with it
	}
	// A sandbox that is slow to go has no bearing on the score, and goes while that is worked out.
	var closing sync.WaitGroup
	closing.Go(func() { _ = e.box.Close() })
	defer closing.Wait()
	if err == nil {
		err = e.grade(ctx, true)
	}
	if err != nil {
		e.fail(err)
		return err
	}
	e.record.End = end
	total := Return(e.record.Passed, e.record.Potential, e.options.Lambda)
	e.record.Return = &total
	return nil
}

// grade scores the files, and pays the latest turn. The pool bounds its time.
func (e *Episode) grade(ctx context.Context, verify bool) error {
	defer func(start time.Time) { e.grading += time.Since(start) }(time.Now())
	<-e.warmed
	verdict, err := e.task.grade(context.WithoutCancel(ctx), &e.files, verify)
	if err != nil {
		return err
	}
	e.record.take(verdict, e.options.Lambda)
	return nil
}

func (e *Episode) fail(err error) {
	_ = e.box.Close() // the first fault is the one to tell
	e.record.End, e.record.Error = InfraError, err.Error()
}
