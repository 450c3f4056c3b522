package gogen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tev/tev/lang/plan"
)

var plainTypes = map[plan.Kind]string{
	plan.Bool: "bool", plan.Int: "int64", plan.Double: "float64", plan.String: "string", plan.Bytes: "value.Bytes", plan.Date: "value.Date",
	plan.Timestamp: "value.Timestamp", plan.Duration: "value.Duration", plan.TextRow: "damage.Row", plan.Match: "score.Result",
}

func (g *generator) goType(t *plan.Type) string {
	switch t.Kind {
	case plan.List:
		return "[]" + g.goType(t.Elem)
	case plan.Map:
		return "map[" + g.goType(t.Key) + "]" + g.goType(t.Elem)
	case plan.Optional:
		return "value.Optional[" + g.goType(t.Elem) + "]"
	case plan.Group:
		return "value.Group[" + g.goType(t.Key) + ", " + g.goType(t.Elem) + "]"
	case plan.Row:
		return "*" + g.rowName(t.Row)
	}
	return plainTypes[t.Kind]
}

func (g *generator) rowName(row *plan.RowType) string {
	return g.globals.of(row, exported(row.Name, "row"))
}

func (g *generator) tableType(row *plan.RowType) string { return "table.Of[" + g.rowName(row) + "]" }

// member names a column's field, or with a use such as "get" one of its methods.
func (g *generator) member(row *plan.RowType, column *plan.Column, use string) string {
	if g.columns[row] == nil {
		g.columns[row] = newNamer(nil, "Describe", "absent", "equal")
	}
	if use == "" {
		return g.columns[row].of(column, exported(column.Name))
	}
	return g.columns[row].of(role{column, use}, unexported(use, column.Name))
}

func (g *generator) rowTypes() string {
	// A type's equality calls that of the types that it holds, which come before it.
	equalities := map[*plan.RowType]string{}
	for _, row := range slices.Backward(g.family.Types) {
		if g.compared[row] {
			equalities[row] = g.equalMethod(row)
		}
	}
	return join(each(g.family.Types, func(row *plan.RowType) string {
		return join(g.structType(row), g.describeMethod(row), join(each(row.Columns, func(c *plan.Column) string { return g.getter(row, c) })...), equalities[row])
	})...)
}

func (g *generator) structType(row *plan.RowType) string {
	return lines(
		g.doc(row.Decl, "%s is a row of %s", g.rowName(row), row.Name),
		fmt.Sprintf("type %s struct {\nabsent [%d]byte\n", g.rowName(row), (len(row.Columns)+7)/8),
		lines(each(row.Columns, func(c *plan.Column) string { return g.member(row, c, "") + " " + g.goType(c.Type) })...),
		"}")
}

func (g *generator) describeMethod(row *plan.RowType) string {
	columns := each(row.Columns, func(c *plan.Column) string {
		references := ""
		if c.References != nil {
			references = c.References.Name
		}
		return inline("", fields(
			"Name", quote(c.Name), "Header", quote(c.Header), "Key", strconv.FormatBool(c.Key), "Surrogate", strconv.FormatBool(c.Surrogate),
			"References", quote(references), "Within", strconv.FormatFloat(c.Within, 'g', -1, 64), "Relative", strconv.FormatBool(c.Relative), "Doc", quote(c.Doc)))
	})
	return fmt.Sprintf("func (*%s) Describe() (string, []table.Column) {\nreturn %q, %s\n}", g.rowName(row), row.Name, block("[]table.Column", columns))
}

// absentTest is the condition that a row, which may come from the agent, lacks a cell.
func absentTest(row string, column *plan.Column, test string) string {
	return fmt.Sprintf("%s.absent[%d]&(1<<%d) %s 0", row, column.Index/8, column.Index%8, test)
}

func (g *generator) getter(row *plan.RowType, column *plan.Column) string {
	if !g.getters[column] {
		return ""
	}
	return fmt.Sprintf("func (r *%s) %s() %s {\nif %s {\ntable.Lacks(%q)\n}\nreturn r.%s\n}",
		g.rowName(row), g.member(row, column, "get"), g.goType(column.Type), absentTest("r", column, "!="), column.Name, g.member(row, column, ""))
}

// equalMethod compares two rows. A row with an absent cell equals none, so that it cannot pass for one that holds a zero.
func (g *generator) equalMethod(row *plan.RowType) string {
	var tests []string
	if row.Graded {
		tests = append(tests, fmt.Sprintf("a.absent == [%d]byte{} && b.absent == a.absent", (len(row.Columns)+7)/8))
	}
	for _, column := range row.Columns {
		field := g.member(row, column, "")
		tests = append(tests, g.equal(column.Type, "a."+field, "b."+field))
	}
	return fmt.Sprintf("func (a *%[1]s) equal(b *%[1]s) bool {\nreturn %s\n}", g.rowName(row), strings.Join(tests, " &&\n"))
}

// comparesAsGo reports whether Go's == is the language's.
func comparesAsGo(t *plan.Type) bool {
	return t.IsScalar() || t.Kind == plan.Match || t.Kind == plan.TextRow || t.Kind == plan.Optional && comparesAsGo(t.Elem)
}

// equal tests two operands of one type.
func (g *generator) equal(t *plan.Type, a, b string) string {
	switch {
	case comparesAsGo(t):
		return a + " == " + b
	case t.Kind == plan.Row:
		g.compared[t.Row] = true
		return a + ".equal(" + b + ")"
	case t.Kind == plan.Group:
		return g.equalFunc(t) + "(" + a + ", " + b + ")"
	}
	function := map[plan.Kind]string{plan.List: "slices.EqualFunc", plan.Map: "maps.EqualFunc", plan.Optional: "value.EqualOptionals"}[t.Kind]
	if comparesAsGo(t.Elem) {
		return fmt.Sprintf("%s(%s, %s)", strings.TrimSuffix(function, "Func"), a, b)
	}
	return fmt.Sprintf("%s(%s, %s, %s)", function, a, b, g.equalFunc(t.Elem))
}

func (g *generator) equalFunc(t *plan.Type) string {
	var test string
	switch {
	case comparesAsGo(t):
		return "value.Equal[" + g.goType(t) + "]"
	case t.Kind == plan.Row:
		g.compared[t.Row] = true
		return "(" + g.goType(t) + ").equal"
	case t.Kind == plan.Group:
		test = "a.Key == b.Key && " + g.equal(plan.ListOf(t.Elem), "a.Rows", "b.Rows")
	default:
		test = g.equal(t, "a", "b")
	}
	return fmt.Sprintf("func(a, b %s) bool { return %s }", g.goType(t), test)
}

func (g *generator) compareFunc(t *plan.Type) string {
	switch t.Kind {
	case plan.Bool:
		return "value.CompareBools"
	case plan.Timestamp:
		return "value.CompareTimestamps"
	}
	return "value.CompareOrdered[" + g.goType(t) + "]"
}
