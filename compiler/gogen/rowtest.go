package gogen

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/tev/tev/lang/plan"
)

// rowCell is a column of the row that a variable holds.
type rowCell struct {
	row    *plan.Var
	column *plan.Column
}

// cellOf is the cell that e reads, or the zero cell if it is not a column of a variable.
func cellOf(e *plan.Expr) rowCell {
	if e.Op != plan.OpSelect || e.Args[0].Op != plan.OpVar {
		return rowCell{}
	}
	return rowCell{e.Args[0].Var, e.Columns[0]}
}

// test writes the statements of a row's TEST, where an error counts as false. So && has nothing to absorb,
// and absent cells of the given rows can be looked for first, which is far quicker than failing on them.
func (f *function) test(rows ...*plan.Var) func(*plan.Expr) string {
	return func(e *plan.Expr) string {
		if branches(e) && len(rows) == 0 {
			return f.result(e)
		}
		terms, _ := f.conditions(e, rows)
		return "return " + conjunction(terms, " &&\n").text
	}
}

// conditions are all true exactly if e is.
func (f *function) conditions(e *plan.Expr, rows []*plan.Var) (terms []code, mayFail bool) {
	for _, row := range rows {
		masks := make([]uint8, (len(row.Type.Row.Columns)+7)/8)
		for _, column := range row.Type.Row.Columns {
			if cell := (rowCell{row, column}); f.suspect[row] && row.Type.Row.Graded && !f.present[cell] && needsCell(e, cell) {
				masks[column.Index/8] |= 1 << (column.Index % 8)
				f.present[cell] = true
				defer delete(f.present, cell)
			}
		}
		for i, mask := range masks {
			if mask != 0 {
				terms = append(terms, code{fmt.Sprintf("%s.absent[%d]&%#b == 0", f.vars[row], i, mask), token.EQL.Precedence()})
			}
		}
	}
	if e.Op != plan.OpAnd && e.Op != plan.OpOr {
		return append(terms, f.expr(e)), f.mayFail(e)
	}
	left, leftMayFail := f.conditions(e.Args[0], rows)
	right, rightMayFail := f.conditions(e.Args[1], rows)
	first, second := conjunction(left, " && "), conjunction(right, " && ")
	switch {
	case e.Op == plan.OpAnd:
		terms = slices.Concat(terms, left, right)
	case !leftMayFail:
		terms = append(terms, infix(first, token.LOR, second))
	case !rightMayFail:
		terms = append(terms, infix(second, token.LOR, first))
	default:
		terms = append(terms, primary("value.Or(%s, %s)", f.closure("", "bool", "return "+first.text), f.closure("", "bool", "return "+second.text)))
	}
	return terms, leftMayFail || rightMayFail
}

// needsCell reports whether e cannot be true while a cell is absent.
func needsCell(e *plan.Expr, cell rowCell) bool {
	switch e.Op {
	case plan.OpAnd:
		return needsCell(e.Args[0], cell) || needsCell(e.Args[1], cell)
	case plan.OpOr:
		return needsCell(e.Args[0], cell) && needsCell(e.Args[1], cell)
	}
	return surelyComputes(e, func(e *plan.Expr) bool { return cellOf(e) == cell })
}

func conjunction(terms []code, and string) code {
	if len(terms) == 1 {
		return terms[0]
	}
	binding := token.LAND.Precedence()
	return code{strings.Join(each(terms, func(term code) string { return term.atLeast(binding) }), and), binding}
}
