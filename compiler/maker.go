package compiler

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/tev/tev/compiler/receipt"
	"github.com/tev/tev/compiler/staging"
	"github.com/tev/tev/runtime/dataset"
)

// outcome is what came of one draw: a task in the staging area, or a skipped seed.
type outcome struct {
	dataset.Draw `json:"-"`
	Files        dataset.Files `json:"files,omitempty"`
	Skipped      string        `json:"skipped,omitempty"`

	visible string // see dataset.Skip
	cause   error  // of the skip, if it was met in this run
	reused  bool
}

func (o outcome) task() dataset.Task {
	return dataset.Task{ID: o.TaskID(), Draw: o.Draw, Files: o.Files}
}

// A maker brings the tasks of one family into the staging area.
type maker struct {
	family   *Family
	program  string
	area     *staging.Area
	options  Options
	receipts *receipt.Book[outcome]
}

func newMaker(family *Family, program string, area *staging.Area, options Options) *maker {
	return &maker{family: family, program: program, area: area, options: options, receipts: family.receipts()}
}

func (f *Family) receipts() *receipt.Book[outcome] {
	return receipt.Open[outcome](digest(f.Revision, f.Plan.Waivers))
}

// makeAll stops early once more seeds are skipped than allowed.
func (m *maker) makeAll(ctx context.Context, draws []dataset.Draw, allowed int) ([]outcome, error) {
	step := m.options.phase("making tasks of "+m.family.Plan.Name, len(draws))
	gates := newGates(m)
	defer gates.close()
	outcomes := make([]outcome, len(draws))
	var skipped atomic.Int64
	err := m.family.inParallel(ctx, m.program, m.options, len(draws), func(g *generator, i int) (err error) {
		if outcomes[i], err = m.obtain(ctx, g, gates, draws[i]); err != nil {
			return err
		}
		step()
		if outcomes[i].Skipped != "" && skipped.Add(1) > int64(allowed) {
			return errTooManySkips
		}
		return nil
	})
	if errors.Is(err, errTooManySkips) {
		return nil, m.explainSkips(ctx, gates, outcomes, allowed)
	}
	return outcomes, err
}

var errTooManySkips = errors.New("too many seeds were skipped")

// explainSkips draws the first unlucky seed again if need be, since a receipt keeps no source position.
func (m *maker) explainSkips(ctx context.Context, gates *gates, outcomes []outcome, allowed int) error {
	skips := skipsOf(outcomes, m.family.Plan.Name)
	if skips[0].cause == nil {
		g := &generator{family: m.family, program: m.program, timeout: m.options.TaskTimeout, sandbox: m.options.Sandbox}
		defer g.close()
		again, _ := m.make(ctx, g, gates, skips[0].Draw) // the skips are the error to tell
		skips[0].cause = again.cause
	}
	return tooManySkips(m.family.Plan.Name, skips, allowed)
}

// inParallel does jobs 0 to n-1 with a generator a core. After a failure it
// starts no more, and returns that of the lowest job, as one core would have.
func (f *Family) inParallel(ctx context.Context, program string, options Options, n int, job func(*generator, int) error) error {
	errs := make([]error, n)
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		group.Go(func() {
			g := &generator{family: f, program: program, timeout: options.TaskTimeout, sandbox: options.Sandbox}
			defer g.close()
			for i := next.Add(1) - 1; i < int64(n) && ctx.Err() == nil; i = next.Add(1) - 1 {
				if errs[i] = guarded(func() error { return job(g, int(i)) }); errs[i] != nil {
					next.Store(int64(n))
				}
			}
		})
	}
	group.Wait()
	return cmp.Or(ctx.Err(), cmp.Or(errs...))
}

func guarded(job func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = Bug("making a task", fmt.Sprintf("%v\n\n%s", cause, debug.Stack()))
		}
	}()
	return job()
}

func (m *maker) obtain(ctx context.Context, g *generator, gates *gates, draw dataset.Draw) (outcome, error) {
	if known, ok := m.receipts.Get(draw.TaskID()); ok {
		known.Draw, known.reused = draw, true
		if known.Skipped != "" || m.recover(known.task()) {
			return known, nil
		}
	}
	made, err := m.make(ctx, g, gates, draw)
	if err = cmp.Or(ctx.Err(), err); err == nil {
		m.receipts.Put(draw.TaskID(), made)
	}
	return made, err
}

// recover reports whether the task is now staged, from an interrupted compile or the previous dataset.
func (m *maker) recover(task dataset.Task) bool {
	dir := filepath.Join(m.area.Dir, task.Dir())
	if task.Files.Check(dir) == nil {
		return true
	}
	previous := m.area.Previous
	if previous == nil {
		return false
	}
	old, ok := previous.Lookup(task.ID)
	if !ok || !maps.Equal(old.Files, task.Files) || os.RemoveAll(dir) != nil {
		return false
	}
	if old.Packed != nil {
		return previous.ExportTask(old, dir) == nil
	}
	for name := range task.Files {
		if staging.Link(filepath.Join(previous.Dir, task.Dir(), name), filepath.Join(dir, name)) != nil {
			return false
		}
	}
	return task.Files.Check(dir) == nil
}

func (m *maker) make(ctx context.Context, g *generator, gates *gates, draw dataset.Draw) (outcome, error) {
	made := outcome{Draw: draw, Files: dataset.Files{}}
	err := m.stage(ctx, g, gates, made.task())
	if luck := new(badLuck); errors.As(err, &luck) {
		return outcome{Draw: draw, Skipped: luck.reason, cause: luck.cause}, nil
	}
	return made, err
}

// stage generates a task into its folder and qualifies it, filling in its Files.
func (m *maker) stage(ctx context.Context, g *generator, gates *gates, task dataset.Task) error {
	dir := filepath.Join(m.area.Dir, task.Dir())
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	generated, err := g.generate(ctx, task.Draw)
	if err != nil {
		return err
	}
	for name, content := range generated.files {
		if err := task.Files.Add(dir, name, 0o644, content); err != nil {
			return err
		}
	}
	results, err := gates.qualify(ctx, task, dir, generated)
	if err != nil {
		return err
	}
	text, err := json.MarshalIndent(results, "", "  ")
	if err != nil {
		return err
	}
	return task.Files.Add(dir, dataset.GatesFile, 0o644, append(text, '\n'))
}

// solutionDir is the staged copy of the family's solution, or "" if it has none.
func (m *maker) solutionDir() string {
	if len(m.family.solutionSeals()) == 0 {
		return ""
	}
	return filepath.Join(m.area.Dir, m.family.entry(nil).Dir(), dataset.SolutionDir)
}
