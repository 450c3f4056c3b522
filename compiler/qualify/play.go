package qualify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/grader"
	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/stdlib/gates"
	"github.com/tev/tev/stdlib/wire"
)

// A player plays the episodes of one task. After a fault of the system, which it keeps, it does nothing more.
type player struct {
	*Task
	ctx     context.Context
	backend sandbox.Backend
	graders *grader.Pool
	without map[string]wire.Verdict // see solveWithout
	err     error
}

func (t *Task) play(ctx context.Context) error {
	backend, err := t.Sandbox()
	if err != nil {
		return fmt.Errorf("the gates run each task's solution in a sandbox, and none works, so nothing was sealed: %w", err)
	}
	// The graders are the task's own, so that what they cache goes with it.
	p := &player{Task: t, ctx: ctx, backend: backend, graders: grader.NewPool(t.Program, t.Hello), without: map[string]wire.Verdict{}}
	defer p.graders.Close()
	for _, step := range []func(){
		p.explore, p.solve,
		func() { p.run(gates.NoLeak, p.unneededSightings) },
		func() { p.run(gates.IgnoreCriticalRole, p.ignoreCriticalRole) },
	} {
		if step(); p.err != nil || gates.AtFault(t.Examination) {
			break
		}
	}
	return cmp.Or(ctx.Err(), p.err)
}

// An attempt is an episode in progress.
type attempt struct {
	*player
	episode *episode.Episode // nil if it could not start
}

// withSolution starts sandboxes that show a folder at /solution.
type withSolution struct {
	sandbox.Backend
	folder string
}

func (b withSolution) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	spec.Solution = b.folder
	return b.Backend.Start(ctx, spec)
}

func (p *player) workspace() string { return filepath.Join(p.Dir, dataset.WorkspaceDir) }

func (p *player) state() ([]byte, error) { return p.Files[dataset.StateFile], nil }

// start begins an episode on the sealed state, which must be finished.
func (p *player) start(workspace, solution string) *attempt {
	a := &attempt{player: p}
	if p.err != nil {
		return a
	}
	task := episode.Task{
		ID: p.ID, Contract: p.Contract, Graders: p.graders, State: p.state, Hide: []string{filepath.Dir(filepath.Dir(p.Dir))},
		Workspace: func() (string, error) { return workspace, nil },
	}
	var err error
	if a.episode, err = episode.Start(p.ctx, withSolution{p.backend, solution}, task, episode.Options{Turns: math.MaxInt}); err != nil {
		p.err = fmt.Errorf("the gates could not start a %s sandbox for %s, so nothing was sealed: %w", p.backend.Name(), p.ID, err)
	}
	return a
}

func (a *attempt) step(command string) episode.Turn {
	if a.err != nil {
		return episode.Turn{}
	}
	turn, err := a.episode.Step(a.ctx, command)
	if errors.Is(err, episode.ErrEnded) {
		return episode.Turn{Observation: "(not run: an earlier command ended the episode)", ExitCode: 1, Potential: a.episode.Record().Potential}
	}
	a.keep(err)
	return turn
}

func (a *attempt) keep(err error) {
	if err != nil && a.err == nil {
		a.err = fmt.Errorf("running the gates of %s: %w", a.ID, err)
	}
}

// lines runs a script of ours, and gives what it printed.
func (a *attempt) lines(script string) []string {
	const end = "end of the script"
	turn := a.step("{\n" + script + "\n} 2>/dev/null; echo " + end)
	printed, _, finished := strings.Cut(turn.Observation, end)
	if !finished {
		a.keep(fmt.Errorf("a probe did not finish: %s", turn.Observation))
	}
	return strings.FieldsFunc(printed, func(c rune) bool { return c == '\n' })
}

// finish ends the episode, if it has not ended, and gives its verdict.
func (a *attempt) finish() wire.Verdict {
	if a.episode == nil {
		return wire.Verdict{}
	}
	record := a.episode.Finish(a.ctx)
	if record.End == episode.InfraError {
		a.keep(errors.New(record.Error))
	}
	return wire.Verdict{Potential: record.Potential, Passed: record.Passed, Nodes: record.Nodes, Checks: record.Checks}
}

// verify grades the outputs as they stand, and lets the episode go on.
func (a *attempt) verify() wire.Verdict {
	if a.err != nil {
		return wire.Verdict{}
	}
	v, err := a.episode.Verify(a.ctx)
	a.keep(err)
	return v
}
