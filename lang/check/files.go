package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tev/tev/lang/expr"
	"github.com/tev/tev/lang/index"
	"github.com/tev/tev/lang/plan"
	"github.com/tev/tev/lang/syntax"
	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/task"
)

// formats lists the built-in formats and the family's own.
func (c *checker) formats() (names []string) {
	for _, builtIn := range format.BuiltIn {
		names = append(names, string(builtIn))
	}
	for _, own := range c.family.Formats {
		names = append(names, own.Name)
	}
	return names
}

// file checks what inputs and outputs have in common. It gives the scope of their values.
func (c *checker) file(file *plan.File, item *syntax.Item, body *block, r role) *scope {
	*file = plan.File{Decl: decl(item), Format: format.Format(item.Kind.Text)}
	formats := c.formats()
	if !slices.Contains(formats, item.Kind.Text) {
		c.errorf(item.Kind.Span, "there is no format `%s`", item.Kind.Text).Suggest(item.Kind.Text, formats)
	}
	for _, own := range c.family.Formats {
		c.index.Mention(item.Kind.Span, index.Symbol{Kind: "extern", Decl: own.Decl})
	}
	// The agent reads the paths, so they and the list of files depend on the world alone.
	text := c.scope(textRole)
	if len(item.Loops) > 0 {
		file.Each = text.loop(item.Loops[0])
		text = text.declare(file.Each)
	}
	file.Path, file.About = text.text(item.Path), text.text(body.required("about", `"What this file holds."`))
	if isFolder(file.Format) {
		file.Path = c.exprs.Concat(file.Path, "/")
	}
	if path, constant := file.Path.Literal.(string); constant && task.CheckPath(item.Keyword, path, isFolder(file.Format)) != nil {
		c.errorf(item.Path.Span, "%v", task.CheckPath(item.Keyword, path, isFolder(file.Format))).Fixf(`write it like "%s/%s.%s"`, item.Keyword, file.Name, file.Format)
	} else if file.Each != nil && !file.Path.Reads(file.Each) && !file.Path.Any(func(e *plan.Expr) bool { return e.Op == plan.OpInvalid }) {
		c.errorf(item.Path.Span, "every file of this %s would have the same path", item.Keyword).Fixf("put {{ %s }} into it", file.Each.Name)
	}

	s := c.scope(r).with(file.Each)
	if from := body.required("from", "TABLE"); from != nil && slices.Contains(formats, item.Kind.Text) {
		file.Parts = c.parts(file, from, s, body.item("line") != nil)
	}
	if columns := body.optional("columns"); columns != nil && len(file.Parts) > 0 {
		c.chooseColumns(file, columns, item.Keyword)
	}
	return s
}

// parts checks `from`. It gives none if any has a mistake.
func (c *checker) parts(file *plan.File, from *syntax.Expr, s *scope, lined bool) (parts []*plan.Part) {
	if file.Format != format.SQLite {
		e := s.check(from, nil)
		if !lined && (file.Format == format.Text || file.Format == format.Bytes) {
			e = c.wholeFile(file, e)
		}
		if isFolder(file.Format) {
			c.requireTree(e, e.Type.Rows())
		}
		if part := c.part(file, e); part != nil {
			return []*plan.Part{part}
		}
		return nil
	}
	elements := c.exprs.Elements(from, s)
	if len(elements) == 0 {
		c.errorf(from.Span, "a database needs a table").Fixf("list them: `from = [a, b]`")
	}
	for i, e := range elements {
		part := c.part(file, e)
		switch {
		case part == nil:
			return nil
		case part.Record || len(elements) > 1 && e.Op != plan.OpValue:
			c.errorf(e.Span, "a database holds named tables").Fixf("declare this with `table`, and list its name")
			return nil
		case strings.HasPrefix(strings.ToLower(part.Name), "sqlite_") || slices.ContainsFunc(parts, func(p *plan.Part) bool { return strings.EqualFold(p.Name, part.Name) }):
			c.errorf(e.Span, "SQLite cannot hold a table named `%s` here", part.Name).Fixf("give each table its own name, not starting with sqlite_")
		}
		part.Index, parts = i, append(parts, part)
	}
	return parts
}

func (c *checker) part(file *plan.File, from *plan.Expr) *plan.Part {
	part := &plan.Part{Name: file.Name, From: from, Row: from.Type.Rows()}
	if from.Op == plan.OpValue {
		part.Name = from.Value.Name
	}
	switch {
	case from.Type.Has(plan.Invalid):
		return nil
	case from.Type.Kind == plan.Row && slices.Contains(format.BuiltIn, file.Format):
		part.Record, part.Row = true, from.Type.Row
	case from.Op == plan.OpLiteral && c.values.byName[fmt.Sprint(from.Literal)] != nil:
		c.errorf(from.Span, "`from` takes a table, not a table's name").Fixf("remove the quotes: `from = %s`", from.Literal)
		return nil
	case part.Row == nil:
		c.errorf(from.Span, "a %s file is made from a table or a record, not from a value of type %s", file.Format, from.Type).Fixf("declare a `table` or `record` that holds it")
		return nil
	}
	return part
}

// wholeFile wraps the content of a text or bytes file in a record, whose one column is named after the format.
func (c *checker) wholeFile(file *plan.File, content *plan.Expr) *plan.Expr {
	column := &plan.Column{Name: string(file.Format), Span: file.Span, Type: plan.StringType, Doc: "the whole file"}
	if file.Format == format.Bytes {
		column.Type = plan.BytesType
	}
	row := c.madeType(file, []*plan.Column{column})
	return &plan.Expr{Op: plan.OpRow, Type: row.Type(), Span: content.Span, Columns: row.Columns, Args: []*plan.Expr{c.exprs.Expect(content, column.Type)}}
}

func (c *checker) madeType(file *plan.File, columns []*plan.Column) *plan.RowType {
	row := &plan.RowType{Name: file.Name + "_file", Span: file.Span, Columns: columns}
	c.family.Types = append(c.family.Types, row)
	return row
}

// chooseColumns narrows a file's rows to a type of their own.
func (c *checker) chooseColumns(file *plan.File, source *syntax.Expr, keyword string) {
	part, names := file.Parts[0], c.names(source)
	if len(file.Parts) > 1 || len(names) == 0 || isFolder(file.Format) {
		c.errorf(source.Span, "`columns` lists some columns of a file with one table").Fixf("remove it, or name at least one column")
		return
	}
	var chosen, copies []*plan.Column
	for i, name := range names {
		column := part.Row.Column(name.Text)
		if column == nil || slices.Contains(chosen, column) {
			c.errorf(name.Span, "`%s` has no column `%s`, or it is listed twice", part.Row.Name, name.Text).Suggest(name.Text, part.Row.ColumnNames())
			file.Parts = nil
			return
		}
		c.index.Mention(name.Span, index.OfColumn(column))
		narrowed := *column
		narrowed.Index = i
		chosen, copies = append(chosen, column), append(copies, &narrowed)
		if target, refers := c.references[column]; refers {
			c.references[&narrowed] = target
		}
	}
	if slices.ContainsFunc(part.Row.Keys(), func(key *plan.Column) bool { return !slices.Contains(chosen, key) }) {
		for _, column := range copies {
			column.Key, column.Surrogate = false, false
		}
	}
	whole := &plan.Var{Name: "row", Type: part.Row.Type(), Init: part.From}
	if part.Row = c.madeType(file, copies); keyword == "input" {
		return // corruptions pick their rows by the hidden columns too
	}
	row := &plan.Expr{Op: plan.OpRow, Type: part.Row.Type(), Span: source.Span, Columns: copies}
	for _, column := range chosen {
		row.Args = append(row.Args, expr.Select(expr.Read(whole, source.Span), column))
	}
	if part.Record {
		part.From = expr.Bind(whole, row)
	} else {
		whole.Init, part.From = nil, c.exprs.Call("map", true, source.Span, part.From, expr.Lambda(row, whole))
	}
}

func (c *checker) output(declared *symbol) *plan.Output {
	attributes := map[format.Format][]string{format.Tree: {"start", "answer"}, format.Program: {"start", "run", "cases", "examples", "timeout"}}[format.Format(declared.Kind.Text)]
	if attributes == nil {
		attributes = []string{"columns", "ordered", "answer"}
	}
	output, body := &plan.Output{}, c.block(declared.Item, append([]string{"about", "from"}, attributes...))
	if s := c.file(&output.File, declared.Item, body, outputRole); isFolder(output.Format) {
		c.folderOutput(output, body, s)
	}
	output.Ordered = literal[bool](c, body.optional("ordered"), plan.BoolType)
	answer := literal[string](c, body.optional("answer"), plan.StringType)
	if output.AnyAnswer = answer == "any"; answer != "" && answer != "any" && answer != "exact" {
		c.errorf(body.optional("answer").Span, "there is no answer %q", answer).Fixf(`write "exact" or "any"`)
	}
	if output.Ordered && output.Format == format.SQLite {
		c.errorf(body.optional("ordered").Span, "the rows of a database have no order").Fixf("add a column for the rank")
	}
	for _, part := range output.Parts {
		c.requireFair(part.Row)
		if !part.Record && !output.Ordered && len(part.Row.Keys()) == 0 {
			c.errorf(part.From.Span, "the rows of the output `%s` have no key to be paired by", output.Name).
				Fixf("put `key` before the columns that tell them apart, keep those in `columns`, or set `ordered = true`")
		}
	}
	return output
}

// requireFair marks a type as graded, and makes sure that the agent can be told all about it.
func (c *checker) requireFair(row *plan.RowType) {
	row.Graded = true
	for _, column := range row.Columns {
		inner := column.Type.Innermost()
		if column.Doc == "" && inner.Kind != plan.Invalid {
			c.errorf(column.Span, "the column `%s` is graded, but the agent is not told what it holds", column.Name).
				Fixf(`describe it after its type: %s: %s "what it holds"`, column.Name, column.Type)
		}
		if inner.Kind == plan.Double && !column.HasTolerance {
			c.errorf(column.Span, "the column `%s` is graded, but states no tolerance", column.Name).Fixf("write `%s within 0.01`, or `within 1%%`", column.Type)
		}
		if inner.Kind == plan.Row && !inner.Row.Graded {
			c.requireFair(inner.Row)
		}
	}
}

func (c *checker) input(declared *symbol) *plan.Input {
	input := &plan.Input{}
	body := c.block(declared.Item, []string{"about", "from", "columns", "shuffle", "line", "rule", "decoy"}, "corrupt")
	s := c.file(&input.File, declared.Item, body, inputRole)
	if input.Format == format.Program {
		c.errorf(declared.Kind.Span, "only an output is a program").Fixf("give the agent its files as a `tree`")
	}
	input.Rules = body.rules(s.as(textRole))
	input.Shuffle = literal[bool](c, body.optional("shuffle"), plan.BoolType)
	input.Decoy = literal[bool](c, body.optional("decoy"), plan.BoolType)
	if len(input.Parts) == 0 {
		return input
	}
	if line := body.optional("line"); line != nil {
		if input.Format != format.Text {
			c.errorf(line.Span, "only a text file is laid out by `line`").Fixf("remove it, or change the format to text")
		}
		input.LineRow = textRow(input.Parts[0])
		input.Line = s.as(textRole).with(input.LineRow).text(line)
	}
	c.corruptions(input, declared, body.all("corrupt"), s)
	return input
}

func textRow(part *plan.Part) *plan.Var {
	return &plan.Var{Name: "row", Type: &plan.Type{Kind: plan.TextRow, Row: part.Row}}
}
