package episode

import (
	"context"
	"sync"

	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/grader"
	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/stdlib/wire"
)

// Runner gives out the tasks of a dataset, which share one pool of graders a family.
// It is safe for concurrent use.
type Runner struct {
	// Sandbox becomes that of each task. Only grading a program outside an episode needs it.
	Sandbox func(ctx context.Context, image string) (sandbox.Backend, error)

	dataset *dataset.Dataset

	mu    sync.Mutex
	pools map[string]*grader.Pool // nil once closed
}

// NewRunner starts nothing yet. Close the runner before the dataset.
func NewRunner(d *dataset.Dataset) *Runner {
	return &Runner{dataset: d, pools: map[string]*grader.Pool{}}
}

// Task finds a task as [dataset.Dataset.Find] does.
func (r *Runner) Task(name string) (Task, error) {
	d := r.dataset
	sealed, err := d.Find(name)
	if err != nil {
		return Task{}, err
	}
	contract, err := d.Contract(sealed)
	if err != nil {
		return Task{}, err
	}
	family := d.Family(sealed)
	graders, err := r.pool(family)
	if err != nil {
		return Task{}, err
	}
	hide, err := d.Folders()
	return Task{
		ID:        sealed.ID,
		Contract:  contract,
		Graders:   graders,
		State:     func() ([]byte, error) { return d.Read(sealed, dataset.StateFile) },
		Workspace: func() (string, error) { return d.Workspace(sealed) },
		Solution:  func() (string, error) { return d.Solution(family) },
		Revision:  family.Revision,
		Visible:   sealed.Visible(),
		Instruction: func() (string, error) {
			text, err := d.Read(sealed, dataset.InstructionFile)
			return string(text), err
		},
		Hide:    hide,
		Sandbox: r.Sandbox,
	}, err
}

func (r *Runner) pool(family dataset.Family) (*grader.Pool, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.pools == nil {
		return nil, grader.ErrClosed
	}
	if r.pools[family.Name] == nil {
		program, err := r.dataset.Program(family)
		if err != nil {
			return nil, err
		}
		r.pools[family.Name] = grader.NewPool(program, wire.Hello{Family: family.Name, Revision: family.Revision})
	}
	return r.pools[family.Name], nil
}

// Close stops the graders. An episode that has not ended can then end only as an [InfraError].
func (r *Runner) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, pool := range r.pools {
		pool.Close()
	}
	r.pools = nil
}
