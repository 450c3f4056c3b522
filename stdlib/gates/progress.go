package gates

import (
	"slices"
	"sort"

	"github.com/tev/tev/stdlib/gates/mutate"
	"github.com/tev/tev/stdlib/grade"
	"github.com/tev/tev/stdlib/random"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
	"github.com/tev/tev/stdlib/wire"
)

const scoreShares = "score a share of the rows, as `match(want.X).f1` does, and not all or nothing; `got.X.valid` leaves out the rows that cannot be read"

// rightAnswerScores is what every later mutant is measured against.
func (e *exam) rightAnswerScores(g *Gate) {
	g.Tried()
	if at, why := e.lowNode(e.judge.Verdict(e.right, false)); why != "" {
		g.Failf(at, "make the node score 1 on the output's own `from`", "the right answer %s", why)
	}
}

// A harm makes a copied row wrong. It returns false to drop the row.
type harm func(row table.Row) (keep bool)

// A decline follows Φ as one table's rows come to harm.
type decline struct {
	*exam
	at    slot
	order []int // the rows, in the order in which they are harmed
}

func (e *exam) progress(g *Gate) {
	if v := e.trial.Scores(e.answerOf(e.missing)); v.Potential > 0 {
		paying := e.Rubric.Nodes[slices.IndexFunc(e.Rubric.Nodes, func(n grade.Node) bool { return n.Weight > 0 && v.Nodes[n.Name].Gated > 0 })]
		g.Failf(Place{"node", paying.Name}, "make the node read an output", "Φ is %.3g at the start, before anything is written; the node %s scores %.3g", v.Potential, paying.Name, v.Nodes[paying.Name].Gated)
	}
	for _, at := range e.slots {
		n := len(e.want(at).Rows)
		if n == 0 {
			continue
		}
		d := decline{e, at, random.Shuffle(e.seed.Source().Stream(e.label(at)), value.Map(value.Range(0, int64(n), 1), func(i int64) int { return int(i) }))}
		if d.oneWrongRow(g); e.small {
			for _, h := range d.columnHarms() {
				d.neverRises(g, h, d.order, d.scores(h, d.order[:1]))
			}
		}
	}
}

// columnHarms has a harm for each place in the columns that do not identify a row.
// Where many answers are right another value may be too, so there a cell is made unreadable.
func (d decline) columnHarms() (harms []harm) {
	t := d.want(d.at).Type
	for j := range t.Columns {
		switch column := &t.Columns[j]; {
		case column.Key || column.Surrogate:
		case d.output(d.at).AnyAnswer:
			harms = append(harms, func(row table.Row) bool { blank(t, row, j); return true })
		default:
			for _, change := range d.changes(column) {
				harms = append(harms, func(row table.Row) bool { change.Apply(column.Cell(row)); return true })
			}
		}
	}
	return harms
}

// rowHarms has ever cruder ways to make a row wrong, since a node may look at keys or counts alone.
func (d decline) rowHarms() (harms []harm) {
	t := d.want(d.at).Type
	if cells := d.columnHarms(); len(cells) > 0 {
		harms = append(harms, func(row table.Row) bool {
			for _, h := range cells {
				h(row)
			}
			return true
		})
	}
	harms = append(harms, func(row table.Row) bool {
		for j := range t.Columns {
			blank(t, row, j)
		}
		return true
	})
	if !d.part(d.at).Record && !d.output(d.at).AnyAnswer {
		harms = append(harms, func(table.Row) bool { return false })
	}
	return harms
}

func (d decline) scores(h harm, positions []int) wire.Verdict {
	t := d.want(d.at)
	rows := slices.Clone(t.Rows)
	for i, row := range mutate.Copies(t.Type, value.Map(positions, func(position int) table.Row { return t.Rows[position] })) {
		rows[positions[i]] = value.If(h(row), row, nil)
	}
	return d.trial.Scores(d.rightBut(d.at, d.tableOf(d.at, slices.DeleteFunc(rows, func(row table.Row) bool { return row == nil }))))
}

// noticed counts a node of no weight too, whose author chose to leave Φ as it is.
func (d decline) noticed(v wire.Verdict) bool {
	_, why := d.lowNode(v)
	return why != ""
}

// oneWrongRow holds the rule to the rows that the nodes score, which need not be all of them.
func (d decline) oneWrongRow(g *Gate) {
	const rowsTried, fewRows = 3, 8
	t, label := d.want(d.at), d.label(d.at)
	var lenient *wire.Verdict // on many wrong rows, of which no one alone is noticed
	for _, h := range d.rowHarms() {
		var fatal []int // rows that alone bring Φ to 0
		var v wire.Verdict
		for rest := d.order; len(rest) > 0 && len(fatal) < rowsTried; rest = rest[1:] {
			alone := d.scores(h, rest[:1])
			if !d.noticed(alone) {
				all := d.scores(h, rest)
				if !d.noticed(all) {
					break
				}
				rest = rest[sort.Search(len(rest), func(i int) bool { return d.noticed(d.scores(h, rest[:i+1])) }):]
				if alone = d.scores(h, rest[:1]); !d.noticed(alone) {
					lenient = &all
					break
				}
			}
			if v = alone; v.Potential > 0 {
				d.neverRises(g, h, slices.Concat(rest, d.order[:len(d.order)-len(rest)]), v)
				return
			}
			fatal = append(fatal, rest[0])
		}
		if len(fatal) > 1 {
			at, why := d.lowNode(v)
			value.If(len(t.Rows) < fewRows, g.Doubtf, g.Failf)(at, scoreShares, "one wrong row of the %d in %s, %s, gives Φ = 0; it %s", len(t.Rows), label, rowName(t.Type, t.Rows, fatal[len(fatal)-1]), why)
		}
		if len(fatal) > 0 {
			return
		}
	}
	if lenient != nil {
		at, _ := d.lowNode(*lenient)
		g.Failf(at, "let every wrong row cost something: do not round the score, cap it or compare it with a threshold", "one wrong row of %s leaves Φ at 1, though the node %s notices many", label, at.Name)
		return
	}
	// The rows that a node picks may be none for this seed.
	g.Doubtf(d.place(d.at), "add a node that scores it, as in `got.X.match(want.X).f1`", "Φ stays 1 when every row of %s is wrong", label)
}

// neverRises harms more and more rows, starting from the verdict on the first.
func (d decline) neverRises(g *Gate, h harm, order []int, before wire.Verdict) {
	n, harmed := len(order), 1
	for _, more := range value.If(d.small, []int{2, n / 4, n / 2, n}, []int{2, n / 16}) {
		if more <= harmed || more > n {
			continue
		}
		after := d.scores(h, order[:more])
		// Sums of doubles may differ in their last bits.
		if after.Potential > before.Potential+1e-12 {
			rising := d.Rubric.Nodes[slices.IndexFunc(d.Rubric.Nodes, func(n grade.Node) bool { return after.Nodes[n.Name].Raw > before.Nodes[n.Name].Raw })]
			g.Failf(Place{"node", rising.Name}, "count the right rows, so that errors cannot cancel out",
				"%d wrong rows of %s give Φ = %.6g, and %d of them only %.6g; the node %s rises", more, d.label(d.at), after.Potential, harmed, before.Potential, rising.Name)
			return
		}
		before, harmed = after, more
	}
}
