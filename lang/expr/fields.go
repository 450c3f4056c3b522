package expr

import (
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"

	"github.com/tev/tev/lang/index"
	"github.com/tev/tev/lang/plan"
	"github.com/tev/tev/lang/syntax"
)

// owner types what stands before a field's dot. There {} has strings for keys.
func (r *resolver) owner(node ast.Expr) *plan.Expr {
	if node.Kind() == ast.MapKind && node.AsMap().Size() == 0 {
		return r.typed(node, plan.MapOf(plan.StringType, plan.IntType))
	}
	return r.typed(node, nil)
}

// selectField is `e.name`.
func (r *resolver) selectField(e *plan.Expr, name syntax.Name) *plan.Expr {
	if r.index.Wants(name.Text) {
		if r.index.Receiver = e.Type; e.Op == plan.OpGot && e.Type.Rows() != nil {
			r.index.OfferNames(index.Column, "valid")
		}
	}
	switch e.Type.Kind {
	case plan.Invalid:
		return e
	case plan.Optional:
		return r.selectOptional(e, name)
	case plan.Map:
		return r.Call(operators.Index, false, name.Span, e, Literal(name.Text, plan.StringType, name.Span))
	case plan.Row, plan.TextRow:
		return r.selectColumn(e, name)
	}
	if name.Text == "valid" && e.Type.Rows() != nil {
		return &plan.Expr{Op: plan.OpValid, Type: e.Type, Span: name.Span, Args: []*plan.Expr{e}}
	}
	if len(accepting(overloads()[functionName{"." + name.Text, true}], e.Type)) == 0 {
		r.noSuchField(e.Type, name)
		return Invalid(name.Span)
	}
	field := r.Call("."+name.Text, true, name.Span, e)
	r.mentionBuiltIn(name, field)
	return field
}

func (r *resolver) selectColumn(row *plan.Expr, name syntax.Name) *plan.Expr {
	column := r.column(row.Type.Row, name)
	if column == nil {
		return Invalid(name.Span)
	}
	e := Select(row, column)
	if e.Span = name.Span; row.Type.Kind == plan.TextRow {
		e.Type = plan.StringType
	}
	return e
}

func (r *resolver) column(row *plan.RowType, name syntax.Name) *plan.Column {
	column := row.Column(name.Text)
	if column == nil {
		r.problems.Errorf(name.Span, "`%s` has no column `%s`", row.Name, name.Text).Suggest(name.Text, row.ColumnNames())
	} else {
		r.index.Mention(name.Span, index.OfColumn(column))
	}
	if r.index.Wants(name.Text) {
		for _, other := range row.Columns {
			r.index.Offer(index.OfColumn(other))
		}
	}
	return column
}

// selectOptional is `e.?name`, and `e.name` on an optional.
func (r *resolver) selectOptional(e *plan.Expr, name syntax.Name) *plan.Expr {
	switch e.Type.Kind {
	case plan.Map:
		return r.Call(operators.OptIndex, false, name.Span, e, Literal(name.Text, plan.StringType, name.Span))
	case plan.Optional:
		inner := &plan.Var{Name: "it", Type: e.Type.Elem}
		return r.Call("optFlatMap", true, name.Span, e, Lambda(r.selectOptional(Read(inner, e.Span), name), inner))
	case plan.Row:
		row := &plan.Var{Name: "it", Type: e.Type, Init: e}
		cell := r.selectColumn(Read(row, e.Span), name)
		if cell.Type.Kind == plan.Invalid {
			return cell
		}
		return Bind(row, r.settle(&plan.Expr{Op: plan.OpIf, Span: name.Span, Args: []*plan.Expr{
			r.hasField(Read(row, e.Span), name),
			r.Call("optional.of", false, name.Span, cell),
			r.pendingCall(functionName{name: "optional.none"}, overloads()[functionName{name: "optional.none"}], name.Span, nil),
		}}, nil))
	}
	return r.Call("optional.of", false, name.Span, r.selectField(e, name))
}

// has is the macro has(e.name).
func (r *resolver) has(site callSite) *plan.Expr {
	if len(site.args) != 1 || site.args[0].Kind() != ast.SelectKind {
		return r.misuse(site, "has(row.column)")
	}
	selection := site.args[0].AsSelect()
	return r.hasField(r.owner(selection.Operand()), r.field(site.args[0], selection.FieldName()))
}

func (r *resolver) hasField(e *plan.Expr, name syntax.Name) *plan.Expr {
	switch e.Type.Kind {
	case plan.Invalid:
		return e
	case plan.Optional:
		return r.Call("hasValue", true, name.Span, r.selectOptional(e, name))
	case plan.Map:
		return r.Call(operators.In, false, name.Span, Literal(name.Text, plan.StringType, name.Span), e)
	case plan.Row:
		if column := r.column(e.Type.Row, name); column != nil {
			return &plan.Expr{Op: plan.OpHas, Type: plan.BoolType, Span: name.Span, Args: []*plan.Expr{e}, Columns: []*plan.Column{column}}
		}
	default:
		r.problems.Errorf(name.Span, "has looks into a row or a map, not %s", article(e.Type)).Fixf(`test the value itself, as in x != ""`)
	}
	return Invalid(name.Span)
}
