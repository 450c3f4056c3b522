package expr

import (
	"slices"

	"cel.dev/cel-go/common/operators"

	"github.com/tev/tev/lang/diag"
	"github.com/tev/tev/lang/plan"
)

func (c *Checker) pendingCall(name functionName, candidates []*overload, at diag.Span, args []*plan.Expr) *plan.Expr {
	e := &plan.Expr{Op: plan.OpCall, Name: name.name, Span: at, Args: args}
	c.infer.calls[e] = pendingCall{name, candidates}
	return e
}

// settle gives every node of e its type.
//
// cel-go infers them, which is what types [] and optional.none() from their
// context. It would let a mismatch through as dyn, so each node is then held to
// exact types, and that is also where mistakes are put into words.
func (c *Checker) settle(e *plan.Expr, hint *plan.Type) *plan.Expr {
	if isOpen(e) {
		c.finish(e, c.infer.run(e, hint))
	} else {
		c.finish(e, func(*plan.Expr) *plan.Type { return plan.InvalidType })
	}
	return e
}

// isOpen reports whether some part of e takes its type from its context. Most expressions have none, and need no inference.
func isOpen(e *plan.Expr) bool {
	return e.Type == nil && (len(e.Args) == 0 || slices.ContainsFunc(e.Args, isOpen))
}

func (c *Checker) finish(e *plan.Expr, inferred func(*plan.Expr) *plan.Type) {
	if e.Type != nil {
		return
	}
	for _, arg := range e.Args {
		c.finish(arg, inferred)
	}
	e.Type = plan.InvalidType
	if !slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return arg.Type.Has(plan.Invalid) }) {
		e.Type = c.exactType(e, inferred(e))
	}
}

func (c *Checker) exactType(e *plan.Expr, inferred *plan.Type) *plan.Type {
	switch e.Op {
	case plan.OpList:
		return plan.ListOf(c.commonType("a list's elements", e.Args, e.Optional, inferred.Elem))
	case plan.OpMap:
		return c.mapType(e, inferred)
	case plan.OpLambda:
		return lambdaType(e.Args[0].Type)
	case plan.OpBind:
		return e.Args[1].Type
	case plan.OpIf:
		return c.commonType("the two branches", e.Args[1:], nil, nil)
	case plan.OpAnd, plan.OpOr:
		e.Args[0], e.Args[1] = c.Expect(e.Args[0], plan.BoolType), c.Expect(e.Args[1], plan.BoolType)
		return plan.BoolType
	case plan.OpEqual:
		c.commonType("the two sides of a comparison", e.Args, nil, nil)
		return plan.BoolType
	case plan.OpOrValue:
		if held := c.commonType("an optional's value and its fallback", e.Args, []bool{true, e.Name == "or"}, nil); held.Kind == plan.Invalid {
			return held
		}
		return e.Args[1].Type
	}
	return c.chooseOverload(e, inferred)
}

// commonType is the type that some expressions must share. Those marked optional count as what they hold.
func (c *Checker) commonType(what string, all []*plan.Expr, optional []bool, ifNone *plan.Type) *plan.Type {
	common := ifNone
	for i, e := range all {
		t := e.Type
		if i < len(optional) && optional[i] {
			if t.Kind != plan.Optional {
				c.problems.Errorf(e.Span, "an optional is needed here, but this is %s", article(t)).Fixf("use the value as it is")
				return plan.InvalidType
			}
			t = t.Elem
		}
		if i > 0 && !t.Equal(common) {
			c.problems.Errorf(e.Span, "%s must be of one type, but this is %s after %s", what, article(t), article(common)).Fix = conversion(t, common)
			return plan.InvalidType
		}
		common = t
	}
	return common
}

func (c *Checker) mapType(e *plan.Expr, inferred *plan.Type) *plan.Type {
	var keys, values []*plan.Expr
	for pair := range slices.Chunk(e.Args, 2) {
		keys, values = append(keys, pair[0]), append(values, pair[1])
	}
	t := plan.MapOf(c.commonType("a map's keys", keys, nil, inferred.Key), c.commonType("a map's values", values, e.Optional, inferred.Elem))
	if !t.Key.CanKeyMap() && !t.Has(plan.Invalid) {
		c.BadMapKey(e.Span, t.Key)
		return plan.InvalidType
	}
	return t
}

func (c *Checker) chooseOverload(e *plan.Expr, inferred *plan.Type) *plan.Type {
	call := c.infer.calls[e]
	args := make([]*plan.Type, len(e.Args))
	for i, arg := range e.Args {
		args[i] = arg.Type
	}
	for _, o := range call.candidates {
		bound, ok := o.bind(args)
		if !ok || len(args) != len(o.params) {
			continue
		}
		if bound.apply(o.result) == nil && !bound.unify(o.result, inferred) {
			break
		}
		switch key, ordered := bound["K"], bound["O"]; {
		case key != nil && !key.CanKeyMap():
			c.BadMapKey(e.Span, key)
			return plan.InvalidType
		case ordered != nil && !ordered.IsScalar():
			c.notOrdered(e.Span, ordered)
			return plan.InvalidType
		}
		e.Function, e.TypeArgs = o.Function, bound
		c.rewrite(e, o.result)
		return bound.apply(o.result)
	}
	c.noOverload(call.name, call.candidates, e.Span, e.Args)
	return plan.InvalidType
}

// rewrite turns some calls into forms that serve them better.
func (c *Checker) rewrite(e *plan.Expr, result *plan.Type) {
	switch {
	case e.Name == operators.In && e.Args[1].Op == plan.OpDefectKeys:
		key, keys := e.Args[0], *e.Args[1]
		*e = keys
		e.Op, e.Args = plan.OpDefectHas, []*plan.Expr{key}
	case (e.Name == operators.Index || e.Name == operators.OptIndex) && e.Args[0].Type.Kind == plan.Optional && e.Args[1].Op != plan.OpLiteral:
		// As in cel-go, the key is not computed when there is nothing to look into.
		held := &plan.Var{Name: "it", Type: e.Args[0].Type.Elem}
		lookUp := Lambda(c.Call(operators.OptIndex, false, e.Span, Read(held, e.Span), e.Args[1]), held)
		*e = *c.Call("optFlatMap", true, e.Span, e.Args[0], lookUp)
	case e.Name == operators.Add && result.Kind == plan.String:
		// A chain of + is then joined, and measured, once.
		e.Op, e.Args = plan.OpConcat, slices.Concat(textParts(e.Args[0]), textParts(e.Args[1]))
	}
}

func textParts(e *plan.Expr) []*plan.Expr {
	if e.Op == plan.OpConcat {
		return e.Args
	}
	return []*plan.Expr{e}
}
