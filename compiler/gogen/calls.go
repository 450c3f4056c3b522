package gogen

import (
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/tev/tev/lang/plan"
)

var (
	placeholder = regexp.MustCompile(`\$(?:[0-9]|rand|(?:eq|cmp)\([A-Z]\)|[A-Z])`)
	// binaryTemplate finds an operator between two arguments, such as the one in "float64($0 * $1)".
	binaryTemplate  = regexp.MustCompile(`\$0 (\S+) \$1`)
	binaryOperators = map[string]token.Token{}
)

func init() {
	for operator := token.ADD; operator <= token.GEQ; operator++ {
		binaryOperators[operator.String()] = operator
	}
}

// call fills in the Go template of a built-in function.
func (f *function) call(e *plan.Expr) code {
	if e.Function.Go == "!$0" && e.Args[0].Op == plan.OpEqual {
		return f.equality(e.Args[0], true)
	}
	template, args := e.Function.Go, f.arguments(e)
	if !strings.Contains(template, "$") {
		return primary("%s(%s)", template, strings.Join(each(args, func(arg code) string { return arg.text }), ", "))
	}
	result := code{binding: token.HighestPrec}
	if strings.ContainsAny(template[:1], "!-") {
		result.binding = token.UnaryPrec
	}
	if found := binaryTemplate.FindStringSubmatch(template); found != nil {
		joined := infix(args[0], binaryOperators[found[1]], args[1])
		if found[0] == template {
			return joined
		}
		template, args = strings.Replace(template, found[0], "$0", 1), []code{joined}
	}
	from := 0
	for _, at := range placeholder.FindAllStringIndex(template, -1) {
		// An argument that is not alone between brackets and commas is an operand of something.
		alone := at[0] > 0 && strings.Contains("( ", template[at[0]-1:at[0]]) && at[1] < len(template) && strings.Contains("),", template[at[1]:at[1]+1])
		result.text += template[from:at[0]] + f.fill(e, template[at[0]+1:at[1]], args, alone)
		from = at[1]
	}
	result.text += template[from:]
	return result
}

func (f *function) fill(e *plan.Expr, name string, args []code, alone bool) string {
	switch {
	case name == "rand":
		return f.stream()
	case strings.HasPrefix(name, "eq("):
		return f.equalFunc(e.TypeArgs[name[3:4]])
	case strings.HasPrefix(name, "cmp("):
		return f.compareFunc(e.TypeArgs[name[4:5]])
	case name[0] >= 'A':
		return f.goType(e.TypeArgs[name])
	case alone:
		return args[name[0]-'0'].text
	}
	return args[name[0]-'0'].atLeast(token.HighestPrec)
}

func (f *function) arguments(e *plan.Expr) []code {
	suspect := f.isSuspect(e)
	args := each(e.Args, func(arg *plan.Expr) code {
		switch {
		case arg.Op == plan.OpLambda:
			return primary("%s", f.lambda(arg, always(suspect), f.result))
		case arg.Op == plan.OpLiteral && isTypeArg(e, arg.Type):
			return primary("%s", f.typed(arg))
		}
		return f.expr(arg)
	})
	// Go computes with constants exactly, and refuses to overflow or divide by zero; the language rounds at each step.
	if e.Type.Kind == plan.Double && strings.Contains(e.Name, "_") && !strings.Contains(e.Name, "[") && e.Function.Total && len(args) > 0 &&
		e.Args[0].Type.Kind == plan.Double && mayBeGoConstant(e) {
		args[0] = primary("value.Double(%s)", args[0].text)
	}
	return args
}

func isTypeArg(e *plan.Expr, t *plan.Type) bool {
	for _, bound := range e.TypeArgs {
		if bound.Equal(t) {
			return t.Kind == plan.Int
		}
	}
	return false
}

func (f *function) callFn(e *plan.Expr) code {
	args := each(e.Args, f.value)
	if e.Fn.Draws {
		args = slices.Insert(args, 0, f.stream())
	}
	return primary("t.%s(%s)", f.fnMethod(e.Fn), strings.Join(args, ", "))
}

func (f *function) sort(e *plan.Expr) code {
	args := []string{f.value(e.Args[0]), "nil"}
	if e.Strict {
		args[1] = f.equalFunc(e.Args[0].Type.Elem)
	}
	for _, key := range e.Args[1:] {
		args = append(args, fmt.Sprintf("\nvalue.By(%s, %s)", f.lambda(key, always(f.isSuspect(e)), f.result), f.compareFunc(key.Type.Elem)))
	}
	return primary("value.%s(%s)", exported(e.Name), strings.Join(args, ", "))
}

func (f *function) get(e *plan.Expr) code {
	verb, row, keys := "Get", e.Args[0].Type.Rows(), e.Args[1:]
	if e.Type.Kind == plan.Optional {
		verb = "Find"
	}
	table := f.table(e.Args[0])
	if kind := keys[0].Type.Kind; len(keys) == 1 && (kind == plan.Int || kind == plan.String) {
		return primary("%s.%s%s(%s)", table, verb, exported(keys[0].Type.String()), f.value(keys[0]))
	}
	return primary("%s.%s(%s)", table, verb, f.rowLiteral(row, row.Keys(), keys))
}
