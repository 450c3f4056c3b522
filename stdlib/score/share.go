package score

import (
	"strconv"

	"github.com/tev/tev/stdlib/grade/reason"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// Share is the share of items that pass a test. An item whose test ends in an error does not.
// If the items are the rows of a table, of is that table, else nil.
func Share[T any](n *Notes, of *table.Table, items []T, test func(T) bool) float64 {
	if of != nil && n.unreadable(of) {
		return 0
	}
	failed := scan(n, len(items), func(at *int, to int, failed *failures) {
		for ; *at < to; *at++ {
			if !test(items[*at]) {
				failed.add(*at)
			}
		}
	})
	if failed.count > 0 && n.listening() {
		all, areRows := reason.Count(len(items), "item"), of != nil && len(of.Rows) == len(items)
		if areRows {
			all = reason.Count(len(items), "row") + " in " + reason.Name(of)
		}
		var shown []string
		for _, i := range failed.first {
			example := "item " + strconv.Itoa(i+1)
			if areRows {
				example = reason.Row(of, of.Rows[i], i)
			}
			if err := value.Try(func() { test(items[i]) }); err != nil {
				example += ": " + err.Message
				if areRows {
					example += firstAbsence(of, of.Rows[i])
				}
			}
			shown = append(shown, example)
		}
		n.Addf("the test fails for %d of %s%s", failed.count, all, examples(shown))
	}
	return share(len(items)-failed.count, len(items))
}

func firstAbsence(t *table.Table, row table.Row) string {
	for i, column := range t.Type.Columns {
		if table.Absent(row, i) {
			return ", and " + column.Header + " " + reason.Absent(t, row, i)
		}
	}
	return ""
}

// ShareRows is Share for the rows of a table.
func ShareRows[R any](n *Notes, of table.Of[R], test func(*R) bool) float64 {
	return Share(n, of.Table, table.Restore[R](of.Rows), test)
}
