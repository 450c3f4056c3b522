package check

import (
	"cmp"
	"slices"

	"github.com/tev/tev/lang/expr"
	"github.com/tev/tev/lang/index"
	"github.com/tev/tev/lang/plan"
	"github.com/tev/tev/lang/syntax"
	"github.com/tev/tev/stdlib/format"
)

// corruptionUse is one `corrupt` item being checked.
type corruptionUse struct {
	*plan.Corruption
	c     *checker
	body  *block
	input *symbol
	scope *scope // of the input's values
}

func (c *checker) corruptions(input *plan.Input, declared *symbol, items []*syntax.Item, s *scope) {
	keyed := input.Parts[0]
	for i, item := range items {
		if first := slices.IndexFunc(items[:i], func(other *syntax.Item) bool { return other.Name.Text == item.Name.Text }); first >= 0 {
			c.redeclared("the corruption", item.Name, items[first].Name)
		}
		if item.Name.Text == "count" || item.Name.Text == "keys" {
			c.errorf(item.Name.Span, "`defects.%s.%s` means something else", input.Name, item.Name.Text).Fixf("give the corruption another name")
		}
		use := &corruptionUse{Corruption: &plan.Corruption{Decl: decl(item)}, c: c, input: declared, scope: s}
		if item.Broken || !use.check(item, input) {
			continue
		}
		if input.Corruptions = append(input.Corruptions, use.Corruption); len(input.Corruptions) == 1 {
			keyed = use.Part
		} else if keyed != use.Part {
			keyed = nil
		}
	}
	if keyed != nil && len(sourceRow(keyed).Keys()) == 1 {
		input.KeyType = sourceRow(keyed).Keys()[0].Type
	}
}

// sourceRow is the type of a part's rows before `columns` narrows them.
func sourceRow(part *plan.Part) *plan.RowType { return part.From.Type.Innermost().Row }

func (u *corruptionUse) check(item *syntax.Item, input *plan.Input) bool {
	inGo, isRowOperator := rowOperators[plan.Operator(item.Kind.Text)]
	own := inGo.attributes()
	var op *operator
	if isRowOperator {
		u.Operator = plan.Operator(item.Kind.Text)
		u.c.index.Mention(item.Kind.Span, index.Symbol{Kind: "operator", Name: item.Kind.Text})
	} else if op = u.c.findOperator(item.Kind); op == nil {
		return false
	} else {
		own = append([]string{"column", "rate", "where", "invert"}, op.paramNames()...)
	}
	u.body = u.c.block(item, append([]string{"when", "rule", "table"}, own...))
	if u.Part = u.part(input); u.Part == nil {
		return false
	}
	if why := u.unsuited(input); why != "" {
		u.c.errorf(item.Kind.Span, "`%s` %s", u.Operator, why).Fixf("use another operator, or change the file")
	}

	u.When, u.Rate = u.scope.check(u.body.optional("when"), plan.BoolType), u.scope.number(u.body.optional("rate"))
	if u.Rate != nil {
		if rate, constant := u.Rate.Literal.(float64); constant && (rate <= 0 || rate > 1) {
			u.c.errorf(u.Rate.Span, "a rate is a share, above 0 and at most 1").Fixf("write 0.1 for 10%%; to switch a corruption off, use `when`")
		}
	}
	if where := u.body.optional("where"); where != nil {
		row := &plan.Var{Name: "row", Type: sourceRow(u.Part).Type()}
		u.Where = expr.Lambda(u.scope.with(row).check(where, plan.BoolType), row)
	}
	if isRowOperator {
		u.rowOperator()
	} else {
		u.cellOperator(op)
	}
	return true
}

// unsuited says why the operator cannot work on a file, if it cannot.
func (u *corruptionUse) unsuited(input *plan.Input) string {
	separated := input.Format == format.CSV || input.Format == format.TSV
	if u.Operator != plan.CellOperator && input.Format == format.Tree {
		return "does not work on a folder; `replace_text` on its `content` does"
	}
	switch u.Operator {
	case plan.CellOperator:
	case plan.RenameColumns, plan.ShuffleColumns:
		if input.Format == format.Text || input.Format == format.Bytes || !slices.Contains(format.BuiltIn, input.Format) {
			return "changes the header, and a " + string(input.Format) + " file has none"
		}
	case plan.TitleRows:
		if !separated || len(u.Part.Row.Columns) < 2 {
			return "needs a csv or tsv file of several columns"
		}
	case plan.PartialWrite:
		if !separated && input.Format != format.JSONL && input.Line == nil {
			return "needs a file with a line for each row"
		}
	default:
		if u.Part.Record {
			return "adds rows, but this file holds one record"
		}
	}
	return ""
}

func (u *corruptionUse) part(input *plan.Input) *plan.Part {
	var names []string
	for _, part := range input.Parts {
		names = append(names, part.Name)
	}
	if len(names) == 1 && u.body.item("table") == nil {
		return input.Parts[0]
	}
	for _, name := range u.c.names(u.body.required("table", names[0])) {
		if i := slices.Index(names, name.Text); i >= 0 {
			u.c.mentionPart(name, input.Parts[i])
			return input.Parts[i]
		}
		u.c.errorf(name.Span, "the input `%s` has no table `%s`", input.Name, name.Text).Suggest(name.Text, names)
	}
	return nil
}

// param checks a parameter's value, which is computed once for each file.
func (u *corruptionUse) param(name string, t *plan.Type, example string) *plan.Var {
	source := u.body.required(name, example)
	v := &plan.Var{Name: name, Span: u.Span, Type: t, Init: cmp.Or(u.scope.check(source, t), expr.Invalid(u.Span))}
	u.Params = append(u.Params, v)
	return v
}

func (u *corruptionUse) rowOperator() {
	rule := u.body.optional("rule")
	switch u.Operator {
	case plan.InsertRows:
		u.param("from", plan.ListOf(sourceRow(u.Part).Type()), "TABLE")
		rule = u.body.required("rule", `"Which rows the agent must drop."`)
		u.Invert = u.cellFunction(u.body.required("drop", `row.status == "test"`), invertRole, plan.BoolType, nil, nil)
	case plan.StaleVersions:
		u.param("from", plan.ListOf(sourceRow(u.Part).Type()), "TABLE")
		if u.chooseColumn(); u.Column != nil && (len(u.Part.Row.Keys()) == 0 || u.Column.Key || !slices.Contains(versionKinds, u.Column.Type.Kind)) {
			u.c.errorf(u.Span, "versions of a row share its key, and `column` tells which is the latest").
				Fixf("give the file a key, and name another column that is an int, date or timestamp")
		}
	case plan.TitleRows:
		u.param("lines", plan.ListOf(plan.StringType), `["Monthly export"]`)
	case plan.RenameColumns:
		names := u.param("names", plan.MapOf(plan.StringType, plan.ListOf(plan.StringType)), `{"quantity": ["qty", "units"]}`).Init
		for i := 0; names.Op == plan.OpMap && i < len(names.Args); i += 2 {
			if name, constant := names.Args[i].Literal.(string); constant {
				u.column(syntax.Name{Text: name, Span: names.Args[i].Span})
			}
		}
	}
	u.Rule = u.scope.as(textRole).text(rule)
}

var versionKinds = []plan.Kind{plan.Int, plan.Date, plan.Timestamp, plan.Invalid}

// chooseColumn reads `column`, which a file of one column may leave out.
func (u *corruptionUse) chooseColumn() {
	if len(u.Part.Row.Columns) == 1 && u.body.item("column") == nil {
		u.Column = u.Part.Row.Columns[0]
	} else if names := u.c.names(u.body.required("column", `"NAME"`)); len(names) == 1 {
		u.Column = u.column(names[0])
	} else if source := u.body.optional("column"); source != nil && !u.c.problems.HasErrors() {
		u.c.errorf(source.Span, "a corruption acts on one column").Fixf("name one, and write a `corrupt` for each")
	}
}

func (u *corruptionUse) column(name syntax.Name) *plan.Column {
	column := u.Part.Row.Column(name.Text)
	if column == nil {
		u.c.errorf(name.Span, "the input `%s` has no column `%s`", u.input.Name.Text, name.Text).Suggest(name.Text, u.Part.Row.ColumnNames())
	} else {
		u.c.index.Mention(name.Span, index.OfColumn(column))
	}
	return column
}
