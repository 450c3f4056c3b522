package gogen

import (
	"slices"

	"github.com/tev/tev/lang/plan"
)

// emits reports whether the Go of e mentions a variable. That of a cel.bind whose value is never read leaves the value out.
func emits(e *plan.Expr, v *plan.Var) bool {
	switch {
	case !e.Reads(v):
		return false
	case e.Op == plan.OpBind:
		return emits(e.Args[1], v) || e.Args[0].Reads(v) && emits(e.Args[1], e.Var) && emits(e.Args[0], v)
	}
	return e.Op == plan.OpVar || anyEmits(e.Args, v) || emits(e.Path, v)
}

func anyEmits(all []*plan.Expr, v *plan.Var) bool {
	return slices.ContainsFunc(all, func(e *plan.Expr) bool { return emits(e, v) })
}

// surelyReads reports whether an error in a variable is always an error of e.
func surelyReads(e *plan.Expr, v *plan.Var) bool {
	args := e.Args
	switch e.Op {
	case plan.OpVar:
		return e.Var == v
	case plan.OpAnd, plan.OpOr, plan.OpLambda:
		return false
	case plan.OpIf, plan.OpOrValue:
		args = args[:1]
	case plan.OpBind:
		args = args[1:]
	}
	return slices.ContainsFunc(args, func(arg *plan.Expr) bool { return surelyReads(arg, v) })
}

// isSuspect reports whether a value may hold rows that the agent wrote.
func (f *function) isSuspect(e *plan.Expr) bool {
	return e.Any(func(e *plan.Expr) bool { return e.Op == plan.OpGot || e.Op == plan.OpVar && f.suspect[e.Var] })
}

// mayFail errs towards true.
func (f *function) mayFail(e *plan.Expr) bool {
	return e.Any(func(e *plan.Expr) bool {
		switch e.Op {
		case plan.OpLiteral, plan.OpList, plan.OpRow, plan.OpWith, plan.OpValue, plan.OpTier, plan.OpHas,
			plan.OpIf, plan.OpAnd, plan.OpOr, plan.OpEqual, plan.OpConcat, plan.OpOrValue:
			return false
		case plan.OpVar:
			read := f.vars[e.Var]
			return read == "" || read[len(read)-1] == ')' || e.IsTable()
		case plan.OpSelect:
			return f.mayBeAbsent(e)
		case plan.OpCall:
			return !e.Function.Total
		case plan.OpMap:
			return !isConstant(e)
		case plan.OpDefectHas, plan.OpDefectCount:
			return e.Path != nil
		}
		return true
	})
}

func (f *function) mayBeAbsent(selection *plan.Expr) bool {
	row := selection.Args[0]
	return row.Type.Kind == plan.Row && row.Type.Row.Graded && f.isSuspect(row)
}

// isConstant reports whether e is made of literals alone.
func isConstant(e *plan.Expr) bool {
	return !e.Any(func(e *plan.Expr) bool {
		return e.Op != plan.OpLiteral && (e.Op != plan.OpList && e.Op != plan.OpMap || slices.Contains(e.Optional, true))
	})
}

// mayBeGoConstant errs towards true.
func mayBeGoConstant(e *plan.Expr) bool {
	return e.Op == plan.OpLiteral || e.Op == plan.OpCall && !e.Draws() && !slices.ContainsFunc(e.Args, func(arg *plan.Expr) bool { return !mayBeGoConstant(arg) })
}

// isCheap reports whether computing e for nothing costs less than a closure.
func isCheap(e *plan.Expr) bool {
	return isConstant(e) || !e.Any(func(e *plan.Expr) bool {
		return !slices.Contains([]plan.Op{plan.OpLiteral, plan.OpVar, plan.OpValue, plan.OpTier, plan.OpSelect}, e.Op) && (e.Op != plan.OpCall || len(e.Args) > 0 || e.Draws())
	})
}
