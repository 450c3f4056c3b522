package gogen

import (
	"fmt"
	"go/token"
	"strings"

	"github.com/tev/tev/lang/plan"
)

// code is a Go expression.
type code struct {
	text string
	// binding is the precedence of its outermost operator, as in go/token.
	binding int
}

func primary(format string, args ...any) code {
	return code{fmt.Sprintf(format, args...), token.HighestPrec}
}

// atLeast is the text, in parentheses unless it binds at least so tightly.
func (c code) atLeast(binding int) string {
	if c.binding < binding {
		return "(" + c.text + ")"
	}
	return c.text
}

func infix(left code, operator token.Token, right code) code {
	binding := operator.Precedence()
	return code{left.atLeast(binding) + " " + operator.String() + " " + right.atLeast(binding+1), binding}
}

// value is e for a place whose Go type is already known.
func (f *function) value(e *plan.Expr) string { return f.expr(e).text }

// typed is e for a place that takes its Go type from it.
func (f *function) typed(e *plan.Expr) string {
	if e.Op == plan.OpLiteral && e.Type.Kind == plan.Int {
		return "int64(" + f.value(e) + ")"
	}
	return f.value(e)
}

// operand is e for the place before a dot.
func (f *function) operand(e *plan.Expr) string { return f.expr(e).atLeast(token.HighestPrec) }

// condition is e for the head of an `if` or a `for`, where Go would misread the brace of a composite literal.
func (f *function) condition(e *plan.Expr) string {
	text := f.value(e)
	if strings.Contains(text, "{") {
		return "(" + text + ")" // gofmt drops them where they are not needed
	}
	return text
}

func (f *function) expr(e *plan.Expr) code {
	if once, hoisted := f.hoist(e, false); hoisted {
		return primary("%s", once)
	}
	if e.IsTable() {
		if e.Type.Kind == plan.Row {
			return primary("%s.Only()", f.table(e))
		}
		return primary("%s.All()", f.table(e))
	}
	switch e.Op {
	case plan.OpLiteral:
		return literal(e)
	case plan.OpList, plan.OpMap:
		return primary("%s", f.collection(e))
	case plan.OpRow:
		return code{"&" + f.rowLiteral(e.Type.Row, e.Columns, e.Args), token.UnaryPrec}
	case plan.OpWith:
		return f.with(e)
	case plan.OpVar:
		return primary("%s", f.vars[e.Var])
	case plan.OpValue:
		return primary("t.%s", f.valueField(e.Value))
	case plan.OpTier:
		return primary("t.Tier.%s", f.member(f.family.TierType, e.Columns[0], ""))
	case plan.OpSelect:
		return f.selection(e)
	case plan.OpHas:
		return code{absentTest(f.operand(e.Args[0]), e.Columns[0], "=="), token.EQL.Precedence()}
	case plan.OpCall:
		return f.call(e)
	case plan.OpCallFn:
		return f.callFn(e)
	case plan.OpIf, plan.OpBind:
		return f.nested(e)
	case plan.OpAnd, plan.OpOr:
		return f.logic(e)
	case plan.OpEqual:
		return f.equality(e, false)
	case plan.OpConcat:
		return f.concat(e.Args)
	case plan.OpOrValue:
		return f.orValue(e)
	case plan.OpSort:
		return f.sort(e)
	case plan.OpGet:
		return f.get(e)
	}
	return f.taskExpr(e)
}

func (f *function) selection(e *plan.Expr) code {
	row, column := e.Args[0], e.Columns[0]
	switch {
	case row.Type.Kind == plan.TextRow:
		return primary("%s.Cell(%d)", f.operand(row), column.Index)
	case f.mayBeAbsent(e):
		f.getters[column] = true
		return primary("%s.%s()", f.operand(row), f.member(row.Type.Row, column, "get"))
	}
	return primary("%s.%s", f.operand(row), f.member(row.Type.Row, column, ""))
}

func (f *function) with(e *plan.Expr) code {
	row, changed := e.Type.Row, &plan.Var{Name: "changed"}
	original, name := f.operand(e.Args[0]), f.declare(changed)
	defer f.names.release(changed)
	statements := []string{name + " := *" + original}
	for i, column := range e.Columns {
		statements = append(statements, f.assign(name+"."+f.member(row, column, ""), e.Args[i+1]))
		if row.Graded && f.isSuspect(e.Args[0]) {
			statements = append(statements, fmt.Sprintf("%s.absent[%d] &^= 1 << %d", name, column.Index/8, column.Index%8))
		}
	}
	return primary("%s()", f.closure("", f.goType(e.Type), lines(lines(statements...), "return &"+name)))
}

// nested is a conditional or a binding in the middle of an expression.
func (f *function) nested(e *plan.Expr) code {
	if e.Op == plan.OpIf && f.isFree(e.Args[1]) && f.isFree(e.Args[2]) {
		return primary("value.If(%s, %s, %s)", f.value(e.Args[0]), f.typed(e.Args[1]), f.value(e.Args[2]))
	}
	return primary("%s()", f.thunk(e))
}

// isFree reports whether e may be computed although its value is not wanted.
func (f *function) isFree(e *plan.Expr) bool { return isCheap(e) && !f.mayFail(e) }

func (f *function) thunk(e *plan.Expr) string { return f.closure("", f.goType(e.Type), f.result(e)) }

const maxInlinedClosures = 3

func (f *function) closure(params, result, body string) string {
	// Inlining a closure copies those within it, which makes Go's compiler exponential in their depth.
	if strings.Count(body, "func(") > maxInlinedClosures {
		body = "defer value.NoInline()\n" + body
	}
	if strings.Contains(body, "\n") || len(params)+len(body) > 70 {
		body = "\n" + body + "\n"
	}
	return fmt.Sprintf("func(%s) %s {%s}", params, result, body)
}

// lambda writes a macro's body. Its variables are suspect if the rows that they range over are.
func (f *function) lambda(e *plan.Expr, suspect func(i int) bool, body func(*plan.Expr) string) string {
	var params []string
	for i, v := range e.Vars {
		f.suspect[v] = suspect(i)
		params = append(params, f.parameter(v))
		defer f.names.release(v)
	}
	return f.closure(strings.Join(params, ", "), f.goType(e.Type.Elem), body(e.Args[0]))
}

func always(answer bool) func(int) bool { return func(int) bool { return answer } }

// logic is && or ||. In CEL either side decides the result even if the other is an error.
func (f *function) logic(e *plan.Expr) code {
	left, right := e.Args[0], e.Args[1]
	operator, absorbing := token.LAND, "value.And"
	if e.Op == plan.OpOr {
		operator, absorbing = token.LOR, "value.Or"
	}
	switch {
	case !f.mayFail(left):
		return infix(f.expr(left), operator, f.expr(right))
	case !f.mayFail(right):
		return infix(f.expr(right), operator, f.expr(left))
	}
	return primary("%s(%s, %s)", absorbing, f.thunk(left), f.thunk(right))
}

func (f *function) concat(parts []*plan.Expr) code {
	joined := f.expr(parts[0])
	for _, part := range parts[1:] {
		joined = infix(joined, token.ADD, f.expr(part))
	}
	if mayDouble(parts) {
		return primary("value.Limited(%s)", joined.text)
	}
	return joined
}

func (f *function) equality(e *plan.Expr, negated bool) code {
	left, right, t := e.Args[0], e.Args[1], e.Args[0].Type
	switch {
	case comparesAsGo(t) && negated:
		return infix(f.expr(left), token.NEQ, f.expr(right))
	case comparesAsGo(t):
		return infix(f.expr(left), token.EQL, f.expr(right))
	case negated:
		return code{"!" + f.equal(t, f.operand(left), f.value(right)), token.UnaryPrec}
	}
	return primary("%s", f.equal(t, f.operand(left), f.value(right)))
}

func (f *function) orValue(e *plan.Expr) code {
	optional, fallback := f.operand(e.Args[0]), e.Args[1]
	switch {
	case e.Name == "or":
		return primary("%s.Otherwise(%s)", optional, f.thunk(fallback))
	case f.isFree(fallback):
		return primary("%s.Or(%s)", optional, f.value(fallback))
	}
	return primary("%s.OrElse(%s)", optional, f.thunk(fallback))
}
