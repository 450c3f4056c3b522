package gogen

import (
	"fmt"
	"go/token"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tev/tev/lang/plan"
)

func literal(e *plan.Expr) code {
	text := fmt.Sprint(e.Literal)
	switch v := e.Literal.(type) {
	case string:
		if e.Type.Kind == plan.Bytes {
			return primary("value.Bytes(%q)", v)
		}
		return primary("%q", v)
	case float64:
		if v == 0 && math.Signbit(v) {
			return primary("math.Copysign(0, -1)") // Go has no constant for it
		}
		if text = strconv.FormatFloat(v, 'g', -1, 64); !strings.ContainsAny(text, ".e") {
			text += ".0"
		}
	}
	if text[0] == '-' {
		return code{text, token.UnaryPrec}
	}
	return primary("%s", text)
}

// collection is a list or a map. One that is constant is built once, for the whole program.
func (f *function) collection(e *plan.Expr) string {
	if !isConstant(e) || len(e.Args) == 0 {
		return f.builtCollection(e)
	}
	text := f.constantCollection(e, f.goType(e.Type))
	known := len(f.globals.given)
	name := f.globals.of(text, exported(f.site, map[plan.Op]string{plan.OpList: "list", plan.OpMap: "map"}[e.Op]))
	if len(f.globals.given) > known {
		f.constants = append(f.constants, name+" = "+text)
	}
	return name
}

func (f *function) constantCollection(e *plan.Expr, goType string) string {
	if e.Op == plan.OpLiteral {
		return literal(e).text
	}
	elements := each(e.Args, func(arg *plan.Expr) string { return f.constantCollection(arg, "") })
	if e.Op == plan.OpMap {
		elements = pairs(elements, "%s: %s")
	}
	return composite(goType, elements)
}

func (g *generator) constantVars() string {
	if len(g.constants) == 0 {
		return ""
	}
	return "// The lists and maps that are written out in the family.\nvar (\n" + lines(g.constants...) + "\n)"
}

func pairs(flat []string, layout string) (joined []string) {
	for pair := range slices.Chunk(flat, 2) {
		joined = append(joined, fmt.Sprintf(layout, pair[0], pair[1]))
	}
	return joined
}

// composite is a composite literal, on one line if it is short.
func composite(goType string, elements []string) string {
	if text := inline(goType, elements); len(text) <= 100 && !strings.Contains(text, "\n") {
		return text
	}
	return block(goType, elements)
}

func (f *function) builtCollection(e *plan.Expr) string {
	someOptional, stride := slices.Contains(e.Optional, true), 1
	if e.Op == plan.OpMap {
		stride = 2
	}
	var elements []string
	for i, arg := range e.Args {
		if someOptional && i%stride == stride-1 && !e.Optional[i/stride] {
			elements = append(elements, "value.Some("+f.typed(arg)+")")
		} else {
			elements = append(elements, f.value(arg))
		}
	}
	switch {
	case e.Op == plan.OpList && someOptional:
		return "value.Present(" + strings.Join(elements, ", ") + ")"
	case e.Op == plan.OpList || len(elements) == 0:
		return composite(f.goType(e.Type), elements)
	}
	build, held := "value.MapOf", e.Type.Elem
	if someOptional {
		build, held = "value.MapOfPresent", plan.OptionalOf(held)
	}
	entries := fmt.Sprintf("[]value.Entry[%s, %s]", f.goType(e.Type.Key), f.goType(held))
	return build + "(" + composite(entries, pairs(elements, "{Key: %s, Value: %s}")) + "...)"
}

func (f *function) rowLiteral(row *plan.RowType, columns []*plan.Column, values []*plan.Expr) string {
	var cells []string
	for i, column := range columns {
		cells = append(cells, f.member(row, column, "")+": "+f.value(values[i]))
	}
	return composite(f.rowName(row), cells)
}
