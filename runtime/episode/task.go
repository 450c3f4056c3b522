package episode

import (
	"context"
	"time"

	"github.com/tev/tev/runtime/grader"
	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/runtime/snapshot"
	"github.com/tev/tev/stdlib/wire"
)

// Task is what an episode needs. A [Runner] makes one from a dataset.
// Its functions are called only when their files are about to be used.
type Task struct {
	ID       string
	Contract wire.Contract
	Graders  *grader.Pool
	// Revision is the family's, and Visible a digest of all that the agent is given.
	Revision, Visible string
	// Instruction reads what the agent is asked to do.
	Instruction func() (string, error)
	// State reads the sealed state.
	State func() ([]byte, error)
	// Workspace gives the folder that becomes /app.
	Workspace func() (string, error)
	// Solution gives the folder that [Solve] shows at /solution, or "".
	Solution func() (string, error)
	// Hide lists the host folders that hold answers.
	Hide []string
}

// OutputPaths lists the files of a workspace that are graded.
func (t Task) OutputPaths() []string {
	var paths []string
	for _, output := range t.Contract.Outputs {
		paths = append(append(paths, output.Path), output.Siblings...)
	}
	return paths
}

// Grade verifies the outputs in a host folder, which may hold anything at all.
func (t Task) Grade(ctx context.Context, workspace string) (wire.Verdict, error) {
	return t.GradeFiles(ctx, func() []snapshot.File { return snapshot.Read(workspace, t.OutputPaths()) })
}

// GradeFiles verifies the files that read gives. The task is loaded meanwhile.
func (t Task) GradeFiles(ctx context.Context, read func() []snapshot.File) (wire.Verdict, error) {
	warmed := make(chan error)
	go func() { warmed <- t.Graders.Warm(ctx, t.gradingTask()) }()
	var files grader.Workspace
	files.Apply(read())
	if err := <-warmed; err != nil {
		return wire.Verdict{}, err
	}
	return t.Graders.Grade(ctx, t.gradingTask(), &files, true)
}

func (t Task) gradingTask() grader.Task {
	return grader.Task{Key: t.ID, State: t.State, Outputs: t.Contract.Outputs}
}

func (t Task) sandboxSpec() (sandbox.Spec, error) {
	workspace, err := t.Workspace()
	limits := t.Contract.Limits
	return sandbox.Spec{
		Workspace: workspace,
		Image:     t.Contract.Image,
		Outputs:   t.OutputPaths(),
		Hide:      t.Hide,
		Limits: sandbox.Limits{
			Memory:    limits.MemoryMB << 20,
			Disk:      limits.DiskMB << 20,
			Processes: int(limits.Processes),
			Timeout:   time.Duration(limits.CommandSeconds) * time.Second,
		},
	}, err
}
