package grade

import (
	"slices"

	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/wire"
)

// Trial judges variations of an answer that is known to pass, with every node at 1.
// It spends nothing on the tables that a variation shares with that answer.
type Trial struct {
	judge *Judge
	right [][]*table.Table
}

// Around starts a trial. Its tables, and those of each variation, are as for [Judge.Verdict].
func (j *Judge) Around(right [][]*table.Table) *Trial { return &Trial{j, right} }

func (t *Trial) changed(tables [][]*table.Table, s *sources) bool {
	return slices.ContainsFunc(s.files, func(file int) bool { return !slices.Equal(tables[file], t.right[file]) })
}

// Scores is a variation's verdict without the strict verifier.
func (t *Trial) Scores(tables [][]*table.Table) wire.Verdict {
	recall := func(_ int, s *sources, scores []wire.NodeScore, compute func() outcome) outcome {
		if t.changed(tables, s) || slices.ContainsFunc(s.nodes, func(node int) bool { return scores[node].Gated < 1 }) {
			return compute()
		}
		return outcome{score: 1}
	}
	return (&judgement{Judge: t.judge, tables: tables, recall: recall}).verdict(false)
}

// Passes reports whether the strict verifier accepts a variation. It stops at the first reason not to.
func (t *Trial) Passes(tables [][]*table.Table) bool {
	for file, parts := range tables {
		for part, got := range parts {
			isRight := func(g *Got) bool { return t.judge.rubric.Outputs[file].partIsRight(g, part) }
			if got != t.right[file][part] && !t.holds(tables, check{sources: t.judge.checks[file].sources, holds: isRight}) {
				return false
			}
		}
	}
	for i := range t.judge.rubric.Checks {
		if !t.Holds(i, tables) {
			return false
		}
	}
	return true
}

// Holds reports whether a variation meets one of the rubric's Checks, given by its position.
func (t *Trial) Holds(declared int, tables [][]*table.Table) bool {
	c := t.judge.checks[len(tables)+declared]
	return !t.changed(tables, &c.sources) || t.holds(tables, c)
}

func (t *Trial) holds(tables [][]*table.Table, c check) bool {
	return (&judgement{Judge: t.judge, tables: tables}).outcome(0, &c.sources, c.run).score == 1
}
