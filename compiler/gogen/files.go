package gogen

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tev/tev/lang/plan"
	"github.com/tev/tev/stdlib/format"
)

func formatName(f format.Format) string {
	switch {
	case !slices.Contains(format.BuiltIn, f):
		return quote(string(f))
	case f == format.SQLite:
		return "format.SQLite"
	case slices.Contains([]format.Format{format.TSV, format.JSONL, format.YAML}, f):
		return "format." + strings.ToUpper(string(f))
	}
	return "format." + exported(string(f))
}

func (g *generator) filesMethod(file *plan.File, keyword string) string {
	return g.members.of(file, unexported(file.Name, keyword))
}

func (g *generator) defectsField(input *plan.Input) string {
	return g.members.of(role{input, "defects"}, exported(input.Name, "defects"))
}

func (g *generator) restoredField(input *plan.Input, part *plan.Part) string {
	return g.members.of(role{part, "restored"}, unexported("restored", input.Name))
}

func (g *generator) wantField(output *plan.Output, part *plan.Part) string {
	return g.members.of(role{part, "want"}, unexported("want", output.Name))
}

// pathMethod names the method that gives a file's path for one element of its `for`.
func (g *generator) pathMethod(file *plan.File) string {
	if !slices.Contains(g.pathFuncs, file) {
		g.pathFuncs = append(g.pathFuncs, file)
	}
	return g.members.of(role{file, "path"}, unexported(file.Name, "path"))
}

func (g *generator) pathFunc(file *plan.File) string {
	f := g.newFunction()
	f.site = "path"
	return f.method("", g.pathMethod(file), "("+f.parameter(file.Each)+") string", g.mark(file.Span), f.result(file.Path))
}

// eachFile is the statements that return one file, or one for each element of the `for`.
func (f *function) eachFile(file *plan.File, goType string, describe func(path string) (before, literal string)) string {
	elementType := strings.Replace(goType, "*", "&", 1)
	if file.Each == nil {
		before, literal := describe(f.value(file.Path))
		return lines(f.mark(file.Span), before, "return []"+goType+"{"+literal+"}")
	}
	files, path := f.names.fresh("files"), f.names.fresh("path")
	loop := f.loop(file.Each, file.Path)
	before, literal := describe(path)
	return lines("var "+files+" []"+goType, loop, fmt.Sprintf("%s := t.%s(%s)", path, f.pathMethod(file), f.vars[file.Each]), before,
		fmt.Sprintf("%[1]s = append(%[1]s, %s%s)", files, elementType, literal), "}", "return "+files)
}

func partLiteral(goType string, part *plan.Part, table string) string {
	return inline(goType, fields("Name", quote(part.Name), "Record", strconv.FormatBool(part.Record), "Table", table+".Table"))
}

func (g *generator) output(output *plan.Output) string {
	f, name := g.newFunction(), g.filesMethod(&output.File, "output")
	f.site = output.Name
	for _, part := range output.Parts {
		if output.Each != nil {
			f.setup = append(f.setup, fmt.Sprintf("t.%s = %s{}", g.wantField(output, part), g.wantType(output, part)))
		}
	}
	body := f.eachFile(&output.File, "grade.Output", func(path string) (string, string) {
		var before, parts []string
		for _, part := range output.Parts {
			want := g.want(output, part)
			if output.Each != nil {
				want += "[" + path + "]"
			}
			switch {
			case keptAsItIs(output, part):
			case part.Record:
				before = append(before, fmt.Sprintf("%s = table.New(%q, %s)", want, part.Name, f.value(part.From)))
			default:
				before = append(before, fmt.Sprintf("%s = table.Unique(%q, %s)", want, part.Name, f.value(part.From)))
			}
			parts = append(parts, partLiteral("", part, want))
		}
		return lines(before...), block("", fields(
			"Name", quote(output.Name), "Path", path, "About", f.value(output.About), "Format", formatName(output.Format),
			"Parts", composite("[]format.Part", parts), "Ordered", strconv.FormatBool(output.Ordered), "AnyAnswer", strconv.FormatBool(output.AnyAnswer)))
	})
	return f.method(g.doc(output.Decl, "%s is the output %s", name, output.Name), name, "() []grade.Output", body)
}

func (g *generator) wantType(output *plan.Output, part *plan.Part) string {
	if output.Each != nil {
		return "map[string]" + g.tableType(part.Row)
	}
	return g.tableType(part.Row)
}

func (g *generator) input(input *plan.Input) string {
	f, name := g.newFunction(), g.filesMethod(&input.File, "input")
	body := f.eachFile(&input.File, "*damage.File", func(path string) (string, string) {
		before, line := "", ""
		if input.Each != nil {
			before = "draws.Row++"
		}
		f.site = "from"
		parts := each(input.Parts, func(part *plan.Part) string {
			shown := ""
			if part.Row != part.From.Type.Innermost().Row {
				shown = "table.TypeOf[*" + g.rowName(part.Row) + "]()"
			}
			return inline("", fields("Part", partLiteral("format.Part", part, f.table(part.From)), "Shown", shown))
		})
		if input.Line != nil {
			line = f.closure(f.parameter(input.LineRow), "string", f.result(input.Line))
		}
		corruptions := each(input.Corruptions, func(c *plan.Corruption) string {
			if input.Each == nil {
				return "t." + g.corruptionMethod(input, c)
			}
			return fmt.Sprintf("func(draws *random.Source) damage.Corruption { return t.%s(draws, %s) }", g.corruptionMethod(input, c), f.vars[input.Each])
		})
		return before, block("", fields(
			"Path", path, "About", f.value(input.About), "Format", formatName(input.Format), "Parts", composite("[]damage.Part", parts),
			"Rules", listOrNothing("[]string", each(input.Rules, f.value)), "Shuffle", strconv.FormatBool(input.Shuffle), "Line", line,
			"Corruptions", listOrNothing("[]func(*random.Source) damage.Corruption", corruptions)))
	})
	return join(
		f.method(g.doc(input.Decl, "%s is the input %s", name, input.Name), name, buildSignature+" []*damage.File", body),
		join(each(input.Corruptions, func(c *plan.Corruption) string { return g.corruption(input, c) })...))
}

func (g *generator) corruptionMethod(input *plan.Input, c *plan.Corruption) string {
	return g.members.of(c, unexported("corrupt", input.Name, c.Name))
}

func (g *generator) corruption(input *plan.Input, c *plan.Corruption) string {
	f, name, params := g.newFunction(), g.corruptionMethod(input, c), "draws *random.Source"
	if input.Each != nil {
		params += ", " + f.parameter(input.Each)
	}
	vars := c.Params
	if c.Operator == plan.CellOperator {
		vars = needed(vars, c.Rule, c.Apply, c.Invert)
	}
	var statements []string
	for _, v := range vars {
		f.site = v.Name
		statements = append(statements, g.mark(v.Init.Span), f.define(v))
	}
	attribute := func(name string, e *plan.Expr, write func(*plan.Expr) string) string {
		if f.site = name; e == nil {
			return ""
		}
		return write(e)
	}
	rate := attribute("rate", c.Rate, f.value)
	if rate == "" {
		rate = "1"
	}
	literal := block("damage.Corruption", fields(
		"Part", strconv.Itoa(c.Part.Index),
		"Rule", attribute("rule", c.Rule, f.value),
		"Off", attribute("when", c.When, func(e *plan.Expr) string { return "!" + f.operand(e) }),
		"Rate", rate,
		"Where", attribute("where", c.Where, func(e *plan.Expr) string { return "damage.Where(" + f.placedLambda(e) + ")" }),
		"Operator", f.operator(c)))
	return f.method(g.doc(c.Decl, "%s is the corruption %s of %s", name, c.Name, input.Name), name, "("+params+") damage.Corruption",
		lines(statements...), g.mark(c.Span), "return "+literal)
}

// placedLambda is a lambda whose failures point at its own source.
func (f *function) placedLambda(e *plan.Expr) string {
	return f.lambda(e, always(false), func(body *plan.Expr) string { return lines(f.mark(body.Span), f.result(body)) })
}

func (f *function) operator(c *plan.Corruption) string {
	param := func() string { return f.operand(&plan.Expr{Op: plan.OpVar, Var: c.Params[0], Type: c.Params[0].Type}) }
	f.site = "apply"
	switch c.Operator {
	case plan.CellOperator:
		return block("damage.Cell", []string{"Column: " + strconv.Itoa(c.Column.Index), "Apply: " + f.placedLambda(c.Apply), "Invert: " + f.placedLambda(c.Invert)})
	case plan.InsertRows:
		return block("damage.InsertRows", []string{"From: table.Erase(" + param() + ")", "Drop: " + f.placedLambda(c.Invert)})
	case plan.StaleVersions:
		return fmt.Sprintf("damage.StaleVersions{From: table.Erase(%s), Column: %d}", param(), c.Column.Index)
	case plan.TitleRows:
		return "damage.TitleRows{Lines: " + param() + "}"
	case plan.RenameColumns:
		return "damage.RenameColumns{Names: " + param() + "}"
	}
	return "damage." + exported(string(c.Operator)) + "{}"
}
