//go:build linux

package episode_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/runtime/sandbox/local"
	"github.com/tev/tev/runtime/snapshot"
)

var (
	datasetDir string
	options    = episode.Options{Lambda: episode.DefaultLambda}
)

// The dataset comes from the command, since the runtime never imports the compiler.
func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "episode-test-")
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	datasetDir = filepath.Join(dir, "ds")
	if out, err := exec.Command("go", "run", "../../cmd/tev", "compile", "orders", "--seeds", "1-2", "-o", datasetDir).CombinedOutput(); err != nil {
		log.Panicf("%v\n%s", err, out)
	}
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newRunner(t *testing.T) (*episode.Runner, sandbox.Backend) {
	d := must(dataset.Open(datasetDir, nil))
	runner := episode.NewRunner(d)
	t.Cleanup(func() {
		runner.Close()
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	})
	return runner, must(local.New(local.Options{}))
}

// rightAnswers gives a command that writes each output, in the order of the stages.
func rightAnswers(t *testing.T, backend sandbox.Backend, task episode.Task) []string {
	outputs := must(episode.Solve(t.Context(), backend, task, task.Contract.Stages, options)).Outputs()
	var commands []string
	for _, path := range task.OutputPaths() {
		file := outputs[slices.IndexFunc(outputs, func(f snapshot.File) bool { return f.Path == path })]
		commands = append(commands, fmt.Sprintf("printf %%s '%s' > %s", file.Data, path))
	}
	return commands
}

func TestConcurrentEpisodesPayTheirReturn(t *testing.T) {
	runner, backend := newRunner(t)
	var group sync.WaitGroup
	for _, id := range []string{"orders-unit-1", "orders-unit-2"} {
		task := must(runner.Task(id))
		right := rightAnswers(t, backend, task)
		moves := slices.Concat(right, right, right, []string{"ls", "rm -f output/revenue.csv", "sed -i 2d output/orders.csv", "echo junk >> output/report.json"})
		for seed := range uint64(8) {
			saved := t.TempDir()
			group.Go(func() {
				random := rand.New(rand.NewPCG(seed, 0))
				e := must(episode.Start(t.Context(), backend, task, episode.Options{Lambda: 0.5, Turns: 10}))
				paid := 0.0
				for !e.Ended() {
					paid += must(e.Step(t.Context(), moves[random.IntN(len(moves))])).Reward
				}
				record, bonus := e.Finish(t.Context()), 0.0
				if record.Passed {
					bonus = 1
				}
				if record.End != episode.TurnLimit || *record.Return != bonus+0.5*record.Potential || math.Abs(paid-*record.Return) > 1e-12 {
					t.Errorf("%s, seed %d: paid %v for %+v", id, seed, paid, record)
				}
				if err := e.SaveOutputs(saved); err != nil {
					t.Error(err)
				}
				if again := must(task.Grade(t.Context(), saved)); again.Potential != record.Potential || again.Passed != record.Passed {
					t.Errorf("%s, seed %d: graded afresh as %+v, not %+v", id, seed, again, record)
				}
				if _, err := e.Step(t.Context(), "ls"); !errors.Is(err, episode.ErrEnded) {
					t.Errorf("a step after the end gave %v", err)
				}
			})
		}
	}
	group.Wait()
}

func TestTurnThatChangesNoOutputIsNotGraded(t *testing.T) {
	runner, backend := newRunner(t)
	task := must(runner.Task("1"))
	write := rightAnswers(t, backend, task)[0]
	e := must(episode.Start(t.Context(), backend, task, options))
	must(e.Step(t.Context(), write))

	runner.Close()
	for _, command := range []string{"ls", "echo note > output/notes.txt", write} {
		if turn, err := e.Step(t.Context(), command); err != nil || turn.Potential != 0.5 || turn.Reward != 0 {
			t.Errorf("got %+v, %v", turn, err)
		}
	}
	if _, err := e.Step(t.Context(), "rm output/orders.csv"); err == nil {
		t.Error("a change was graded with no grader")
	}
	if record := e.Finish(t.Context()); record.End != episode.InfraError || record.Return != nil {
		t.Errorf("got %+v", record)
	}
}

func TestVerdictIsOfAFreshSnapshot(t *testing.T) {
	runner, backend := newRunner(t)
	task := must(runner.Task("1"))
	var box *faulty
	e := must(episode.Start(t.Context(), faultyBackend{backend, &box}, task, options))
	must(e.Step(t.Context(), rightAnswers(t, backend, task)[0]))
	// As a background job would, between the last turn and the end.
	must(box.Sandbox.Run(t.Context(), "rm output/orders.csv"))
	if record := e.Finish(t.Context()); *record.Return != 0 || record.Turns[0].Reward != 0 {
		t.Errorf("got %+v", record)
	}
}

type faultyBackend struct {
	sandbox.Backend
	started **faulty
}

func (b faultyBackend) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	box, err := b.Backend.Start(ctx, spec)
	*b.started = &faulty{Sandbox: box}
	return *b.started, err
}

// faulty is a real sandbox until it is given a fault.
type faulty struct {
	sandbox.Sandbox
	fault error
}

func (f *faulty) Run(ctx context.Context, command string) (sandbox.Result, error) {
	if f.fault != nil {
		return sandbox.Result{}, f.fault
	}
	return f.Sandbox.Run(ctx, command)
}

func (f *faulty) Snapshot(ctx context.Context) ([]snapshot.File, error) {
	if f.fault != nil {
		return nil, f.fault
	}
	return f.Sandbox.Snapshot(ctx)
}

func TestLostSandbox(t *testing.T) {
	runner, backend := newRunner(t)
	task := must(runner.Task("1"))
	right := rightAnswers(t, backend, task)
	for end, fault := range map[episode.End]error{episode.SandboxDied: sandbox.ErrDied, episode.InfraError: errors.New("the engine stopped"), episode.Abandoned: nil} {
		var box *faulty
		e := must(episode.Start(t.Context(), faultyBackend{backend, &box}, task, options))
		for _, command := range right {
			must(e.Step(t.Context(), command))
		}
		box.fault = fault
		impatient, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		if fault != nil {
			impatient = t.Context()
		}
		turn, err := e.Step(impatient, "sleep 100")
		cancel()
		record := e.Finish(t.Context())
		if ours := end == episode.InfraError; record.End != end || (err != nil) != ours || (record.Return == nil) != ours {
			t.Fatalf("want %s, got %v and %+v", end, err, record)
		}
		if record.Return != nil && (*record.Return != 1.25 || turn.Reward != 1) {
			t.Errorf("%s was not verified on the last whole snapshot: %+v", end, record)
		}
	}
}
