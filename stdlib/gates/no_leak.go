package gates

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/damage"
	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/gates/leak"
	"github.com/tev/tev/stdlib/gates/rewrite"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/task"
	"github.com/tev/tev/stdlib/value"
	"github.com/tev/tev/stdlib/wire"
)

// tellingLength is how many characters a value or table needs for its presence to mean something.
const tellingLength = 6

// An answerTable is an expected output or a stage's table.
type answerTable struct {
	*table.Table
	name  string // "the output clean"
	place Place
}

func answerTables(t *task.Task) (tables []answerTable) {
	seen := map[*table.Table]bool{nil: true}
	add := func(rows *table.Table, name string, place Place) {
		if !seen[rows] && len(rows.Rows) > 0 {
			seen[rows], tables = true, append(tables, answerTable{rows, name, place})
		}
	}
	for _, output := range t.Rubric.Outputs {
		for _, part := range output.Parts {
			add(part.Table, "the expected "+output.Path+value.If(output.Format == format.SQLite, ": "+part.Name, ""), Place{"output", output.Name})
		}
	}
	for _, stage := range t.Stages {
		for _, v := range stage.Values {
			add(v.Table(), "the table "+v.Name+" of the stage "+stage.Name, Place{"stage", stage.Name})
		}
	}
	return tables
}

// proseOf is all that the agent or the parquet row is told of a task, but for what all tasks share. The README has every path.
func proseOf(t *task.Task) string {
	return fmt.Sprintf("%s\n%s\n%s-%s-%d", t.Instruction, t.Readme, t.Family.Name, t.Tier, t.Seed)
}

const inProse = "in the instruction or the README"

func (e *exam) noLeak(g *Gate) {
	g.Tried()
	prose := leak.NewText(proseOf(e.Task))
	// What another seed's prose has too is the family's vocabulary, and tells nothing of this seed.
	usual := sync.OnceValue(func() *leak.Text {
		return leak.NewText(strings.Join(value.Map(e.others(1), func(c *companion) string { return c.prose }), "\n"))
	})
	texts := map[*damage.Damaged]*leak.Text{}
	for _, t := range answerTables(e.Task) {
		shown := e.tellingColumns(t)
		if !telling(t, shown) {
			continue
		}
		if standsIn(prose, t.Table, shown) && !e.othersStandIn(prose, t, shown) {
			value.If(len(t.Rows) < 3, g.Doubtf, g.Failf)(Place{}, "take it out of the `prompt`, `about` or `rule` that prints it", "%s stands whole %s", t.name, inProse)
		}
		e.findInInputs(g, t, shown, texts)
	}
	for text, t := range e.computedValues(func(t answerTable, kind table.Kind) bool {
		return len(t.Rows) == 1 || kind != table.Date && kind != table.Timestamp
	}) {
		if prose.Has(text) && !usual().Has(text) && !e.worldHas(text) {
			g.Doubtf(t.place, "take it out of the `prompt`, `about` or `rule` that prints it; if the agent is meant to know it, make it a `let` of the world",
				"%s, a value of %s, stands %s", cell.Quote(strings.Clone(text)), t.name, inProse)
			break
		}
	}
	e.findFigures(g)
}

// tellingColumns leaves out the numbering, which is free.
func (e *exam) tellingColumns(t answerTable) (positions []int) {
	for j := range t.Type.Columns {
		if _, target := rewrite.Target(e.Rubric.Outputs, &t.Type.Columns[j]); target == nil && !t.Type.Columns[j].Surrogate {
			positions = append(positions, j)
		}
	}
	return positions
}

func telling(t answerTable, columns []int) bool {
	head := t.Rows[:min(len(t.Rows), tellingLength)]
	return columns != nil && len(strings.Join(value.Concat(format.Render(t.Type, head, columns).Columns...), "")) >= tellingLength
}

func standsIn(text *leak.Text, t *table.Table, columns []int) bool {
	return !slices.ContainsFunc(t.Rows, func(row table.Row) bool {
		return !text.HasRow(value.Concat(format.Render(t.Type, []table.Row{row}, columns).Columns...))
	})
}

// othersStandIn reports whether the text has other seeds' versions of a table too, as a list of all categories does.
func (e *exam) othersStandIn(text *leak.Text, t answerTable, columns []int) bool {
	return slices.ContainsFunc(e.others(1), func(c *companion) bool { return c.tables[t.name] != nil && standsIn(text, c.tables[t.name], columns) })
}

// findInInputs refuses a table in a decoy, or beside its damaged self. Any other input may be a dimension
// that the task rightly gives, so the compiler goes on to see whether the solution needs it.
func (e *exam) findInInputs(g *Gate, t answerTable, columns []int, texts map[*damage.Damaged]*leak.Text) {
	const fix = "remove the input, or leave the answer's columns out of it with `columns`"
	rendered := sync.OnceValue(func() [][]string { return format.Render(t.Type, t.Rows, columns).Columns })
	holds := func(file *damage.Damaged) bool {
		// An input of one row may hold a table in a cell, laid out in any way.
		if !slices.ContainsFunc(file.Grids, func(grid *format.Grid) bool { return grid.Len() == 1 }) {
			return slices.ContainsFunc(file.Grids, func(grid *format.Grid) bool {
				return grid.Len() == len(t.Rows) && leak.InColumns(rendered(), grid.Columns)
			})
		}
		if texts[file] == nil {
			texts[file] = leak.NewText(contentOf(file))
		}
		return standsIn(texts[file], t.Table, columns)
	}
	var sighted []wire.Finding
	var damagedIn string
	for i, input := range e.Inputs {
		if at := slices.IndexFunc(e.Files[i], holds); at >= 0 {
			found := finding(NoLeak, Place{"input", input.Name}, len(t.Rows) < 3, fix, t.name+" stands whole in "+e.Files[i][at].Path)
			if !input.Decoy {
				sighted = append(sighted, found)
				continue
			}
			found.Message += ", which is a decoy"
			g.keep(found)
			continue
		}
		for _, file := range e.Files[i] {
			if slices.ContainsFunc(file.Applied, func(a *damage.Applied) bool { return a.Count > 0 && file.Parts[a.Part].Table == t.Table }) {
				damagedIn = file.Path
			}
		}
	}
	if e.record.Sightings = append(e.record.Sightings, sighted...); len(sighted) > 0 && damagedIn != "" {
		sighted[0].Message += ", so there is no need to repair " + damagedIn
		g.keep(sighted[0])
	}
}

// contentOf gives a database's rows as lines of text, and any other file as it is.
func contentOf(file *damage.Damaged) string {
	if file.Format != format.SQLite {
		return string(file.Data)
	}
	var text []byte
	for _, grid := range file.Grids {
		lines, _ := format.WriteGrids(format.TSV, grid) // TSV holds any grid
		text = append(text, lines...)
	}
	return string(text)
}

// findFigures looks for the numbers of one-row answers in the inputs that are more than rows of the world.
func (e *exam) findFigures(g *Gate) {
	figures := map[string]answerTable{}
	for text, t := range e.computedValues(func(t answerTable, kind table.Kind) bool {
		return len(t.Rows) == 1 && (kind == table.Int || kind == table.Double)
	}) {
		figures[strings.Clone(strings.TrimPrefix(text, "-"))] = t
	}
	for i, input := range e.Inputs {
		for _, file := range e.Files[i] {
			if len(figures) == 0 || tabular(file) && !slices.ContainsFunc(file.Parts, func(p damage.Part) bool { return !e.ofWorld(p.Table) }) {
				continue
			}
			for word := range leak.Words(contentOf(file)) {
				t, found := figures[word]
				if !found {
					continue
				}
				if delete(figures, word); !e.worldHas(word) {
					g.Doubtf(Place{"input", input.Name}, "take it out of the input", "%s, a value of %s, stands in %s", word, t.name, file.Path)
				}
			}
		}
	}
}

// ofWorld reports whether a table's rows were made by the world.
func (e *exam) ofWorld(t *table.Table) bool {
	return len(t.Rows) == 0 || slices.ContainsFunc(e.World, func(v task.Value) bool {
		return v.Table() != nil && v.Table().Type == t.Type && slices.Contains(v.Table().Rows, t.Rows[0])
	})
}

// computedValues gives the telling scalars, of the kinds that count, in the answer tables that are not the world's own.
// Each text holds until the next.
func (e *exam) computedValues(counts func(answerTable, table.Kind) bool) iter.Seq2[string, answerTable] {
	return func(yield func(string, answerTable) bool) {
		for _, t := range answerTables(e.Task) {
			if slices.ContainsFunc(e.World, func(v task.Value) bool { return v.Table() == t.Table }) {
				continue
			}
			for _, j := range e.tellingColumns(t) {
				column := &t.Type.Columns[j]
				if kind := cell.Required(column.Type).Kind; kind.Scalar() && !counts(t, kind) {
					continue
				}
				s := leak.Scalars{Visit: func(kind table.Kind, text string) bool {
					return len(text) < tellingLength || utf8.RuneCountInString(text) < tellingLength || !counts(t, kind) || yield(text, t)
				}}
				if slices.ContainsFunc(t.Rows, func(row table.Row) bool { return !s.Walk(column.Type, column.Cell(row)) }) {
					return
				}
			}
		}
	}
}

// worldHas reports whether a value of the world is a text, give or take its sign.
func (e *exam) worldHas(text string) bool {
	if e.world == nil {
		e.world = map[string]struct{}{}
		s := leak.Scalars{Visit: func(_ table.Kind, text string) bool {
			if _, known := e.world[strings.TrimPrefix(text, "-")]; !known && len(text) >= tellingLength-1 {
				e.world[strings.Clone(strings.TrimPrefix(text, "-"))] = struct{}{}
			}
			return true
		}}
		for _, v := range e.World {
			if v.At != nil {
				s.Walk(v.Content())
			}
		}
	}
	_, has := e.world[strings.TrimPrefix(text, "-")]
	return has
}
