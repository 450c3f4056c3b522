package qualify

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/tev/tev/compiler/staging"
	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/stdlib/gates"
	"github.com/tev/tev/stdlib/value"
	"github.com/tev/tev/stdlib/wire"
)

// A played stage is one turn of the solution.
type played struct {
	wire.Stage
	episode.Turn
	// short is the first of the stage's nodes that is below 1 after it, if any.
	short string
	score wire.NodeScore
}

func (s played) place() gates.Place { return gates.Place{Keyword: "stage", Name: s.Name} }

// solve runs the solution once, for solvable, progress and path_traversal.
func (p *player) solve() {
	a := p.start(p.workspace(), p.Solution)
	defer a.finish()
	var stages []played
	for _, stage := range p.Contract.Stages {
		s := played{Stage: stage, Turn: a.step(stage.Solve)}
		if p.err != nil {
			return
		}
		for _, node := range slices.Backward(p.Contract.Nodes) {
			if score := a.episode.Record().Nodes[node.Name]; node.Stage == stage.Name && score.Raw < 1 {
				s.short, s.score = node.Name, score
			}
		}
		stages = append(stages, s)
	}
	verdict := a.verify()
	p.run(gates.Solvable, func(g *gates.Gate) { solvable(g, stages, verdict) })
	p.run(gates.Progress, func(g *gates.Gate) { progress(g, stages) })
	if !gates.AtFault(p.Examination) {
		p.run(gates.PathTraversal, func(g *gates.Gate) { p.pathTraversal(g, a) })
	}
}

func solvable(g *gates.Gate, stages []played, v wire.Verdict) {
	if g.Tried(); v.Passed {
		return
	}
	culprit := stages[len(stages)-1]
	if i := slices.IndexFunc(stages, func(s played) bool { return s.ExitCode != 0 || s.short != "" }); i >= 0 {
		culprit = stages[i]
	}
	var reasons []string
	for _, name := range slices.Sorted(maps.Keys(v.Checks)) {
		if check := v.Checks[name]; !check.Passed {
			reasons = append(reasons, name+": "+check.Reason)
		}
	}
	g.Failf(culprit.place(), "mend the solution; if it is right, the agent's files and rules do not determine what is expected, so add the rule that is missing",
		"the solution does not pass\n  the stage %s ran `%s`:\n%s\n  the verifier says:\n%s", culprit.Name, culprit.Solve,
		excerpt(strings.Split(culprit.Observation, "\n")), excerpt(reasons))
}

// excerpt indents some lines. Of many it keeps both ends, since a traceback says the most at its end.
func excerpt(lines []string) string {
	const head, tail = 4, 12
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	if len(lines) > head+tail+1 {
		lines = slices.Concat(lines[:head], []string{fmt.Sprintf("(%d more lines)", len(lines)-head-tail)}, lines[len(lines)-tail:])
	}
	printable := func(c rune) rune {
		return value.If(c != '\n' && c != '\t' && unicode.IsControl(c), unicode.ReplacementChar, c)
	}
	return strings.Map(printable, "    "+strings.Join(lines, "\n    "))
}

// progress is the part of the gate that follows the solution. The program has seen that Φ starts at 0.
func progress(g *gates.Gate, stages []played) {
	for i, s := range stages {
		if s.short != "" {
			g.Failf(gates.Place{Keyword: "node", Name: s.short}, "have the stage's `solve` write all that the node scores, or move the node to the stage that does",
				"after the stage %s, its node %s scores %.6g, not 1: %s", s.Name, s.short, s.score.Raw, s.score.Reason)
		}
		if i > 0 && s.Potential < stages[i-1].Potential {
			g.Failf(s.place(), "keep what earlier stages wrote right, or have their nodes score only what lasts",
				"Φ falls from %.6g to %.6g in the stage %s", stages[i-1].Potential, s.Potential, s.Name)
		}
	}
	if last := stages[len(stages)-1]; last.Potential < 1 {
		g.Failf(last.place(), "make every node score 1 on each answer that passes", "the solution passes, but ends at Φ = %.6g", last.Potential)
	}
}

func (p *player) ignoreCriticalRole(g *gates.Gate) {
	for _, input := range p.Contract.Inputs {
		switch {
		case input.Decoy:
			g.Notef("%s is a decoy", input.Name)
		case !p.hasRows(input):
			g.Notef("%s is empty already", input.Name)
		default:
			g.Attempt(p.solveWithout(input), gates.Place{Keyword: "input", Name: input.Name}, "the solution with the input "+input.Name+" emptied")
		}
	}
	if len(p.Contract.Inputs) == 0 {
		g.Notef("there is no input")
	}
}

// unneededSightings tells a readable answer from a dimension that an input rightly shows: the solution needs the latter.
func (p *player) unneededSightings(g *gates.Gate) {
	for _, sighting := range p.Examination.Sightings {
		input := p.Contract.Inputs[slices.IndexFunc(p.Contract.Inputs, func(input wire.Input) bool { return input.Name == sighting.Name })]
		if p.solveWithout(input).Passed {
			value.If(sighting.Unlucky, g.Doubtf, g.Failf)(gates.Place{Keyword: "input", Name: input.Name}, sighting.Fix, "%s, which the solution does not need", sighting.Message)
		}
	}
}

func (p *player) hasRows(input wire.Input) bool {
	return slices.ContainsFunc(input.Paths, func(path string) bool { return p.Examination.Emptied[path] != nil })
}

// solveWithout runs the solution with all files of an input emptied, once for each input.
func (p *player) solveWithout(input wire.Input) wire.Verdict {
	if v, known := p.without[input.Name]; known {
		return v
	}
	dir, err := os.MkdirTemp(p.Scratch, "emptied")
	if err == nil {
		defer func() { _ = os.RemoveAll(dir) }() // the scratch folder goes in any case
		err = p.layOutWithout(dir, input)
	}
	p.err = cmp.Or(p.err, err)
	a := p.start(filepath.Join(dir, dataset.WorkspaceDir), p.Solution)
	for _, stage := range p.Contract.Stages {
		a.step(stage.Solve)
	}
	p.without[input.Name] = a.finish()
	return p.without[input.Name]
}

func (p *player) layOutWithout(dir string, input wire.Input) error {
	written := dataset.Files{}
	for _, path := range input.Paths {
		if data := p.Examination.Emptied[path]; data != nil {
			if err := written.Add(dir, workspaceFile(path), 0o644, data); err != nil {
				return err
			}
		}
	}
	for name := range p.Files {
		if _, emptied := written[name]; !emptied && strings.HasPrefix(name, workspaceFile("")) {
			if err := staging.Link(filepath.Join(p.Dir, name), filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}
