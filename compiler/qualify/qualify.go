// Package qualify runs the gates that need a second process or a sandbox, and sums up the results of all.
//
// A family's program examines a task first (see stdlib/gates). [Task.Qualify]
// completes that record, playing episodes just as the runtime will.
package qualify

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/stdlib/gates"
	"github.com/tev/tev/stdlib/wire"
)

// Task is a task that was generated and is not yet sealed.
type Task struct {
	ID       string
	Contract wire.Contract
	// Files has its files by their path in Dir, and Again has the same from a second process.
	Files, Again map[string][]byte
	// Examination is what that process found.
	Examination *wire.Examination
	Waived      []string

	Dir      string // where it is staged; never written to
	Scratch  string // a folder for temporary files
	Solution string // the folder to show at /solution, or ""
	Program  string
	Hello    wire.Hello
	// Sandbox is called only if no gate has found a fault by then.
	Sandbox func() (sandbox.Backend, error)
}

// Qualify gives the content of gates.json, or the finding for which the task is refused.
// A fault of the family comes before bad luck. The error is a fault of neither.
func (t *Task) Qualify(ctx context.Context) (*Results, *wire.Finding, error) {
	e := t.Examination
	// Whatever else was found is in doubt if the two processes did not see the same task.
	found := e.Findings
	e.Findings = nil
	t.run(gates.Deterministic, t.deterministic)
	e.Findings = append(e.Findings, found...)
	t.run(gates.Independent, func(g *gates.Gate) {
		g.Tried()
		g.Notef("established by the checker, once a family")
	})
	t.run(gates.Aligned, t.alignedText)
	if !gates.AtFault(e) {
		if err := t.play(ctx); err != nil {
			return nil, nil, err
		}
	}
	if len(e.Findings) > 0 {
		return nil, &e.Findings[max(0, slices.IndexFunc(e.Findings, func(f wire.Finding) bool { return !f.Unlucky }))], nil
	}
	t.run(gates.Exploit, (*gates.Gate).Tried)
	return resultsOf(e), nil, nil
}

func (t *Task) run(name string, body func(*gates.Gate)) {
	gates.Run(t.Examination, t.Waived, name, body)
}

const drawOnlyWithRand = "draw only with `rand`: an `extern` must not read the clock, keep state between calls or range over a Go map"

// Unrepeatable is the finding on a task that a second process fails to generate.
func Unrepeatable(reason string) wire.Finding {
	return wire.Finding{Gate: gates.Deterministic, Fix: drawOnlyWithRand, Message: "only a second process fails to generate it: " + reason}
}

func (t *Task) deterministic(g *gates.Gate) {
	g.Tried()
	both := maps.Clone(t.Files)
	maps.Copy(both, t.Again)
	differing := slices.DeleteFunc(slices.Sorted(maps.Keys(both)), func(name string) bool { return bytes.Equal(t.Files[name], t.Again[name]) })
	if len(differing) == 0 {
		return
	}
	for _, input := range t.Contract.Inputs {
		for _, path := range input.Paths {
			if name := workspaceFile(path); slices.Contains(differing, name) {
				g.Failf(gates.Place{Keyword: "input", Name: input.Name}, drawOnlyWithRand, "a second process generates other bytes for %s, from line %d on", path, firstDifference(t.Files[name], t.Again[name]))
			}
		}
	}
	g.Failf(gates.Place{}, drawOnlyWithRand, "a second process generates other bytes for %s", strings.Join(differing[:min(len(differing), 3)], ", "))
}

func workspaceFile(path string) string { return dataset.WorkspaceDir + "/" + path }

func firstDifference(a, b []byte) (line int) {
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	return 1 + bytes.Count(a[:same], []byte("\n"))
}
