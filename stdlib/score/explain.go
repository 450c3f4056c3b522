package score

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/grade/reason"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// mismatch notes how many rows are at fault in each way, and names the first few.
func (n *Notes) mismatch(got, want *table.Table, p *pairing, wrong failures, whyWrong func(position int) string) {
	var counts, shown []string
	report := func(f failures, kind string, in *table.Table, why func(position int) string) {
		if f.count > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", f.count, kind))
		}
		for _, i := range f.first {
			if example := reason.Row(got, in.Rows[i], i) + why(i); !slices.Contains(shown, example) {
				shown = append(shown, example)
			}
		}
	}
	unpaired := func(i int) string { return " " + whyUnpaired(got, got.Type, got.Rows[i], p.partner[i]) }
	report(wrong, "wrong", got, func(i int) string { return ": " + whyWrong(i) })
	report(p.missing, "missing", want, func(int) string { return " is missing" })
	report(p.repeated, "repeated", got, unpaired)

	wanted := reason.Count(len(want.Rows), "row")
	if want.Label == "" && len(got.Rows) > len(want.Rows) {
		// A list made for one node is mostly a part of a table, whose other rows may be right.
		wanted = "the " + reason.Count(len(want.Rows), "selected row")
		report(failures{count: p.extra.count}, "outside the selection", got, nil)
	} else {
		report(p.extra, "extra", got, unpaired)
	}
	n.Addf("%s has %d of %s right (%s)%s", reason.Name(got), p.paired-wrong.count, wanted, strings.Join(counts, ", "), examples(shown))
}

func examples(shown []string) string {
	if len(shown) == 0 {
		return ""
	}
	return ": " + strings.Join(shown, "; ")
}

func whyUnpaired(source *table.Table, t *table.Type, row table.Row, partner int32) string {
	if position := reason.AbsentKey(t, row); position >= 0 {
		return "has no key: " + t.Columns[position].Header + " " + reason.Absent(source, row, position)
	}
	if partner == table.Repeated {
		return "is repeated"
	}
	return "is extra"
}

// explainRow says how two paired rows differ in the columns that a test reads.
func explainRow(got *table.Table, g, w table.Row, columns []int, err *value.Error) string {
	var mistakes []string
	absent := false
	for _, position := range columns {
		l := leaves{source: got}
		if failure := value.Try(func() { l.compareCells(got.Type, position, tolerance{}, g, w) }); failure != nil {
			return failure.Message
		}
		column := &got.Type.Columns[position]
		absent = absent || table.Absent(g, position)
		if l.mistakes != nil && column.References != "" && cell.Required(column.Type).Kind.Scalar() && !table.Absent(g, position) {
			l.mistakes[0] = column.Header + " is " + reason.Cell(got, g, position) + ", wanted " + reason.Cell(got, w, position)
		}
		mistakes = append(mistakes, l.mistakes...)
	}
	mistakes = mistakes[:min(len(mistakes), maxExamples)]
	switch {
	case err != nil && !absent:
		mistakes = append(mistakes, "the test ends in an error: "+err.Message)
	case mistakes == nil:
		return "the test is false"
	}
	return strings.Join(mistakes, " and ")
}
