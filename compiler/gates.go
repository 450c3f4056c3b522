package compiler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"github.com/tev/tev/compiler/qualify"
	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/stdlib/wire"
)

// examineFactor is how many times the limit on generating a task its gates may take in the program, which makes several more.
const examineFactor = 10

// gates qualifies the tasks of one family. Its qualify is called from several goroutines.
type gates struct {
	*maker
	// examiners has the idle second processes, each of which generates a task again and examines it.
	examiners chan *generator
}

func newGates(m *maker) *gates {
	g := &gates{m, make(chan *generator, runtime.GOMAXPROCS(0))}
	for range cap(g.examiners) {
		timeout := examineFactor * cmp.Or(m.options.TaskTimeout, DefaultTaskTimeout)
		g.examiners <- &generator{family: m.family, program: m.program, timeout: timeout, examines: true, sandbox: m.options.Sandbox}
	}
	return g
}

func (g *gates) close() {
	for range cap(g.examiners) {
		(<-g.examiners).close()
	}
}

// qualify runs the gates on a task that is staged in dir, complete but for gates.json.
// A *badLuck skips the seed; any other error ends the compile.
func (g *gates) qualify(ctx context.Context, task dataset.Task, dir string, first *generated) (*qualify.Results, error) {
	again, err := g.examine(ctx, task.Draw)
	if err != nil {
		return nil, err
	}
	candidate := qualify.Task{
		ID: task.ID, Contract: first.contract, Files: first.files, Again: again.files, Examination: again.examination,
		Dir: dir, Scratch: g.area.Scratch, Solution: g.solutionDir(), Program: g.program, Hello: g.family.hello(), Sandbox: g.options.Sandbox,
	}
	for _, waiver := range g.family.Plan.Waivers {
		candidate.Waived = append(candidate.Waived, waiver.Name)
	}
	results, finding, err := candidate.Qualify(ctx)
	if finding != nil {
		return nil, g.family.refusal(task.Draw, *finding)
	}
	return results, err
}

func (g *gates) examine(ctx context.Context, draw dataset.Draw) (*generated, error) {
	examiner := <-g.examiners
	defer func() { g.examiners <- examiner }()
	again, err := examiner.generate(ctx, draw)
	if luck := new(badLuck); errors.As(err, &luck) {
		return nil, g.family.refusal(draw, qualify.Unrepeatable(luck.reason))
	}
	return again, err
}

// refusal places a gate's finding in the source. What follows the first line of its message is evidence.
func (f *Family) refusal(draw dataset.Draw, finding wire.Finding) error {
	headline, evidence, _ := strings.Cut(finding.Message, "\n")
	finding.Message = fmt.Sprintf("gate %s: %s", finding.Gate, headline)
	var err error = f.explain(draw, &finding.Failure).Fixf("%s", finding.Fix)
	if evidence != "" {
		err = errors.Join(err, errors.New(evidence))
	}
	if finding.Unlucky {
		return &badLuck{reason: finding.Message, cause: err}
	}
	return err
}
