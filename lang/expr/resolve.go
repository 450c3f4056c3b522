package expr

import (
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"

	"github.com/tev/tev/lang/plan"
	"github.com/tev/tev/lang/syntax"
)

// typed resolves a node and settles its type, which must be want unless that is nil.
func (r *resolver) typed(node ast.Expr, want *plan.Type) *plan.Expr {
	return r.Expect(r.settle(r.resolve(node, want), want), want)
}

// resolve converts a node. Where cel-go has yet to infer the type it is left nil, for [Checker.settle].
// The hint, which may be nil, is the type that the context expects.
func (r *resolver) resolve(node ast.Expr, hint *plan.Type) *plan.Expr {
	switch node.Kind() {
	case ast.LiteralKind:
		return r.literal(node)
	case ast.ListKind:
		return r.list(node)
	case ast.MapKind:
		return r.mapLiteral(node)
	case ast.StructKind:
		return r.rowLiteral(node)
	case ast.CallKind:
		// CEL reads .f(x) as a global function, where a method without its receiver is far more likely.
		if written := node.AsCall().FunctionName(); strings.HasPrefix(written, ".") {
			name := r.nameBefore(node.ID(), written)
			r.problems.Errorf(name.Span, "nothing stands before `%s`", name.Text).Fixf("put a value before the dot, or remove the dot")
			return Invalid(name.Span)
		}
	}
	e := r.reference(node)
	if e == nil {
		return r.call(node, hint)
	}
	return r.asValue(e)
}

func (r *resolver) resolveAll(nodes []ast.Expr) []*plan.Expr {
	all := make([]*plan.Expr, len(nodes))
	for i, node := range nodes {
		all[i] = r.resolve(node, nil)
	}
	return all
}

// within resolves with some variables in scope.
func (r *resolver) within(vars []*plan.Var, resolve func() *plan.Expr) *plan.Expr {
	outer := r.locals
	r.locals = slices.Concat(outer, vars)
	defer func() { r.locals = outer }()
	return resolve()
}

func (r *resolver) local(name string) *plan.Var {
	for _, v := range slices.Backward(r.locals) {
		if v.Name == name {
			return v
		}
	}
	return nil
}

// variable declares the name that a macro's argument gives.
func (r *resolver) variable(node ast.Expr, t *plan.Type) *plan.Var {
	if node.Kind() != ast.IdentKind {
		r.problems.Errorf(r.at(node.ID()), "a variable's name belongs here").Fixf("name the element first, as in rows.filter(r, r.id > 0)")
		return &plan.Var{Type: plan.InvalidType}
	}
	v := &plan.Var{Name: node.AsIdent(), Span: r.at(node.ID()), Type: t}
	r.index.Mention(v.Span, r.index.Var(v))
	return v
}

func (r *resolver) literal(node ast.Expr) *plan.Expr {
	at := r.at(node.ID())
	switch value := node.AsLiteral().(type) {
	case types.Bool:
		return Literal(bool(value), plan.BoolType, at)
	case types.Int:
		number := Literal(int64(value), plan.IntType, at)
		r.doubtDate(number)
		return number
	case types.Double:
		return Literal(float64(value), plan.DoubleType, at)
	case types.String:
		return Literal(string(value), plan.StringType, at)
	case types.Bytes:
		return Literal(string(value), plan.BytesType, at)
	case types.Uint:
		r.problems.Errorf(at, "the language has no uint").Fixf("drop the u")
	default:
		r.problems.Errorf(at, "the language has no null").Fixf("use an optional<T>, whose empty value is optional.none()")
	}
	return Invalid(at)
}

func (r *resolver) list(node ast.Expr) *plan.Expr {
	list := node.AsList()
	e := &plan.Expr{Op: plan.OpList, Span: r.at(node.ID()), Args: r.resolveAll(list.Elements())}
	for i := range e.Args {
		e.Optional = append(e.Optional, list.IsOptional(int32(i)))
	}
	return e
}

func (r *resolver) mapLiteral(node ast.Expr) *plan.Expr {
	e := &plan.Expr{Op: plan.OpMap, Span: r.at(node.ID())}
	keys := map[any]*plan.Expr{}
	for _, entry := range node.AsMap().Entries() {
		pair := entry.AsMapEntry()
		reported := len(*r.problems)
		key := r.resolve(pair.Key(), nil)
		if name := pair.Key().AsIdent(); name != "" && len(*r.problems) > reported && !r.scope.Declares(name) {
			(*r.problems)[reported].Fixf("put a map's key in quotes, as in {%q: …}; a row is written TYPE{%[1]s: …}", name)
		}
		if first := keys[key.Literal]; key.Op == plan.OpLiteral && first != nil {
			r.problems.Errorf(key.Span, "this key is in the map twice").Fixf("remove one of them").Notef(first.Span, "first here")
		}
		keys[key.Literal] = key
		e.Args, e.Optional = append(e.Args, key, r.resolve(pair.Value(), nil)), append(e.Optional, pair.IsOptional())
	}
	return e
}

// reference resolves a name or a selection. It gives nil for any other node.
func (r *resolver) reference(node ast.Expr) *plan.Expr { return r.chain(node, nil) }

// chain walks down to the name that opens a selection, collecting the steps after it.
func (r *resolver) chain(node ast.Expr, steps []Step) *plan.Expr {
	var e *plan.Expr
	switch {
	case node.Kind() == ast.SelectKind:
		step := Step{Name: r.field(node, node.AsSelect().FieldName())}
		return r.chain(node.AsSelect().Operand(), slices.Insert(steps, 0, step))
	case node.Kind() == ast.CallKind && node.AsCall().FunctionName() == "of" && len(node.AsCall().Args()) == 1 &&
		node.AsCall().IsMemberFunction() && node.AsCall().Target().AsIdent() != "optional":
		argument := func(want *plan.Type) *plan.Expr { return r.typed(node.AsCall().Args()[0], want) }
		return r.chain(node.AsCall().Target(), slices.Insert(steps, 0, Step{Name: r.nameBefore(node.ID(), "of"), Of: argument}))
	case node.Kind() == ast.IdentKind && r.local(node.AsIdent()) != nil:
		e = Read(r.local(node.AsIdent()), r.at(node.ID()))
		r.index.Mention(e.Span, r.index.Var(e.Var))
	case node.Kind() == ast.IdentKind:
		if r.index.Wants(node.AsIdent()) {
			for _, v := range slices.Backward(r.locals) {
				r.index.Offer(r.index.Var(v))
			}
		}
		e, steps = r.scope.Resolve(syntax.Name{Text: node.AsIdent(), Span: r.at(node.ID())}, steps)
	case len(steps) == 0:
		return nil
	default:
		e = r.owner(node)
	}
	for _, step := range steps {
		if step.Of != nil && e.Type.Kind != plan.Invalid {
			r.problems.Errorf(step.Span, "`of` picks one file of an input or output that is declared with `for`").Fixf("remove it")
			return Invalid(step.Span)
		}
		e = r.selectField(r.asValue(e), step.Name)
	}
	return e
}

// asValue refuses a whole database, which only readable and schema take.
func (r *resolver) asValue(e *plan.Expr) *plan.Expr {
	if (e.Op == plan.OpGot || e.Op == plan.OpWant) && e.Part == nil {
		r.problems.Errorf(e.Span, "`%s` is a database, not one table", e.Output.Name).Fixf("name a table, as in %s.%s", e.Output.Name, e.Output.Parts[0].Name)
		return Invalid(e.Span)
	}
	return e
}
