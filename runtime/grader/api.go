// Package grader runs a family's program as long-lived workers.
package grader

import (
	"context"

	"github.com/tev/tev/runtime/snapshot"
	"github.com/tev/tev/stdlib/wire"
)

type Worker struct{}

func Start(ctx context.Context, program string, want wire.Hello) (*Worker, error) {
	panic("not written yet")
}
func (w *Worker) Call(ctx context.Context, request wire.Request, blobs ...[]byte) (wire.Reply, [][]byte, error) {
	panic("not written yet")
}
func (w *Worker) Close() {}

type Task struct {
	Key     string
	State   func() ([]byte, error)
	Outputs []wire.Output
}

// Workspace is the current files of one episode. The zero value is empty and ready.
type Workspace struct{}

func (w *Workspace) Apply(changed []snapshot.File) (anyChange bool) { panic("not written yet") }
func (w *Workspace) Files() []snapshot.File                         { panic("not written yet") }

type Pool struct{}

func NewPool(program string, want wire.Hello) *Pool { panic("not written yet") }
func (p *Pool) Grade(ctx context.Context, task Task, files *Workspace, verify bool) (wire.Verdict, error) {
	panic("not written yet")
}
func (p *Pool) Warm(ctx context.Context, task Task) error { panic("not written yet") }
func (p *Pool) Close()                                    {}
