package verify

import (
	"strconv"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/grade/reason"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/wire"
)

// maxCellBytes is how much of a wrong cell is shown: more than in a message, since the mistake may lie far in.
const maxCellBytes = 400

// List goes on where [Same] stops: it counts every row at fault, and shows up to limit with each fault.
// With record it follows [SameRecord].
func List(got, want *table.Table, ordered, record bool, limit int) wire.Difference {
	l := listing{got: got, want: want, limit: limit}
	l.Difference = wire.Difference{Table: reason.Name(got), Record: record, Wanted: len(want.Rows), Counts: map[wire.Fault]int{}}
	if _, l.Problem = WellFormed(got); got.Problem() != "" {
		return l.Difference
	}
	l.Keys = want.Type.Keys
	for _, column := range want.Type.Columns {
		l.Columns = append(l.Columns, column.Header)
	}
	switch {
	case len(l.Keys) > 0 && !record:
		l.byKey(ordered)
	case ordered || record:
		l.byPosition()
	default:
		l.asBags()
	}
	return l.Difference
}

type listing struct {
	wire.Difference
	got, want *table.Table
	limit     int
}

func (l *listing) byKey(ordered bool) {
	seen, partners := make([]bool, len(l.want.Rows)), l.got.Join(l.want)
	for i, j := range partners {
		switch {
		case j < 0:
			l.add(wire.Extra, l.got, i, nil)
		case seen[j]:
			l.add(wire.Repeated, l.got, i, nil)
		default:
			seen[j] = true
			l.compare(i, int(j))
		}
	}
	l.addMissing(func(j int) bool { return !seen[j] })
	if !ordered || len(l.Counts) > 0 {
		return
	}
	for i, j := range partners {
		if int(j) != i {
			l.add(wire.Misplaced, l.got, i, nil)
		}
	}
}

func (l *listing) byPosition() {
	for i := range l.got.Rows {
		if i < len(l.want.Rows) {
			l.compare(i, i)
		} else {
			l.add(wire.Extra, l.got, i, nil)
		}
	}
	l.addMissing(func(j int) bool { return j >= len(l.got.Rows) })
}

func (l *listing) asBags() {
	a := assignment{got: l.got, want: l.want, holder: map[int]int{}}
	for i := range a.misfits {
		l.add(wire.Extra, l.got, i, nil)
	}
	l.addMissing(func(j int) bool {
		_, held := a.holder[j]
		return !held
	})
}

func (l *listing) compare(i, j int) {
	if (comparison{l.got}).rows(l.got.Type, margin{}, l.got.Rows[i], l.want.Rows[j]) != nil {
		l.add(wire.Wrong, l.got, i, l.want.Rows[j])
	}
}

func (l *listing) addMissing(missing func(position int) bool) {
	for j := range l.want.Rows {
		if missing(j) {
			l.add(wire.Missing, l.want, j, nil)
		}
	}
}

// add counts a row of either table. A wrong one comes with the row that was wanted.
func (l *listing) add(fault wire.Fault, in *table.Table, position int, wanted table.Row) {
	if l.Counts[fault]++; l.Counts[fault] > l.limit {
		return
	}
	row, cells := in.Rows[position], make([]wire.Cell, len(l.Columns))
	for i := range cells {
		cells[i].Text = reason.Cell(l.got, row, i)
		if table.Absent(row, i) {
			cells[i].Why = cell.Escape(l.Columns[i]+" "+reason.Absent(l.got, row, i), maxReasonBytes)
		}
		if wanted == nil {
			continue
		}
		if d := (comparison{l.got}).column(l.got.Type, margin{}, row, wanted, i); d != nil {
			cells[i].Text, cells[i].Want = l.atLength(row, i), l.atLength(wanted, i)
			if d.path != "."+l.Columns[i] {
				cells[i].Why = cell.Escape(d.String(), maxReasonBytes)
			}
		}
	}
	l.Rows = append(l.Rows, wire.FaultyRow{Fault: fault, Place: position + 1, Cells: cells})
}

func (l *listing) atLength(row table.Row, position int) string {
	column := &l.got.Type.Columns[position]
	if column.Type.Kind != table.String || column.References != "" || table.Absent(row, position) {
		return reason.Cell(l.got, row, position)
	}
	return cell.Escape(strconv.Quote(cell.Text(column.Type, column.Cell(row))), maxCellBytes)
}
