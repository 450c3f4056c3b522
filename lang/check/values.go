package check

import (
	"slices"

	"github.com/tev/tev/lang/expr"
	"github.com/tev/tev/lang/index"
	"github.com/tev/tev/lang/plan"
	"github.com/tev/tev/lang/syntax"
)

// value checks a let, table, record or requirement, and lists it after those that it reads.
func (c *checker) value(declared *symbol) *plan.Value {
	value, s, list := &plan.Value{Decl: decl(declared.Item)}, c.scope(worldRole), &c.family.World
	if declared.stage != nil {
		if value.Stage = c.stages.get(declared.stage, declared.Name.Span); value.Stage == nil {
			return nil
		}
		s, list = c.scope(stageRole), &value.Stage.Values
		s.stage = value.Stage
	}
	switch {
	case declared.Keyword == "require":
		value.Name, value.Require, value.Type, value.Expr = "require", true, plan.BoolType, s.check(declared.Value, plan.BoolType)
	case declared.Keyword == "let":
		v := s.let(declared.Item)
		value.Type, value.Expr = v.Type, v.Init
	case declared.Value != nil:
		row := c.resolveType(declared.Type)
		if row.Kind != plan.Row && !row.Has(plan.Invalid) {
			c.errorf(declared.Type.Name.Span, "a table's type is that of one row, not %s", row).Fixf("name a `type` or another table, or use `let`")
			row = plan.InvalidType
		}
		value.Type, value.Row, value.Expr = plan.ListOf(row), row.Row, s.check(declared.Value, plan.ListOf(row))
	default:
		if own := c.types.byName[value.Name]; own.Item != declared.Item {
			return nil
		}
		value.Row = c.types.find(declared.Name)
		(&tableBuilder{value: value, body: c.rowBody(declared.Item)}).build(s, declared.Item)
	}
	c.index.Mention(value.Span, index.OfItem(declared.Item, value.Type))
	*list = append(*list, value)
	return value
}

// tableBuilder checks the rows of a table, or the one row of a record.
type tableBuilder struct {
	value *plan.Value
	body  *block
	// earlier holds, by name, the lets that are read through `prev`.
	earlier map[string]*plan.Var
}

func (b *tableBuilder) build(s *scope, item *syntax.Item) {
	value := b.value
	value.Type, b.earlier = value.Row.Type(), map[string]*plan.Var{}
	if item.Keyword == "table" {
		for _, loop := range item.Loops {
			value.Loops = append(value.Loops, s.loop(loop))
			s = s.declare(value.Loops[len(value.Loops)-1])
		}
		value.Type, value.Filter = plan.ListOf(value.Type), s.check(item.Filter, plan.BoolType)
		value.Index = &plan.Var{Name: "index", Type: plan.IntType}
		value.Prev = &plan.Var{Name: "prev", Type: plan.OptionalOf(value.Row.Type())}
		s.vars = slices.Insert(slices.Clone(s.vars), 0, value.Index, value.Prev)
	}
	s.table = b
	var names []*plan.Var
	for _, step := range b.body.items {
		v := b.step(s, step)
		// A column may take the name of a loop's variable, as in `for day in days { day: date = day }`.
		(&scope{c: s.c, vars: names}).declare(v)
		s, names, value.Steps = s.with(v), append(names, v), append(value.Steps, v)
	}
	for _, v := range value.Steps {
		if v.Prev = b.earlier[v.Name]; v.Prev != nil && !v.Prev.Type.Elem.Equal(v.Type) && !v.Type.Has(plan.Invalid) && !v.Prev.Type.Has(plan.Invalid) {
			s.c.errorf(v.Prev.Span, "`prev.%s` is taken to be of type %s here, but the let is of type %s", v.Name, v.Prev.Type.Elem, v.Type).
				Fixf("state its type: `let %s: %s = …`", v.Name, v.Type)
		}
	}
}

func (b *tableBuilder) step(s *scope, item *syntax.Item) *plan.Var {
	if item.Keyword == "let" {
		return s.let(item)
	}
	column := b.value.Row.Column(item.Name.Text)
	if item.Value == nil && !item.Broken {
		s.c.errorf(item.Name.Span, "the column `%s` has no value", item.Name.Text).Fixf("end it with `= EXPR`")
	}
	return &plan.Var{Decl: decl(item), Type: column.Type, Column: column, Init: s.check(item.Value, column.Type)}
}

func (b *tableBuilder) declaresLater(name string) bool {
	return slices.ContainsFunc(b.body.items, func(item *syntax.Item) bool { return item.Name.Text == name })
}

// previous resolves `prev`, which holds the lets of the row before as well as its columns.
func (b *tableBuilder) previous(p *selector) *plan.Expr {
	lets := b.body.all("let")
	at := slices.IndexFunc(lets, func(let *syntax.Item) bool { return len(p.steps) > 0 && let.Name.Text == p.steps[0].Text })
	if at < 0 {
		for i := 0; i < len(lets) && len(p.steps) > 0 && p.c.index.Wants(p.steps[0].Text); i++ {
			p.c.index.Offer(index.OfItem(lets[i], nil))
		}
		return expr.Read(b.value.Prev, p.last.Span)
	}
	step := p.steps[0]
	p.last, p.steps = step.Name, p.steps[1:]
	p.c.index.Mention(step.Span, index.OfItem(lets[at], nil))
	if b.earlier[step.Text] == nil {
		t := p.c.optionalType(lets[at].Type)
		switch above := slices.IndexFunc(b.value.Steps, func(v *plan.Var) bool { return v.Name == step.Text }); {
		case above >= 0:
			t = b.value.Steps[above].Type
		case t == nil && step.Fallback != nil:
			t = step.Fallback()
		case t == nil:
			p.c.errorf(step.Span, "the type of `prev.%s` is not known yet", step.Text).Fixf("state it: `let %s: TYPE = …`", step.Text)
			return nil
		}
		b.earlier[step.Text] = &plan.Var{Name: "prev_" + step.Text, Span: step.Span, Type: plan.OptionalOf(t)}
	}
	return expr.Read(b.earlier[step.Text], step.Span)
}

func (c *checker) fn(declared *symbol) *plan.Fn {
	fn, s := &plan.Fn{Decl: decl(declared.Item)}, c.scope(fnRole)
	for _, param := range declared.Params {
		fn.Params = append(fn.Params, &plan.Var{Decl: named(param.Name), Type: c.resolveType(param.Type)})
		s = s.declare(fn.Params[len(fn.Params)-1])
	}
	if result := c.resolveType(declared.Type); declared.Keyword == "extern" {
		fn.Body, fn.Extern = &plan.Expr{Type: result, Span: fn.Span}, c.externFn(fn, result)
	} else {
		fn.Body = s.check(declared.Value, result)
	}
	fn.Draws, fn.ReadsWorld = fn.Body.Any((*plan.Expr).Draws), fn.Body.Any(readsWorld)
	c.family.Fns = append(c.family.Fns, fn)
	return fn
}
