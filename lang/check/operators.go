package check

import (
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tev/tev/lang/builtin"
	"github.com/tev/tev/lang/diag"
	"github.com/tev/tev/lang/expr"
	"github.com/tev/tev/lang/index"
	"github.com/tev/tev/lang/plan"
	"github.com/tev/tev/lang/syntax"
)

// operator is a corruption of one cell. It is checked at each use, since `row` has another type in each input.
type operator struct {
	*block
	builtIn bool
	used    bool
}

//go:embed operators.tev
var builtInSource []byte

var builtInOperators = sync.OnceValue(func() map[string]*syntax.Item {
	all := map[string]*syntax.Item{}
	for _, item := range syntax.Parse(diag.NewFile("(built in) operators.tev", builtInSource), &diag.List{}) {
		all[item.Name.Text] = item
	}
	return all
})

// operatorNames are what an operator's expressions can read without declaring it.
var operatorNames = []string{"cell", "row", "rows", "column", "column_type"}

func (c *checker) newOperator(item *syntax.Item) *operator {
	return &operator{block: c.block(item, []string{"rule", "apply", "invert", "types"}, "let")}
}

func (c *checker) declareOperator(item *syntax.Item) {
	name := item.Name.Text
	if _, inGo := rowOperators[plan.Operator(name)]; inGo || builtInOperators()[name] != nil {
		c.errorf(item.Name.Span, "`%s` is a built-in operator", name).Fixf("give yours another name")
	} else if first := c.operators[name]; first != nil {
		c.redeclared("the operator", item.Name, first.owner.Name)
	}
	c.operators[name] = c.newOperator(item)
	taken := append([]string{"rate", "where", "when", "rule", "invert", "table"}, operatorNames...)
	declare := func(name syntax.Name) {
		if c.checkVariableName(name); slices.Contains(taken, name.Text) {
			c.errorf(name.Span, "`%s` already has a meaning in this operator", name.Text).Fixf("use another name")
		}
		taken = append(taken, name.Text)
	}
	for _, param := range item.Params {
		declare(param.Name)
	}
	for _, let := range c.operators[name].all("let") {
		declare(let.Name)
	}
}

func (c *checker) findOperator(name syntax.Name) *operator {
	op := c.operators[name.Text]
	if item := builtInOperators()[name.Text]; op == nil && item != nil {
		op = c.newOperator(item)
		op.builtIn = true
	}
	if op == nil {
		known := slices.AppendSeq(slices.Collect(maps.Keys(c.operators)), maps.Keys(builtInOperators()))
		for inGo := range rowOperators {
			known = append(known, string(inGo))
		}
		c.errorf(name.Span, "there is no operator `%s`", name.Text).Fixf("declare it with `operator`").Suggest(name.Text, known)
		return nil
	}
	c.index.Mention(name.Span, index.OfItem(op.owner, nil))
	if op.used = true; op.owner.Broken {
		return nil
	}
	return op
}

func (op *operator) paramNames() (names []string) {
	for _, param := range op.owner.Params {
		names = append(names, param.Name.Text)
	}
	return names
}

func (u *corruptionUse) cellOperator(op *operator) {
	if u.chooseColumn(); u.Column == nil {
		return
	}
	columnType := u.Column.Type
	if columnType.Kind == plan.Optional {
		columnType = columnType.Elem
	}
	if types := u.c.names(op.optional("types")); len(types) > 0 && !columnType.Has(plan.Invalid) &&
		!slices.ContainsFunc(types, func(t syntax.Name) bool { return t.Text == columnType.String() }) {
		u.c.errorf(u.body.owner.Kind.Span, "`%s` does not work on `%s`, which is of type %s", op.owner.Name.Text, u.Column.Name, columnType).
			Fixf("use it on a column of type %s", strings.Trim(op.optional("types").Span.Text(), "[]"))
	}
	given := func(name, value string) *plan.Var {
		return &plan.Var{Name: name, Type: plan.StringType, Init: expr.Literal(value, plan.StringType, u.Span)}
	}
	u.Params = []*plan.Var{given("column", header(u.Column)), given("column_type", columnType.String())}
	for _, param := range op.owner.Params {
		v := u.param(param.Name.Text, u.c.resolveType(param.Type), "…")
		declared := index.Symbol{Kind: index.Parameter, Decl: named(param.Name), Type: v.Type}
		u.c.index.Alias(v, declared)
		u.body.mentionAttribute(declared)
	}
	params := slices.Clone(u.Params)

	u.Apply = u.cellFunction(op.required("apply", "the damaged text"), applyRole, plan.StringType, op, params)
	source, owner := u.inherited(op, "invert", "the clean text")
	u.Invert = u.cellFunction(source, invertRole, plan.StringType, owner, params)
	source, owner = u.inherited(op, "rule", `"How the agent can undo this."`)
	text := u.scope.as(textRole).with(params...)
	if owner != nil {
		text = u.c.scope(role{"an operator's rule", 0, applyRole.instead}).with(params...)
	}
	u.Rule = u.withLets(text, owner, nil, func(s *scope) *plan.Expr { return s.text(source) })
	u.requireVisible(params)
}

// inherited is an attribute as this use gives it, or else as the operator does.
func (u *corruptionUse) inherited(op *operator, attribute, example string) (*syntax.Expr, *operator) {
	if u.body.item(attribute) == nil && op.item(attribute) != nil {
		return op.optional(attribute), op
	}
	return u.body.required(attribute, example), nil
}

var allRows = &builtin.Function{Go: "$0.Rows()", Total: true}

// cellFunction checks an expression over `cell` and `row`. The operator is the one that it is written in, if any.
func (u *corruptionUse) cellFunction(source *syntax.Expr, r role, result *plan.Type, op *operator, params []*plan.Var) *plan.Expr {
	if source == nil {
		return nil
	}
	vars := []*plan.Var{textRow(u.Part)}
	if u.Operator == plan.CellOperator {
		vars = slices.Insert(vars, 0, &plan.Var{Name: "cell", Type: plan.StringType})
	}
	s := u.c.scope(r).with(params...).with(vars...)
	var rows *plan.Var
	if r == invertRole {
		row := expr.Read(vars[len(vars)-1], source.Span)
		rows = &plan.Var{Name: "rows", Type: plan.ListOf(row.Type)}
		rows.Init = &plan.Expr{Op: plan.OpCall, Function: allRows, Type: rows.Type, Span: source.Span, Args: []*plan.Expr{row}}
		s = s.with(rows)
		s.input = u.input
	}
	body := u.withLets(s, op, append(slices.Clone(vars), rows), func(s *scope) *plan.Expr { return s.check(source, result) })
	if rows != nil && body.Reads(rows) {
		body = expr.Bind(rows, body)
	}
	return expr.Lambda(body, vars...)
}

// withLets checks one of an operator's expressions. A let is checked where it is read, and so in that
// role. It is computed for each cell if it depends on one, and otherwise once for the file.
func (u *corruptionUse) withLets(s *scope, op *operator, perCell []*plan.Var, check func(*scope) *plan.Expr) *plan.Expr {
	if op == nil {
		return check(s)
	}
	lets, checked, visible := op.all("let"), map[string]*plan.Var{}, len(op.all("let"))
	var bound []*plan.Var
	s.lookup = func(name syntax.Name) *plan.Var {
		at := slices.IndexFunc(lets[:visible], func(let *syntax.Item) bool { return let.Name.Text == name.Text })
		if at < 0 {
			for i := 0; i < visible && u.c.index.Wants(name.Text); i++ {
				u.c.index.Offer(index.OfItem(lets[i], nil))
			}
			return nil
		}
		if checked[name.Text] == nil {
			outer := visible
			visible = at
			v := s.let(lets[at])
			visible, checked[name.Text] = outer, v
			if v.Init.Reads(slices.Concat(perCell, bound)...) || v.Init.Any(func(e *plan.Expr) bool { return e.Draws() || e.Op == plan.OpRestored }) {
				bound = append(bound, v)
			} else {
				u.Params = append(u.Params, v)
			}
		}
		return checked[name.Text]
	}
	e := check(s)
	for _, v := range slices.Backward(bound) {
		e = expr.Bind(v, e)
	}
	if op.builtIn {
		// An error while generating should point into the author's file.
		follow(func(inner *plan.Expr) {
			if inner.Span.File == op.owner.Name.Span.File {
				inner.Span = u.Span
			}
		}, e)
	}
	return e
}

// requireVisible makes sure that the agent can know each parameter that `invert` reads.
func (u *corruptionUse) requireVisible(params []*plan.Var) {
	for _, param := range params {
		reads := func(e *plan.Expr) bool { return e.Op == plan.OpVar && e.Var == param }
		hidden := reaches(param.Init, func(e *plan.Expr) bool {
			return readsWorld(e) || e.Draws() || e.Op == plan.OpVar && slices.Contains(u.scope.vars, e.Var)
		})
		if hidden && u.Rule != nil && reaches(u.Invert, reads) && !reaches(u.Rule, reads) {
			u.c.errorf(param.Init.Span, "`invert` reads `%s`, which the agent cannot know", param.Name).Fixf("print it in the rule with {{ %s }}, or make it a constant", param.Name)
		}
	}
}
