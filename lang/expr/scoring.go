package expr

import (
	"slices"

	"github.com/tev/tev/lang/plan"
)

// match is got.match(rows) and got.match(rows, g, w, TEST).
func (r *resolver) match(site callSite) *plan.Expr {
	const usage = "got.X.match(rows), or on a table got.X.match(rows, g, w, TEST)"
	if !r.scope.Permit(Scoring, site.Name) {
		return Invalid(site.Span)
	}
	got := r.typed(site.target, nil)
	row := got.Type.Rows()
	switch {
	case got.Type.Has(plan.Invalid):
		return Invalid(site.Span)
	case len(site.args) == 1 && got.Type.Kind == plan.Row:
	case row == nil || len(site.args) != 1 && len(site.args) != 4:
		return r.misuse(site, usage)
	case len(row.Keys()) == 0 && (got.Op != plan.OpGot || !got.Output.Ordered):
		r.keyless(site, row)
	}
	e := &plan.Expr{Op: plan.OpMatch, Type: plan.MatchType, Span: site.Span, Args: []*plan.Expr{got, r.typed(site.args[0], got.Type)}}
	if len(site.args) == 4 {
		g, w := r.variable(site.args[1], row.Type()), r.variable(site.args[2], row.Type())
		e.Args = append(e.Args, r.lambda(site.args[3], plan.BoolType, g, w))
		e.Columns = columnsRead(e.Args[2], g)
	}
	return e
}

// columnsRead lists the columns of a row variable that an expression may read.
func columnsRead(e *plan.Expr, row *plan.Var) []*plan.Column {
	read, whole := map[*plan.Column]bool{}, false
	e.Walk(func(e *plan.Expr) bool {
		if (e.Op == plan.OpSelect || e.Op == plan.OpHas) && e.Args[0].Op == plan.OpVar && e.Args[0].Var == row {
			read[e.Columns[0]] = true
			return false
		}
		whole = whole || e.Op == plan.OpVar && e.Var == row
		return true
	})
	if row.Type.Row == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(row.Type.Row.Columns), func(c *plan.Column) bool { return !whole && !read[c] })
}

// share is rows.share(r, TEST).
func (r *resolver) share(site callSite) *plan.Expr {
	list := r.typed(site.target, nil)
	if !r.scope.Permit(Scoring, site.Name) || list.Type.Kind == plan.Invalid {
		return Invalid(site.Span)
	}
	if list.Type.Kind != plan.List || len(site.args) != 2 {
		return r.misuse(site, "rows.share(r, TEST)")
	}
	test := r.lambda(site.args[1], plan.BoolType, r.variable(site.args[0], list.Type.Elem))
	return &plan.Expr{Op: plan.OpShare, Type: plan.DoubleType, Span: site.Span, Args: []*plan.Expr{list, test}}
}

// inspect is readable(got.X) and schema(got.X).
func (r *resolver) inspect(site callSite) *plan.Expr {
	if !r.scope.Permit(Scoring, site.Name) {
		return Invalid(site.Span)
	}
	var got *plan.Expr
	if len(site.args) == 1 {
		got = r.reference(site.args[0])
	}
	switch {
	case got != nil && got.Op == plan.OpInvalid:
		return got
	case got == nil || got.Op != plan.OpGot:
		return r.misuse(site, site.Text+"(got.X)")
	case site.Text == "schema":
		got.Op, got.Type = plan.OpSchema, plan.DoubleType
	default:
		got.Op, got.Type = plan.OpReadable, plan.BoolType
	}
	return got
}

// same is same(got, want).
func (r *resolver) same(site callSite) *plan.Expr {
	const usage = "same(got.X, rows), on two tables or two records; compare other values with =="
	if !r.scope.Permit(Verifying, site.Name) {
		return Invalid(site.Span)
	}
	if len(site.args) != 2 {
		return r.misuse(site, usage)
	}
	got := r.typed(site.args[0], nil)
	if got.Type.Kind != plan.Row && got.Type.Rows() == nil && !got.Type.Has(plan.Invalid) {
		return r.misuse(site, usage)
	}
	return &plan.Expr{Op: plan.OpSame, Type: plan.BoolType, Span: site.Span, Args: []*plan.Expr{got, r.typed(site.args[1], got.Type)}}
}
