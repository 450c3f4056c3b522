package gogen

import (
	"fmt"
	"strings"

	"github.com/tev/tev/lang/plan"
)

// externCall is the statements that call the family's own Go.
func (f *function) externCall(fn *plan.Fn) string {
	args := each(fn.Params, func(param *plan.Var) string {
		return convert(f.vars[param], param.Type, f.goType, (*plan.Type).ExternType)
	})
	call := fmt.Sprintf("extern.%s(%s)", fn.Extern.Symbol, strings.Join(args, ", "))
	if !fn.Extern.Fails {
		call += ", nil"
	}
	result := fn.Body.Type
	guarded := fmt.Sprintf("value.Extern(%q, func() (%s, error) {\nreturn %s\n})", fn.Name, result.ExternType(), call)
	return "return " + convert(guarded, result, (*plan.Type).ExternType, f.goType)
}

// convert passes a value between two spellings of its type. Lists are copied, so an extern cannot change one of ours.
func convert(value string, t *plan.Type, from, to func(*plan.Type) string) string {
	switch {
	case t.Kind == plan.Bytes:
		return to(t) + "(" + value + ")"
	case t.Kind != plan.List:
		return value
	case t.Elem.Kind != plan.List && t.Elem.Kind != plan.Bytes:
		return "slices.Clone(" + value + ")"
	}
	return fmt.Sprintf("value.Map(%s, func(x %s) %s { return %s })", value, from(t.Elem), to(t.Elem), convert("x", t.Elem, from, to))
}

func (g *generator) externFormats() string {
	if len(g.family.Formats) == 0 {
		return ""
	}
	return lines("func init() {", lines(each(g.family.Formats, func(f *plan.Format) string {
		return fmt.Sprintf("format.Extern(%q, %q, extern.%s, extern.%s)", f.Name, f.Doc, f.Encode, f.Decode)
	})...), "}")
}
