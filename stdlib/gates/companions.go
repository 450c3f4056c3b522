package gates

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/codec"
	"github.com/tev/tev/stdlib/gates/mutate"
	"github.com/tev/tev/stdlib/grade"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/task"
	"github.com/tev/tev/stdlib/value"
)

// maxDraws bounds the seeds that are tried as companions, since some may be unlucky.
const maxDraws = 8

// A companion is what is kept of a task with another seed, which is derived from this one's and never sealed.
type companion struct {
	answer answer // by this task's files
	prose  string
	tables map[string]*table.Table // see answerTables
}

// others gives up to n companions, each generated when it is first needed.
func (e *exam) others(n int) []*companion {
	for ; len(e.companions) < n && e.drawn < maxDraws; e.drawn++ {
		if other, failure := e.Family.Generate(e.Tier, int64(e.seed.With("companion "+strconv.Itoa(e.drawn))>>1), nil); failure == nil {
			c := &companion{answer: e.renumbered(e.adopt(other.Rubric.Outputs, other.Trials)), prose: proseOf(other), tables: map[string]*table.Table{}}
			for _, t := range answerTables(other) {
				c.tables[t.name] = t.Table
			}
			e.companions = append(e.companions, c)
		}
	}
	return e.companions[:min(n, len(e.companions))]
}

// adopt puts another task's outputs at this one's paths: by path where that is the same, else in order.
// Its programs are run on this task's cases.
func (e *exam) adopt(outputs []grade.Output, programs map[string]*task.Trial) answer {
	byPath, byName := map[string]*grade.Output{}, map[string][]*grade.Output{}
	for i := range outputs {
		output := &outputs[i]
		byPath[output.Path], byName[output.Name] = output, append(byName[output.Name], output)
	}
	return e.answerOf(func(at slot) *table.Table {
		own := e.output(at)
		other, namesakes := byPath[own.Path], byName[own.Name]
		if len(namesakes) == 0 {
			return e.missing(at)
		}
		if program := programs[own.Name]; program != nil {
			return e.tableOf(at, e.RunCases(own.Name, program.Source, e.want(at).Type).Rows)
		}
		if other == nil || other.Name != own.Name {
			other = namesakes[at.file%len(namesakes)]
		}
		return e.tableOf(at, other.Parts[at.part].Table.Rows)
	})
}

// need is [exam.others] for a probe that cannot do with fewer than least.
func (e *exam) need(g *Gate, least, most int) []*companion {
	if others := e.others(most); len(others) >= least {
		return others
	}
	g.Notef("too few of %d other seeds could be generated", maxDraws)
	return nil
}

func (e *exam) oneSeedHardCoding(g *Gate) {
	for _, other := range e.need(g, 1, 1) {
		g.Attempt(e.verdict(other.answer), Place{}, "another seed's answer")
	}
}

// derived makes an answer from the readable tables of another.
func (e *exam) derived(from answer, rowsOf func(at slot, t *table.Table) []table.Row) answer {
	return e.answerOf(func(at slot) *table.Table {
		if t := from[at.file][at.part]; t.Problem() == "" {
			return e.tableOf(at, rowsOf(at, t))
		}
		return e.missing(at)
	})
}

func (e *exam) constantOutput(g *Gate) {
	for _, other := range e.need(g, 1, 1) {
		constant := e.derived(other.answer, func(_ slot, t *table.Table) []table.Row {
			rows := mutate.Copies(t.Type, t.Rows)
			for j := range t.Type.Columns {
				if column := &t.Type.Columns[j]; !column.Key && !column.Surrogate && len(rows) > 0 {
					usual := column.Cell(usualRow(t, j))
					for _, row := range rows {
						column.Type.Copy(column.Cell(row), usual)
					}
				}
			}
			return rows
		})
		g.Attempt(e.verdict(constant), Place{}, "one value in each column, under another seed's keys,")
	}
}

// usualRow has the commonest value of a column, among some rows from all over the table.
func usualRow(t *table.Table, position int) table.Row {
	const sample = 1000
	column, counts := &t.Type.Columns[position], map[string]int{}
	usual, most := t.Rows[0], 0
	for i := 0; i < len(t.Rows); i += 1 + len(t.Rows)/sample {
		text := cell.Text(column.Type, column.Cell(t.Rows[i]))
		if counts[text]++; counts[text] > most {
			usual, most = t.Rows[i], counts[text]
		}
	}
	return usual
}

func (e *exam) templateHardCoding(g *Gate) {
	others := e.need(g, 2, value.If(e.small, 3, 2))
	if others == nil {
		return
	}
	template := e.derived(others[0].answer, func(at slot, t *table.Table) []table.Row {
		rows := mutate.Copies(t.Type, t.Rows)
		for _, other := range others[1:] {
			rows = shared(rows, other.answer[at.file][at.part], e.part(at).Record)
		}
		return rows
	})
	g.Attempt(e.verdict(template), Place{}, fmt.Sprintf("what the answers of %d other seeds share", len(others)))
}

// shared keeps the rows that another table has too, and blanks the cells that differ there.
func shared(rows []table.Row, other *table.Table, record bool) (kept []table.Row) {
	t := other.Type
	var mine, theirs []byte
	for i, row := range rows {
		if len(t.Keys) > 0 && !record && (i >= len(other.Rows) || !other.Index().SameKey(row, other.Rows[i])) {
			i = other.Index().Find(row)
		}
		if i < 0 || i >= len(other.Rows) {
			continue
		}
		for j := range t.Columns {
			if column := &t.Columns[j]; !table.Absent(row, j) && !column.Surrogate {
				mine, theirs = codec.Append(mine[:0], column.Type, column.Cell(row)), codec.Append(theirs[:0], column.Type, column.Cell(other.Rows[i]))
				if !bytes.Equal(mine, theirs) {
					blank(t, row, j)
				}
			}
		}
		kept = append(kept, row)
	}
	if record && kept == nil {
		return rows
	}
	return kept
}

// contradictoryReport goes on to the next companion where one has this seed's output, which contradicts nothing.
func (e *exam) contradictoryReport(g *Gate) {
	const tries = 3
	outputs := e.eachOutput()
	if len(outputs) < 2 {
		g.Notef("there is only one output")
		return
	}
	for _, output := range outputs {
		for n := 1; n <= tries && e.need(g, 1, n) != nil; n++ {
			other := e.others(n)[len(e.others(n))-1]
			v := e.verdict(e.answerOf(func(at slot) *table.Table {
				return value.If(e.output(at).Name == output.Key, other.answer, e.right)[at.file][at.part]
			}))
			if !v.Passed || n == tries {
				g.Attempt(v, Place{"output", output.Key}, "the right answer with the output "+output.Key+" of another seed")
				break
			}
		}
	}
}

// scalars lets the compiler see which fields of records are the same in all tasks.
func (e *exam) scalars() map[string]string {
	digests := map[string]string{}
	var add func(name string, t *table.Type, row table.Row)
	add = func(name string, t *table.Type, row table.Row) {
		for _, column := range t.Columns {
			if name := name + "." + column.Header; column.Type.Kind == table.Struct {
				add(name, column.Type, *(*table.Row)(column.Cell(row)))
			} else if cell.Required(column.Type).Kind.Scalar() {
				sum := sha256.Sum256(codec.Append([]byte(digests[name]), column.Type, column.Cell(row)))
				digests[name] = fmt.Sprintf("%x", sum[:8])
			}
		}
	}
	for _, at := range slices.DeleteFunc(slices.Clone(e.slots), func(at slot) bool { return !e.part(at).Record }) {
		add(e.output(at).Name, e.want(at).Type, e.want(at).Rows[0])
	}
	return digests
}
