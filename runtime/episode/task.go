package episode

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tev/tev/runtime/cases"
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
	// Sandbox gives the back end on which [Task.Grade] runs a program's hidden cases. An episode uses its own.
	Sandbox func(ctx context.Context, image string) (sandbox.Backend, error)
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
	return t.grade(ctx, &files, true)
}

// grade runs the hidden cases of each program that has changed, and then has the files scored.
func (t Task) grade(ctx context.Context, files *grader.Workspace, verify bool) (wire.Verdict, error) {
	for _, output := range t.Contract.Outputs {
		if output.Hidden == nil {
			continue
		}
		err := files.Derive(output.Path, func(program []byte) ([]byte, error) {
			if t.Sandbox == nil {
				return nil, errors.New("grading a program needs a sandbox, and the runner was given none")
			}
			backend, err := t.Sandbox(ctx, t.Contract.Image)
			if err != nil {
				return nil, err
			}
			return cases.Run(ctx, backend, wire.Run{Cases: *output.Hidden, Image: t.Contract.Image, Limits: t.Contract.Limits}, program, t.Hide)
		})
		if err != nil {
			return wire.Verdict{}, err
		}
	}
	return t.Graders.Grade(ctx, t.gradingTask(), files, verify)
}

// setModes is the command that gives the files in output/ their modes, or "".
func (t Task) setModes() string {
	byMode := map[uint32][]string{}
	for _, file := range t.Contract.Modes {
		byMode[file.Mode] = append(byMode[file.Mode], file.Path)
	}
	var commands []string
	for mode, paths := range byMode {
		commands = append(commands, fmt.Sprintf("chmod %o %s", mode, sandbox.Quote(paths...)))
	}
	return strings.Join(commands, " && ")
}

func (t Task) gradingTask() grader.Task {
	return grader.Task{Key: t.ID, State: t.State, Outputs: t.Contract.Outputs}
}

func (t Task) sandboxSpec() (sandbox.Spec, error) {
	workspace, err := t.Workspace()
	return sandbox.Spec{
		Workspace: workspace,
		Image:     t.Contract.Image,
		Outputs:   t.OutputPaths(),
		Hide:      t.Hide,
		Limits:    sandbox.LimitsOf(t.Contract.Limits),
	}, err
}
