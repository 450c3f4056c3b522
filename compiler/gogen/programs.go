package gogen

import (
	"strconv"

	"github.com/tev/tev/lang/plan"
)

// outputEntry describes an output in `define`.
func (f *function) outputEntry(output *plan.Output) string {
	rows := func(e *plan.Expr) string {
		if e == nil {
			return ""
		}
		return lines("func() *table.Table {", f.mark(e.Span), "return "+f.table(e)+".Table", "}")
	}
	program := ""
	if p := output.Program; p != nil {
		program = block("&task.Program", fields(
			"Command", quote(p.Command), "Timeout", strconv.FormatInt(p.Timeout.Milliseconds(), 10)+"e6",
			"Source", rows(p.Source), "Cases", rows(p.Cases), "Examples", rows(p.Examples),
			"Want", "&t."+f.valueField(p.Want), "Started", "&t."+f.valueField(p.Started)))
	}
	return composite("", fields("Name", quote(output.Name), "Files", "t."+f.filesMethod(&output.File, "output"), "Start", rows(output.Start), "Program", program))
}

// results lists the tables that come from running programs.
func (g *generator) results() (all []*plan.Value) {
	for _, output := range g.family.Outputs {
		if output.Program != nil {
			all = append(all, output.Program.Want, output.Program.Started)
		}
	}
	return all
}
