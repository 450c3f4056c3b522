package gates

import (
	"iter"
	"slices"
	"unsafe"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/gates/mutate"
	"github.com/tev/tev/stdlib/gates/rewrite"
	"github.com/tev/tev/stdlib/renumber"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// mutants gives wrong versions of one table, each with a phrase that says what is wrong.
type mutants = iter.Seq2[string, *table.Table]

func (e *exam) strict(g *Gate) {
	for _, at := range e.slots {
		g.Tried()
		kinds := []mutants{e.rowMutants(at), e.valueMutants(at, e.someRow(at))}
		if e.output(at).AnyAnswer {
			kinds = []mutants{e.structureMutants(at)}
		}
		for _, kind := range kinds {
			for what, mutant := range kind {
				if e.trial.Passes(e.rightBut(at, mutant)) {
					g.Failf(e.place(at), "add a `check` that refuses it", "the verifier accepts %s with %s", e.label(at), what)
				}
			}
		}
	}
	for i, check := range e.Rubric.Checks {
		open := slices.ContainsFunc(e.slots, func(at slot) bool { return e.output(at).AnyAnswer && slices.Contains(check.Reads, e.output(at).Name) })
		if open && !e.rejectsSome(i) {
			g.Doubtf(Place{"check", check.Name}, "make it test a constraint of the answer, or remove it", "the check %s rejects no mutant of the outputs that it reads", check.Name)
		}
	}
}

func (e *exam) someRow(at slot) int {
	return e.seed.Source().Stream(e.label(at)).IntN(max(1, len(e.want(at).Rows)))
}

// replaced is the expected table with one row replaced by any number.
func (e *exam) replaced(at slot, position int, rows ...table.Row) *table.Table {
	all := e.want(at).Rows
	return e.tableOf(at, slices.Concat(all[:position], rows, all[position+1:]))
}

func (e *exam) rowMutants(at slot) mutants {
	return func(yield func(string, *table.Table) bool) {
		t, i := e.want(at), e.someRow(at)
		if e.part(at).Record {
			return // a file with any other number of rows is unreadable
		}
		if added := newRow(t); added != nil && !yield("a row added", e.tableOf(at, slices.Concat(t.Rows, []table.Row{added}))) || len(t.Rows) == 0 {
			return
		}
		name := rowName(t.Type, t.Rows, i)
		if !yield(name+" dropped", e.replaced(at, i)) || !yield(name+" repeated", e.replaced(at, i, t.Rows[i], t.Rows[i])) {
			return
		}
		if e.output(at).Ordered && len(t.Rows) > 1 && len(t.Type.Keys) > 0 {
			yield("its first row moved to the end", e.tableOf(at, slices.Concat(t.Rows[1:], t.Rows[:1])))
		}
	}
}

// newRow makes a row with a key that the table lacks, or gives nil if it finds none.
func newRow(t *table.Table) table.Row {
	if len(t.Rows) == 0 || len(t.Type.Keys) == 0 {
		return mutate.NewRow(t.Type)
	}
	for _, position := range t.Type.Keys {
		column, row := &t.Type.Columns[position], t.Type.Clone(t.Rows[len(t.Rows)-1])
		next := mutate.Changes(column)[0]
		for range t.Rows {
			if next.Apply(column.Cell(row)); t.Index().Find(row) == table.NotFound {
				return row
			}
		}
	}
	return nil
}

// changes is [mutate.Changes], but that a reference is pointed at another row where there is one.
func (e *exam) changes(column *table.Column) []mutate.Change {
	changes := mutate.Changes(column)
	targets, surrogate := rewrite.Target(e.Rubric.Outputs, column)
	if len(targets) < 2 {
		return changes
	}
	first := cell.Text(surrogate.Type, surrogate.Cell(targets[0]))
	changes[0].Apply = func(p unsafe.Pointer) bool {
		other := value.If(cell.Text(column.Type, p) == first, targets[1], targets[0])
		if surrogate.Type.Copy(p, surrogate.Cell(other)); column.Type.Kind == table.Optional {
			*column.Type.Present(p) = true
		}
		return true
	}
	return changes
}

// valueMutants changes each place of each column, in the first row that has it from some position on.
func (e *exam) valueMutants(at slot, from int) mutants {
	return func(yield func(string, *table.Table) bool) {
		t := e.want(at)
		for j := range t.Type.Columns {
			column := &t.Type.Columns[j]
			if column.Surrogate {
				if len(t.Rows) > 1 && !yield("a repeated "+column.Header, e.repeatedSurrogate(at, column, from)) {
					return
				}
				continue
			}
			for _, change := range e.changes(column) {
				for step := range t.Rows {
					i := (from + step) % len(t.Rows)
					if row := t.Type.Clone(t.Rows[i]); change.Apply(column.Cell(row)) {
						if !yield("a wrong "+change.Path+" in "+rowName(t.Type, t.Rows, i), e.replaced(at, i, row)) {
							return
						}
						break
					}
				}
			}
		}
	}
}

// repeatedSurrogate is the one wrong value that a surrogate can have. It shows only in renumbering.
func (e *exam) repeatedSurrogate(at slot, column *table.Column, position int) *table.Table {
	want := e.want(at)
	mutant := e.tableOf(at, mutate.Copies(want.Type, want.Rows))
	column.Type.Copy(column.Cell(mutant.Rows[position]), column.Cell(want.Rows[(position+1)%len(want.Rows)]))
	renumber.Apply([][]renumber.Part{{{Name: e.part(at).Name, Got: mutant, Want: want}}})
	return mutant
}

// structureMutants are wrong even where many answers are right.
func (e *exam) structureMutants(at slot) mutants {
	return func(yield func(string, *table.Table) bool) {
		t, i := e.want(at), e.someRow(at)
		if !yield("no file at all", e.missing(at)) || len(t.Rows) == 0 {
			return
		}
		name := rowName(t.Type, t.Rows, i)
		if len(t.Type.Keys) > 0 && !e.part(at).Record && !yield(name+" repeated", e.replaced(at, i, t.Rows[i], t.Rows[i])) {
			return
		}
		for j, column := range t.Type.Columns {
			row := t.Type.Clone(t.Rows[i])
			if blank(t.Type, row, j); !yield("a "+column.Header+" that is missing or not of its type in "+name, e.replaced(at, i, row)) {
				return
			}
		}
	}
}

// blank makes a cell absent.
func blank(t *table.Type, row table.Row, position int) {
	column := &t.Columns[position]
	column.Type.At(column.Cell(row)).SetZero()
	table.SetAbsent(row, position)
}

// rejectsSome looks for a well-formed mutant that a check refuses. Any check would refuse a file that it cannot read.
func (e *exam) rejectsSome(check int) bool {
	const rowsTried = 32
	for _, at := range e.slots {
		if !slices.Contains(e.Rubric.Checks[check].Reads, e.output(at).Name) {
			continue
		}
		kinds, n := []mutants{e.rowMutants(at), e.sweepingMutants(at)}, len(e.want(at).Rows)
		for i := range min(n, rowsTried) {
			kinds = append(kinds, e.valueMutants(at, i*n/min(n, rowsTried)))
		}
		for _, kind := range kinds {
			for _, mutant := range kind {
				if !e.trial.Holds(check, e.rightBut(at, mutant)) {
					return true
				}
			}
		}
	}
	return false
}

// sweepingMutants break the constraints that have room for one small change.
func (e *exam) sweepingMutants(at slot) mutants {
	return func(yield func(string, *table.Table) bool) {
		t := e.want(at)
		if len(t.Rows) == 0 || !e.part(at).Record && !yield("no rows", e.tableOf(at, nil)) {
			return
		}
		for j := range t.Type.Columns {
			column := &t.Type.Columns[j]
			for _, change := range []func(row table.Row){
				func(row table.Row) { column.Type.Copy(column.Cell(row), column.Cell(t.Rows[0])) },
				func(row table.Row) { mutate.Rewrite(column, row, mutate.Extreme(1)) },
				func(row table.Row) { mutate.Rewrite(column, row, mutate.Extreme(-1)) },
			} {
				rows := mutate.Copies(t.Type, t.Rows)
				for _, row := range rows {
					change(row)
				}
				if !yield("every "+column.Header+" changed", e.tableOf(at, rows)) {
					return
				}
			}
		}
	}
}
