package expr

import (
	"slices"
	"strings"

	"github.com/tev/tev/lang/builtin"
	"github.com/tev/tev/lang/index"
	"github.com/tev/tev/lang/plan"
	"github.com/tev/tev/lang/syntax"
)

// Globals lists the built-in functions that are called with no receiver.
func (c *Checker) Globals(drawing bool) (names []string) {
	for function, all := range overloads() {
		if !function.method && !strings.ContainsAny(function.name[:1], "_-!@") && (drawing || !all[0].Draws()) {
			names = append(names, function.name)
		}
	}
	slices.Sort(names)
	return names
}

// Members lists the built-in methods and fields of a type.
func Members(t *plan.Type) (members []*builtin.Function) {
	for function, all := range overloads() {
		// The notation of signatures cannot ask for rows.
		switch {
		case !function.method, function.name == "with" && t.Kind != plan.Row:
		case function.name == "match" && t.Kind == plan.Row:
			members = append(members, all[0].Function)
		case t.Rows() != nil || !slices.Contains([]string{"get", "find", "match"}, function.name):
			for _, o := range accepting(all, t) {
				members = append(members, o.Function)
			}
		}
	}
	slices.SortStableFunc(members, func(a, b *builtin.Function) int {
		return strings.Compare(builtin.ShapeOf(a.Signature).Name, builtin.ShapeOf(b.Signature).Name)
	})
	return members
}

func (c *Checker) mentionBuiltIn(name syntax.Name, call *plan.Expr) {
	c.index.Mention(name.Span, index.Symbol{Kind: index.BuiltIn, Name: name.Text, Call: call})
}
