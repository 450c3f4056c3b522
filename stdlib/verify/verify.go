// Package verify decides whether an output is right, for checks. It stops at the first difference,
// but for [List], which shows people the rest.
//
// It shares no comparison with package score, so that a mistake in one shows as a
// disagreement with the other. Tables must have been renumbered.
package verify

import (
	"fmt"
	"unsafe"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/grade/reason"
	"github.com/tev/tev/stdlib/table"
)

const maxReasonBytes = 600

func fail(format string, args ...any) (bool, string) {
	return false, cell.Escape(fmt.Sprintf(format, args...), maxReasonBytes)
}

// WellFormed reports whether a table was readable and has every declared column and constraint.
func WellFormed(got *table.Table) (ok bool, why string) {
	if why = reason.Unreadable(got); why == "" {
		why = reason.Lacking(got)
	}
	if why != "" {
		return fail("%s", why)
	}
	return true, ""
}

// Same reports whether got is well formed and has exactly the rows of want, with doubles within their tolerance.
func Same(got, want *table.Table, ordered bool) (ok bool, why string) {
	if ok, why := fitToCompare(got, want); !ok {
		return false, why
	}
	switch {
	case len(want.Type.Keys) > 0:
		why = keyedDifference(got, want, ordered)
	case len(got.Rows) != len(want.Rows):
		why = fmt.Sprintf("it has %s, wanted %d", reason.Count(len(got.Rows), "row"), len(want.Rows))
	default:
		if why = positionalDifference(got, want); why != "" && !ordered && len(got.Rows) > 1 {
			why = bagDifference(got, want)
		}
	}
	if why != "" {
		return fail("%s: %s", reason.Name(got), why)
	}
	return true, ""
}

// SameRecord is [Same] for tables of one row, whose reasons need not name the row.
func SameRecord(got, want *table.Table) (ok bool, why string) {
	if len(got.Rows) != 1 || len(want.Rows) != 1 {
		return Same(got, want, true)
	}
	if ok, why := fitToCompare(got, want); !ok {
		return false, why
	}
	if d := (comparison{got}).rows(got.Type, margin{}, got.Rows[0], want.Rows[0]); d != nil {
		return fail("%s: %s", reason.Name(got), d)
	}
	return true, ""
}

func fitToCompare(got, want *table.Table) (ok bool, why string) {
	if got.Type != want.Type {
		return fail("rows of type %s are never the same as rows of type %s", got.Type.Name, want.Type.Name)
	}
	if ok, why := WellFormed(got); !ok {
		return false, why
	}
	return WellFormed(want)
}

func positionalDifference(got, want *table.Table) string {
	for i, row := range got.Rows {
		if d := (comparison{got}).rows(got.Type, margin{}, row, want.Rows[i]); d != nil {
			return reason.Row(got, row, i) + ": " + d.String()
		}
	}
	return ""
}

func keyedDifference(got, want *table.Table, ordered bool) string {
	name := func(row table.Row, position int) string { return reason.Row(got, row, position) }
	row, position, d := comparison{got}.keyed(want, margin{}, got)
	switch {
	case d != nil && d.path == "":
		return name(row, position) + " " + d.predicate
	case d != nil:
		return name(row, position) + ": " + d.String()
	case !ordered:
		return ""
	}
	for i, row := range got.Rows {
		if !want.Index().SameKey(row, want.Rows[i]) {
			return fmt.Sprintf("the rows are out of order: place %d has %s, wanted %s", i+1, name(row, i), name(want.Rows[i], i))
		}
	}
	return ""
}

// keyed finds the first row, of got or else of want, that keeps two lists from holding the same rows in any order.
func (c comparison) keyed(want *table.Table, m margin, got *table.Table) (table.Row, int, *difference) {
	t := want.Type
	if i := want.Index().FirstRepeat; i != table.NotFound {
		return want.Rows[i], i, &difference{predicate: "is twice among the expected rows"}
	}
	seen, flat := make([]bool, len(want.Rows)), flatten(t)
	partners, shares := got.Join(want), got.Shares(want)
	for i, j := range partners {
		want.Prefetch(partners, i)
		row := got.Rows[i]
		switch {
		case j < 0 && reason.AbsentKey(t, row) >= 0:
			return row, i, c.absent(t, row, reason.AbsentKey(t, row))
		case j < 0:
			return row, i, &difference{predicate: "is extra"}
		case seen[j]:
			return row, i, &difference{predicate: "is repeated"}
		}
		if seen[j] = true; shares && row == want.Rows[j] || flat.passes(c, m, row, want.Rows[j]) {
			continue
		}
		if d := c.rows(t, m, row, want.Rows[j]); d != nil {
			return row, i, d
		}
	}
	for j, found := range seen {
		if !found {
			return want.Rows[j], j, &difference{predicate: "is missing"}
		}
	}
	return nil, 0, nil
}

func load[T any](p unsafe.Pointer) T { return *(*T)(p) }
