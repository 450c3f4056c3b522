package grade

import (
	"slices"
	"sync/atomic"

	"github.com/tev/tev/stdlib/score"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
	"github.com/tev/tev/stdlib/verify"
)

// Got is what one node or check sees of the agent's work. Results are cached by what they are declared
// to depend on, so asking for an output outside Reads, or a node outside Needs, is an error.
type Got struct {
	// Notes collects why the result falls short.
	Notes *score.Notes

	judgement  *judgement
	sources    *sources
	usedScores atomic.Bool
}

// Table is one part of an output.
func (g *Got) Table(output string, part int) *table.Table { return g.Parts(output)[part] }

// TableAt is one part of a file of an output declared with `for`.
func (g *Got) TableAt(path string, part int) *table.Table { return g.PartsAt(path)[part] }

// Parts has all the parts of an output.
func (g *Got) Parts(output string) []*table.Table {
	files := g.judgement.filesOf[output]
	if len(files) != 1 {
		value.Fail("%s does not name one output file", output)
	}
	return g.file(files[0])
}

// PartsAt has all the parts of the output file at a path.
func (g *Got) PartsAt(path string) []*table.Table {
	file, ok := g.judgement.fileAt[path]
	if !ok {
		value.Fail("no output has the path %q", path)
	}
	return g.file(file)
}

func (g *Got) file(position int) []*table.Table {
	if _, declared := slices.BinarySearch(g.sources.files, position); !declared {
		value.Fail("%s is not among the outputs read here", g.judgement.rubric.Outputs[position].Path)
	}
	return g.judgement.tables[position]
}

// Score is the gated score of a node that this one needs, directly or not.
func (g *Got) Score(node string) float64 {
	for _, position := range g.sources.nodes {
		if g.judgement.rubric.Nodes[position].Name == node {
			g.usedScores.Store(true)
			return g.judgement.scores[position].Gated
		}
	}
	value.Fail("%s is not among the nodes needed here", node)
	return 0
}

// Same is the strict verifier's comparison. Order counts when got is an ordered output as it was read.
func (g *Got) Same(got, want *table.Table) bool {
	ok, why := g.same(got, want)
	if !ok {
		g.Notes.Addf("%s", why)
	}
	return ok
}

func (g *Got) same(got, want *table.Table) (bool, string) {
	for _, file := range g.sources.files {
		if part := slices.Index(g.judgement.tables[file], got); part >= 0 {
			output := &g.judgement.rubric.Outputs[file]
			if output.Parts[part].Record {
				return verify.SameRecord(got, want)
			}
			return verify.Same(got, want, output.Ordered)
		}
	}
	return verify.Same(got, want, false)
}

// nothingToScore reports whether all that the node drew on is unreadable files.
func (g *Got) nothingToScore() bool {
	readable := func(file int) bool { return score.Readable(nil, g.judgement.tables[file]...) }
	return len(g.sources.files) > 0 && !g.usedScores.Load() && !slices.ContainsFunc(g.sources.files, readable)
}
