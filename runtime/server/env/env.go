// Package env serves a dataset's episodes to a trainer in the same process.
// The server is this package behind a WebSocket, so the two behave alike.
//
// An [Env] picks tasks, bounds how many episodes run, and records them. Each
// rollout worker holds a [Session], which plays one episode at a time.
package env

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/record"
	"github.com/tev/tev/runtime/sandbox"
)

// When rewards are paid. Either way they add up to the return.
const (
	PayEachTurn = "turn"
	PayAtEnd    = "last" // for trainers that keep only the last reward
)

// The errors of a session. Any other is a fault of the infrastructure, and the rollout has no reward.
var (
	ErrInvalid   = errors.New("invalid request")
	ErrNoEpisode = errors.New("no episode is running")
	ErrFull      = errors.New("at capacity")
	ErrDraining  = errors.New("shutting down, so no episode starts: reset on another server")
)

// Options are the rules of every episode. Start from [Defaults].
type Options struct {
	Episode episode.Options
	Reward  string
	// Split is where a reset that names no task picks one. By default it is "train", or else the only split.
	Split       string
	MaxEpisodes int
	// Records, if set, gets each episode before its last reward is given out.
	Records       *record.Writer
	RecordOutputs bool
	// OnEnd, if set, is called for each episode, with the error of recording it.
	OnEnd func(State, error)
}

// Defaults pay each turn, and record nothing.
func Defaults() Options {
	return Options{Episode: episode.Options{Lambda: episode.DefaultLambda}, Reward: PayEachTurn, MaxEpisodes: 1024}
}

// Validate refuses options that make no sense for any dataset.
func (o Options) Validate() error {
	switch {
	case o.Reward != PayEachTurn && o.Reward != PayAtEnd:
		return fmt.Errorf("the reward must be %s or %s, not %.40q", PayEachTurn, PayAtEnd, o.Reward)
	case o.MaxEpisodes < 1:
		return fmt.Errorf("allow at least 1 episode at a time, not %d", o.MaxEpisodes)
	}
	return o.Episode.Validate()
}

// Env is safe for concurrent use.
type Env struct {
	dataset *dataset.Dataset
	runner  *episode.Runner
	backend sandbox.Backend
	options Options
	splits  map[string][]dataset.Task

	mu       sync.Mutex
	dealt    map[string]uint64 // how many tasks of each split went to resets with no seed
	running  int
	draining bool
	drained  chan struct{}
}

// New tries a task of each family, so that what cannot work fails before the first rollout.
// Close the sessions, then the Env, then the back end and the dataset.
func New(ctx context.Context, d *dataset.Dataset, backend sandbox.Backend, options Options) (*Env, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if len(d.Tasks) == 0 {
		return nil, fmt.Errorf("%s holds no tasks", d.Dir)
	}
	e := &Env{
		dataset: d, runner: episode.NewRunner(d), backend: backend, options: options,
		splits: map[string][]dataset.Task{}, dealt: map[string]uint64{}, drained: make(chan struct{}),
	}
	for _, task := range d.Tasks {
		e.splits[task.Split] = append(e.splits[task.Split], task)
	}
	if e.options.Split == "" {
		if e.options.Split = "train"; len(e.splits) == 1 {
			e.options.Split = d.Tasks[0].Split
		}
	}
	_, err := e.split(e.options.Split)
	tried := map[string]bool{}
	for _, task := range d.Tasks {
		if err == nil && !tried[task.Family] {
			tried[task.Family], err = true, e.try(ctx, task.ID)
		}
	}
	if err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

func (e *Env) try(ctx context.Context, id string) error {
	task, err := e.runner.Task(id)
	if err != nil {
		return err
	}
	trial, err := episode.Start(ctx, e.backend, task, e.options.Episode)
	if err != nil {
		return err
	}
	if result := trial.Finish(ctx); result.Return == nil {
		return errors.New(result.Error)
	}
	return nil
}

// Close stops the graders.
func (e *Env) Close() { e.runner.Close() }

func (e *Env) split(name string) ([]dataset.Task, error) {
	if tasks := e.splits[name]; tasks != nil {
		return tasks, nil
	}
	return nil, fmt.Errorf("the dataset has no split %.40q: use %s", name, strings.Join(slices.Sorted(maps.Keys(e.splits)), " or "))
}

// pick never leaves its split by chance, so no seed reaches a held-out task.
func (e *Env) pick(request Reset) (dataset.Task, error) {
	if request.TaskID != "" {
		task, err := e.dataset.Find(request.TaskID)
		if err == nil && request.Split != "" && request.Split != task.Split {
			err = fmt.Errorf("%s is in the split %s, not %.40q", task.ID, task.Split, request.Split)
		}
		return task, err
	}
	name := cmp.Or(request.Split, e.options.Split)
	tasks, err := e.split(name)
	if err != nil {
		return dataset.Task{}, err
	}
	if request.Seed != nil {
		return tasks[*request.Seed%uint64(len(tasks))], nil
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.dealt[name]++
	return tasks[(e.dealt[name]-1)%uint64(len(tasks))], nil
}

// Load tells how many episodes are running, and whether [Env.Drain] was called.
func (e *Env) Load() (running int, draining bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.running, e.draining
}

// Drain refuses new episodes. The channel is closed once the last has ended.
func (e *Env) Drain() <-chan struct{} {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.draining && e.running == 0 {
		close(e.drained)
	}
	e.draining = true
	return e.drained
}

func (e *Env) admit() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch {
	case e.draining:
		return ErrDraining
	case e.running >= e.options.MaxEpisodes:
		return fmt.Errorf("%w: %d of %d episodes are running; reset again when one has ended, or raise --max-episodes", ErrFull, e.running, e.options.MaxEpisodes)
	}
	e.running++
	return nil
}

func (e *Env) release() {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.running--; e.draining && e.running == 0 {
		close(e.drained)
	}
}
