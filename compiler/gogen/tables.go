package gogen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tev/tev/lang/plan"
)

// table is a list of rows, or one row, as a table.Of.
func (f *function) table(e *plan.Expr) string {
	if once, hoisted := f.hoist(e, true); hoisted {
		return once
	}
	if !e.IsTable() {
		if e.Type.Kind == plan.Row {
			return `table.New("", ` + f.value(e) + ")"
		}
		return `table.New("", ` + f.operand(e) + "...)"
	}
	switch e.Op {
	case plan.OpValue:
		return "t." + f.valueField(e.Value)
	case plan.OpVar:
		return f.vars[e.Var]
	case plan.OpRestored:
		f.restored[e.Part] = true
		return "t." + f.restoredField(e.Input, e.Part)
	case plan.OpValid:
		return fmt.Sprintf("%s{Table: score.Valid(%s.Table)}", f.tableType(e.Type.Rows()), f.table(e.Args[0]))
	case plan.OpWant:
		if e.Path != nil {
			return fmt.Sprintf("value.Lookup(t.%s, %s)", f.wantField(e.Output, e.Part), f.value(e.Path))
		}
		return f.want(e.Output, e.Part)
	}
	return f.got(e)
}

// want is the expected table of an output that has one file.
func (g *generator) want(output *plan.Output, part *plan.Part) string {
	if keptAsItIs(output, part) {
		return "t." + g.valueField(part.From.Value)
	}
	return "t." + g.wantField(output, part)
}

func keptAsItIs(output *plan.Output, part *plan.Part) bool {
	return output.Each == nil && part.From.Op == plan.OpValue && part.From.IsTable()
}

// taskExpr writes the forms that reach a task's files and scores.
func (f *function) taskExpr(e *plan.Expr) code {
	switch e.Op {
	case plan.OpPath:
		return primary("t.%s(%s)", f.pathMethod(e.File), f.value(e.Args[0]))
	case plan.OpDefectCount, plan.OpDefectKeys, plan.OpDefectHas:
		return f.defects(e)
	case plan.OpScore:
		return primary("got.Score(%q)", e.Name)
	case plan.OpMatch:
		return f.match(e)
	case plan.OpShare:
		return f.share(e)
	case plan.OpSame:
		return primary("got.Same(%s.Table, %s.Table)", f.table(e.Args[0]), f.table(e.Args[1]))
	case plan.OpReadable:
		return primary("score.Readable(got.Notes, %s)", f.gotParts(e))
	case plan.OpSchema:
		return primary("score.Schema(got.Notes, %s)", f.gotParts(e))
	}
	panic(fmt.Sprintf("no Go for the expression at %s", e.Span))
}

func (f *function) defects(e *plan.Expr) code {
	args := []string{quote(e.Name), `""`}
	if e.Path != nil {
		args[1] = f.value(e.Path)
	}
	method := map[plan.Op]string{plan.OpDefectCount: "Count", plan.OpDefectKeys: "Keys", plan.OpDefectHas: "Has"}[e.Op]
	return primary("t.%s.%s(%s)", f.defectsField(e.Input), method, strings.Join(append(args, each(e.Args, f.value)...), ", "))
}

func (f *function) match(e *plan.Expr) code {
	tables := fmt.Sprintf("%s, %s.Table, %s.Table", f.notes(), f.table(e.Args[0]), f.table(e.Args[1]))
	switch {
	case e.Args[0].Type.Kind == plan.Row:
		return primary("score.MatchRecord(%s)", tables)
	case len(e.Args) == 2:
		return primary("score.Match(%s)", tables)
	}
	columns := inline("[]int", each(e.Columns, func(column *plan.Column) string { return strconv.Itoa(column.Index) }))
	return primary("score.MatchBy(%s, %s, %s)", tables, columns, f.lambda(e.Args[2], func(i int) bool { return f.isSuspect(e.Args[i]) }, f.test(e.Args[2].Vars...)))
}

func (f *function) share(e *plan.Expr) code {
	list, test := e.Args[0], f.lambda(e.Args[1], always(f.isSuspect(e.Args[0])), f.test())
	if list.Type.Rows() == nil {
		return primary("score.Share(%s, nil, %s, %s)", f.notes(), f.value(list), test)
	}
	return primary("score.ShareRows(%s, %s, %s)", f.notes(), f.table(list), test)
}
