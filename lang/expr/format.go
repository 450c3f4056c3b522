package expr

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cel.dev/cel-go/common/types"

	"github.com/tev/tev/lang/builtin"
	"github.com/tev/tev/lang/diag"
	"github.com/tev/tev/lang/plan"
)

// maxPrecision is the most decimals that a clause may ask for.
const maxPrecision = 100

var clausePattern = regexp.MustCompile(`(?s)%(?:\.([0-9]+))?(.?)`)

// format lowers "…".format([…]) to a concatenation, so that each argument keeps its own type.
func (r *resolver) format(site callSite) *plan.Expr {
	layout, constant := site.target.AsLiteral().(types.String)
	if !constant || len(site.args) != 1 {
		return r.misuse(site, `"%s has %d".format([name, count]), with the string and the list written out; for dates, day.format_as("DD.MM.YYYY")`)
	}
	nodes, isList := listElements(site.args[0])
	if !isList {
		return r.misuse(site, `"%s has %d".format([name, count]), with the list written out`)
	}
	var parts []*plan.Expr
	text, from := string(layout), 0
	for _, clause := range clausePattern.FindAllStringSubmatchIndex(text, -1) {
		parts, from = append(parts, Literal(text[from:clause[0]], plan.StringType, site.Span)), clause[1]
		precision := 6
		if clause[2] >= 0 {
			precision, _ = strconv.Atoi(text[clause[2]:clause[3]])
		}
		switch written := text[clause[0]:clause[1]]; {
		case written == "%%":
			parts = append(parts, Literal("%", plan.StringType, site.Span))
		case len(nodes) == 0 || precision > maxPrecision:
			r.problems.Errorf(site.Span, "the clause %s has no argument, or more than %d decimals", written, maxPrecision).Fixf("give one for each clause, and write %%%% for a percent sign")
			return Invalid(site.Span)
		default:
			parts, nodes = append(parts, r.clause(text[clause[4]:clause[5]], precision, r.typed(nodes[0], nil))), nodes[1:]
		}
	}
	if len(nodes) > 0 {
		r.problems.Errorf(r.at(nodes[0].ID()), "no clause of the format takes this argument").Fixf("add a %%s, or remove the argument")
	}
	return concat(append(parts, Literal(text[from:], plan.StringType, site.Span)), site.Span)
}

func (r *resolver) clause(verb string, precision int, e *plan.Expr) *plan.Expr {
	kind, upper := e.Type.Kind, strconv.FormatBool(verb == "X")
	radix := map[string]string{"b": "2", "o": "8", "x": "16", "X": "16"}[verb]
	float := map[string]string{"f": "value.FormatFixed", "e": "value.FormatScientific"}[verb]
	switch {
	case e.Type.Has(plan.Invalid):
		return Invalid(e.Span)
	case verb == "s" || verb == "d" && (kind == plan.Int || kind == plan.Double):
		return r.show(e)
	case float != "" && (kind == plan.Int || kind == plan.Double):
		return toText(float+"($0, "+strconv.Itoa(precision)+")", r.Call("double", false, e.Span, e))
	case radix != "" && kind == plan.Int:
		return toText("value.FormatRadix($0, "+radix+", "+upper+")", e)
	case radix == "16" && (kind == plan.String || kind == plan.Bytes):
		return toText("value.FormatHex(string($0), "+upper+")", e)
	case verb == "b" && kind == plan.Bool:
		return toText(`value.If($0, "1", "0")`, e)
	}
	r.problems.Errorf(e.Span, "the clause %%%s cannot print %s", verb, article(e.Type)).
		Fixf("the clauses are %%s, %%d, %%.2f, %%e, %%b, %%o, %%x and %%X; for a width use pad(x, 4)")
	return Invalid(e.Span)
}

// show is an expression as %s and {{ }} print it.
func (c *Checker) show(e *plan.Expr) *plan.Expr {
	each := func(t *plan.Type) *plan.Expr {
		v := &plan.Var{Name: "it", Type: t}
		return Lambda(c.show(Read(v, e.Span)), v)
	}
	switch t := e.Type; {
	case t.Kind == plan.String || t.Kind == plan.Invalid:
		return e
	case t.Kind == plan.Double:
		return toText("value.FormatDouble", e)
	case t.Kind == plan.Bytes:
		return toText("string($0)", e)
	case t.IsScalar():
		return c.Call("string", false, e.Span, e)
	case t.Kind == plan.List:
		return toText("value.FormatList", e, each(t.Elem))
	case t.Kind == plan.Map:
		return toText("value.FormatMap", e, each(t.Key), each(t.Elem))
	case t.Kind == plan.Optional:
		c.problems.Errorf(e.Span, "%s cannot be printed", article(t)).Fixf("say what to print when it is empty, with .orValue(…)")
	default:
		c.problems.Errorf(e.Span, "%s cannot be printed", article(t)).Fixf("print its fields")
	}
	return Invalid(e.Span)
}

func toText(goCall string, args ...*plan.Expr) *plan.Expr {
	return &plan.Expr{Op: plan.OpCall, Function: &builtin.Function{Go: goCall, Total: true}, Type: plan.StringType, Span: args[0].Span, Args: args}
}

// concat joins strings. It gives a literal when all of them are.
func concat(parts []*plan.Expr, at diag.Span) *plan.Expr {
	if !slices.ContainsFunc(parts, func(e *plan.Expr) bool { return e.Op != plan.OpLiteral }) {
		var text strings.Builder
		for _, part := range parts {
			text.WriteString(part.Literal.(string))
		}
		return Literal(text.String(), plan.StringType, at)
	}
	parts = slices.DeleteFunc(parts, func(e *plan.Expr) bool { return e.Op == plan.OpLiteral && e.Literal == "" })
	return &plan.Expr{Op: plan.OpConcat, Type: plan.StringType, Span: at, Args: parts}
}
