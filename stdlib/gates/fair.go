package gates

import (
	"bytes"
	"fmt"
	"maps"

	"github.com/tev/tev/stdlib/gates/rewrite"
	"github.com/tev/tev/stdlib/wire"
)

// fair tries all rewrites at once. It tries them singly for a small task, and to name the one that is refused.
func (e *exam) fair(g *Gate) {
	g.Tried()
	together := &Gate{result: g.result}
	if e.tryRewrite(together, rewrite.All, nil); together.finding == nil && !e.small {
		return
	}
	reference := e.tryRewrite(g, 0, nil)
	for style := rewrite.Style(1); style < rewrite.All && g.finding == nil; style <<= 1 {
		e.tryRewrite(g, style, reference)
	}
	if together.finding != nil {
		g.keep(*together.finding)
	}
}

// tryRewrite grades the right answer in a style, unless its files are those that were graded before.
func (e *exam) tryRewrite(g *Gate, style rewrite.Style, graded map[string][]byte) map[string][]byte {
	files, err := rewrite.Files(e.Rubric.Outputs, style, e.seed)
	switch {
	case err != nil:
		g.Failf(Place{}, "give the output values that its format can hold", "the right answer cannot be written %v: %v", style, err)
	case graded == nil || !maps.EqualFunc(files, graded, bytes.Equal):
		if at, why := e.shortfall(e.gradeFiles(files)); why != "" {
			g.Failf(at, fairFix(style, at), "the right answer, written %v, %s", style, why)
		}
	}
	return files
}

func fairFix(style rewrite.Style, at Place) string {
	switch {
	case at.Keyword == "output":
		return "give the output values that its format can hold: a double must be finite, and in CSV an optional's empty text is none"
	case style == 0:
		return "make it hold for the output's own `from`"
	case style == rewrite.Shuffled:
		return "find rows by their keys, not by their positions, or declare the output `ordered = true`"
	case style == rewrite.Rounded:
		return "compare doubles with `same` or `match`, which know the column's `within`"
	}
	return "judge what the answer means, not how it is written"
}

// shortfall says, as a predicate, why a verdict is not that of a right answer.
func (e *exam) shortfall(v wire.Verdict) (at Place, why string) {
	for _, output := range e.Rubric.Outputs {
		for _, name := range []string{output.Name, output.Name + " " + output.Path} {
			if result, ok := v.Checks[name]; ok && !result.Passed {
				return Place{"output", output.Name}, "is refused: " + result.Reason
			}
		}
	}
	for _, check := range e.Rubric.Checks {
		result, renamed := v.Checks["check "+check.Name] // where an output has its name
		if !renamed {
			result = v.Checks[check.Name]
		}
		if !result.Passed {
			return Place{"check", check.Name}, fmt.Sprintf("fails the check %s: %s", check.Name, result.Reason)
		}
	}
	return e.lowNode(v)
}

func (e *exam) lowNode(v wire.Verdict) (at Place, why string) {
	for _, node := range e.Rubric.Nodes {
		if s := v.Nodes[node.Name]; s.Raw < 1 {
			return Place{"node", node.Name}, fmt.Sprintf("scores %.6g at the node %s: %s", s.Raw, node.Name, s.Reason)
		}
	}
	return Place{}, ""
}
