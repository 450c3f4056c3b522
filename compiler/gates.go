package compiler

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/tev/tev/runtime/dataset"
)

// gates qualifies the tasks of one family. Its qualify is called from several goroutines.
type gates struct {
	family   *Family
	program  string // the host's build
	solution string // the folder to show at /solution, or ""
	scratch  string // a folder that is removed after the compile
	options  Options
}

func newGates(m *maker) *gates {
	return &gates{family: m.family, program: m.program, solution: m.solutionDir(), scratch: m.area.Scratch, options: m.options}
}

func (g *gates) close() {}

// candidate is a task that was generated and is not yet sealed.
type candidate struct {
	task dataset.Task
	// dir is its staged folder, complete but for gates.json. The gates must not write to it.
	dir string
	// generated is the same in memory.
	generated *generated
	// generator is the process that made it, free for the length of the call.
	generator *generator
}

// gateResults is the content of gates.json. It must be the same on every machine.
type gateResults struct {
	Gates []gateResult `json:"gates"`
}

type gateResult struct {
	Name string `json:"name"`
}

// qualify runs the gates that look at one task. A *badLuck skips the seed; any other error ends the compile.
func (g *gates) qualify(context.Context, candidate) (gateResults, error) {
	return gateResults{Gates: []gateResult{}}, nil
}

// GateRow is one line of the table of gates, in the card and at the end of a compile.
type GateRow struct {
	Name   string `json:"name"`
	Passed int    `json:"passed"` // tasks
	Note   string `json:"note,omitempty"`
}

// gateTable sums up the gates.json of each sealed task, so a merge gives the same table as one run.
type gateTable struct {
	rows []GateRow
}

func (t *gateTable) add(gatesJSON []byte) error {
	var results gateResults
	if err := json.Unmarshal(gatesJSON, &results); err != nil {
		return err
	}
	// A task that is sealed has passed distinct, which is judged on the whole dataset.
	for _, result := range append(results.Gates, gateResult{Name: distinctGate}) {
		i := slices.IndexFunc(t.rows, func(row GateRow) bool { return row.Name == result.Name })
		if i < 0 {
			i, t.rows = len(t.rows), append(t.rows, GateRow{Name: result.Name})
		}
		t.rows[i].Passed++
	}
	return nil
}
