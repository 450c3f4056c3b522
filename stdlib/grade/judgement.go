package grade

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"sync"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/score"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
	"github.com/tev/tev/stdlib/wire"
)

// Below this many rows, nodes are done sooner on one goroutine.
const minConcurrentRows = 4096

// A judgement is the work on one verdict.
type judgement struct {
	*Judge
	tables [][]*table.Table
	// recall, if set, may give an earlier outcome in place of computing it.
	recall func(id int, s *sources, scores []wire.NodeScore, compute func() outcome) outcome

	scores []wire.NodeScore
}

// An outcome is a node's score before gating, or 0 or 1 for a check. The reason is empty for 1.
type outcome struct {
	score  float64
	reason string
}

func (j *judgement) verdict(strict bool) wire.Verdict {
	var running sync.WaitGroup
	start := running.Go
	if rowsIn(j.tables...) < minConcurrentRows {
		start = func(work func()) { work() }
	}

	j.scores = make([]wire.NodeScore, len(j.nodes))
	scored := make([]sync.WaitGroup, len(j.nodes))
	for i := range j.nodes {
		scored[i].Add(1)
		start(func() {
			defer scored[i].Done()
			for _, needed := range j.nodes[i].nodes {
				scored[needed].Wait()
			}
			j.scores[i] = j.gate(i, j.outcome(i, &j.nodes[i], j.rubric.Nodes[i].run))
		})
	}
	var checked []outcome
	if strict {
		checked = make([]outcome, len(j.checks))
	}
	for i := range checked {
		start(func() { checked[i] = j.outcome(len(j.nodes)+i, &j.checks[i].sources, j.checks[i].run) })
	}
	running.Wait()

	verdict := wire.Verdict{
		Potential: j.potential(j.scores), Passed: strict,
		Nodes: map[string]wire.NodeScore{}, Checks: map[string]wire.CheckResult{},
	}
	for i, s := range j.scores {
		verdict.Nodes[j.rubric.Nodes[i].Name] = s
	}
	for i, o := range checked {
		verdict.Checks[j.checks[i].name] = wire.CheckResult{Passed: o.score == 1, Reason: o.reason}
		verdict.Passed = verdict.Passed && o.score == 1
	}
	return verdict
}

func rowsIn(files ...[]*table.Table) (rows int) {
	for _, parts := range files {
		for _, t := range parts {
			rows += len(t.Rows)
		}
	}
	return rows
}

func (j *judgement) outcome(id int, s *sources, run func(*Got) outcome) outcome {
	compute := func() (o outcome) {
		got := &Got{Notes: &score.Notes{}, judgement: j, sources: s}
		if err := value.Try(func() { o = run(got) }); err != nil {
			return outcome{0, join(cell.Escape("error: "+err.Message, 500), got.Notes.String())}
		}
		return o
	}
	if j.recall == nil {
		return compute()
	}
	return j.recall(id, s, j.scores, compute)
}

func (n *Node) run(got *Got) outcome {
	s := n.Score(got)
	// A test on all of no rows is true, but an unreadable output must earn nothing.
	if got.nothingToScore() {
		score.Readable(got.Notes, got.judgement.tables[got.sources.files[0]]...)
		return outcome{0, got.Notes.String()}
	}
	switch notes := got.Notes.String(); {
	case s >= 1:
		return outcome{1, ""}
	case math.IsNaN(s):
		return outcome{0, join("the score is not a number", notes)}
	case n.Floor > 0:
		return outcome{max(0, (s-n.Floor)/(1-n.Floor)), join(notes, fmt.Sprintf("the score is %s, and %s takes no work", short(s), short(n.Floor)))}
	default:
		return outcome{max(0, s), cmp.Or(notes, "the score is "+short(s))}
	}
}

func (c *check) run(got *Got) outcome {
	if c.holds(got) {
		return outcome{1, ""}
	}
	return outcome{0, cmp.Or(got.Notes.String(), "the condition is false")}
}

// gate holds a node down to the lowest score among all that it needs.
func (j *judgement) gate(node int, own outcome) wire.NodeScore {
	s := wire.NodeScore{Weight: j.rubric.Nodes[node].Weight, Raw: own.score, Gated: own.score, Reason: own.reason}
	for _, needed := range j.nodes[node].nodes {
		if raw := j.scores[needed].Raw; raw < s.Gated {
			s.Gated = raw
			s.Reason = join(fmt.Sprintf("held back by %s, which scores %s", j.rubric.Nodes[needed].Name, short(raw)), own.reason)
		}
	}
	return s
}

// short gives a score below 1 in four digits, or in full if those would read as 1.
func short(s float64) string {
	if text := strconv.FormatFloat(s, 'g', 4, 64); text != "1" {
		return text
	}
	return strconv.FormatFloat(s, 'g', -1, 64)
}

func join(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + ". " + second
}
