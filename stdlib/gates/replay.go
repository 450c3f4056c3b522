package gates

import (
	"maps"
	"slices"

	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/task"
)

// visibleOnlyOverfit stands for programs that look their input up among the examples, and otherwise print nothing.
func (e *exam) visibleOnlyOverfit(g *Gate) {
	if len(e.Trials) == 0 {
		g.Notef("no output is a program")
		return
	}
	replayed := e.answerOf(func(at slot) *table.Table {
		trial, want := e.Trials[e.output(at).Name], e.want(at)
		if trial == nil {
			return e.missing(at)
		}
		rows := slices.Clone(want.Rows)
		for i, c := range trial.Hidden.Cases {
			if !slices.ContainsFunc(trial.Examples, func(shown task.Example) bool {
				return shown.Stdin == c.Stdin && slices.Equal(shown.Args, c.Args) && maps.Equal(shown.Files, c.Files)
			}) {
				key := &want.Type.Columns[want.Type.Keys[0]]
				rows[i] = want.Type.NewRows(1)[0]
				key.Type.Copy(key.Cell(rows[i]), key.Cell(want.Rows[i]))
			}
		}
		return e.tableOf(at, rows)
	})
	g.Attempt(e.verdict(replayed), Place{}, "a program that replays the examples")
}
