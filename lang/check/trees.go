package check

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/tev/tev/lang/diag"
	"github.com/tev/tev/lang/expr"
	"github.com/tev/tev/lang/plan"
	"github.com/tev/tev/lang/syntax"
	"github.com/tev/tev/stdlib/format"
)

// fileType is declared in every family that does not have a `file` of its own.
var fileType = sync.OnceValue(func() *syntax.Item {
	const source = `tev 1 type file {
		key path: string "its path in the folder"
		content: string "its text"
		mode: string "its permissions, in octal"
	}`
	return syntax.Parse(diag.NewFile("(built in) file.tev", []byte(source)), &diag.List{})[0]
})

func isFolder(f format.Format) bool { return f == format.Tree || f == format.Program }

// Files implements [expr.Scope]. The folder's files become the body of a function, so that they stand once in the Go.
func (s *scope) Files(dir syntax.Name) *plan.Expr {
	c, name := s.c, "files "+path.Clean(dir.Text)
	at := slices.IndexFunc(c.family.Fns, func(fn *plan.Fn) bool { return fn.Name == "files" && fn.Comment == name })
	if at < 0 {
		body := c.folderRows(dir)
		if body == nil {
			return expr.Invalid(dir.Span)
		}
		at, c.family.Fns = len(c.family.Fns), append(c.family.Fns, &plan.Fn{Name: "files", Span: dir.Span, Comment: name, Body: body})
	}
	return &plan.Expr{Op: plan.OpCallFn, Fn: c.family.Fns[at], Type: c.family.Fns[at].Body.Type, Span: dir.Span}
}

func (c *checker) folderRows(dir syntax.Name) *plan.Expr {
	if own := c.types.byName["file"]; own.Item != fileType() {
		c.errorf(dir.Span, "`files` gives rows of the built-in type `file`, which this family hides").Fixf("rename yours").Notef(own.Name.Span, "declared here")
		return nil
	}
	files, err := c.folder.Tree(dir.Text)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		c.errorf(dir.Span, "the folder %q cannot be used: %v", dir.Text, err).Fixf("keep only the plain files that the task needs in it")
		return nil
	}
	if err != nil || len(files) == 0 {
		mistake := c.errorf(dir.Span, "the family has no folder %q with files in it", dir.Text).Fixf("name a folder beside the .tev files")
		if err != nil {
			mistake.Message += ": " + err.Error()
		}
		return nil
	}
	row := c.types.find(syntax.Name{Text: "file", Span: dir.Span})
	list := &plan.Expr{Op: plan.OpList, Type: plan.ListOf(row.Type()), Span: dir.Span, Optional: make([]bool, len(files))}
	for _, file := range files {
		if !utf8.ValidString(file.Text) {
			c.errorf(dir.Span, "%s is not UTF-8 text", path.Join(dir.Text, file.Name)).Fixf("save it as UTF-8, or remove it")
		}
		c.family.Borrowed[path.Join(dir.Text, file.Name)] = []byte(file.Text)
		// A mode on disk would not survive every checkout, so a script is known by its first line.
		mode := "644"
		if strings.HasPrefix(file.Text, "#!") {
			mode = "755"
		}
		cells := &plan.Expr{Op: plan.OpRow, Type: row.Type(), Span: dir.Span, Columns: row.Columns}
		for _, text := range []string{file.Name, file.Text, mode} {
			cells.Args = append(cells.Args, expr.Literal(text, plan.StringType, dir.Span))
		}
		list.Args = append(list.Args, cells)
	}
	return list
}

// requireTree makes sure that some rows are files.
func (c *checker) requireTree(e *plan.Expr, row *plan.RowType) {
	if e.Type.Has(plan.Invalid) {
		return
	}
	var columns []string
	for i := 0; row != nil && i < len(row.Columns); i++ {
		column := row.Columns[i]
		columns = append(columns, map[bool]string{true: "key "}[column.Key]+header(column)+": "+column.Type.String())
	}
	slices.Sort(columns)
	if e.Type.Kind != plan.List || strings.Join(columns, ", ") != "content: string, key path: string, mode: string" {
		c.errorf(e.Span, "a folder is a table of files, not a value of type %s", e.Type).Fixf("give it the columns `key path: string`, `content: string` and `mode: string`, as the type `file` has")
	}
}

// folderOutput checks what is particular to a tree or a program.
func (c *checker) folderOutput(output *plan.Output, body *block, s *scope) {
	if output.Each != nil && (output.Format == format.Program || body.item("start") != nil) {
		c.errorf(output.Each.Span, "an output with `start` or `cases` has one folder").Fixf("remove `for`")
		return
	}
	// The agent is given these files, so they depend on the world alone.
	if output.Start = s.as(textRole).check(body.optional("start"), nil); output.Start != nil {
		c.requireTree(output.Start, output.Start.Type.Rows())
	}
	if output.Format != format.Program {
		return
	}
	program := &plan.Program{Command: literal[string](c, body.required("run", `"python3 main.py"`), plan.StringType), Timeout: 2 * time.Second}
	if source := body.optional("timeout"); source != nil {
		var err error
		if program.Timeout, err = time.ParseDuration(literal[string](c, source, plan.StringType)); err != nil || program.Timeout < time.Second || program.Timeout > time.Minute {
			c.errorf(source.Span, "a case's timeout is from 1 to 60 seconds").Fixf(`write it as "2s"`)
		}
	}
	program.Cases = s.check(body.required("cases", "TABLE"), nil)
	parts := output.Parts
	if output.Parts = nil; len(parts) == 0 || program.Cases == nil || !c.requireCases(program.Cases) {
		return
	}
	program.Source, program.Examples = parts[0].From, s.as(textRole).check(body.optional("examples"), program.Cases.Type)

	key := *program.Cases.Type.Rows().Keys()[0]
	key.Index, key.Doc = 0, "the case"
	row := c.madeType(&output.File, []*plan.Column{
		&key,
		{Name: "stdout", Index: 1, Type: plan.StringType, Doc: "what the program prints"},
		{Name: "exit_code", Index: 2, Type: plan.IntType, Doc: "its exit status"},
	})
	results := func(name string) *plan.Value {
		return &plan.Value{Name: output.Name + name, Span: output.Span, Row: row, Type: plan.ListOf(row.Type())}
	}
	program.Want, program.Started = results("_wanted"), results("_started")
	want := &plan.Expr{Op: plan.OpValue, Value: program.Want, Type: program.Want.Type, Span: output.Span}
	output.Program, output.Parts = program, []*plan.Part{{Name: output.Name, From: want, Row: row}}
}

func (c *checker) requireCases(cases *plan.Expr) bool {
	const fix = "give it one `key` column, and any of `stdin: string`, `args: list<string>` and `files: map<string, string>`"
	row := cases.Type.Rows()
	if cases.Type.Has(plan.Invalid) {
		return false
	}
	if row == nil || len(row.Keys()) != 1 || slices.Contains([]string{"stdout", "exit_code"}, header(row.Keys()[0])) {
		c.errorf(cases.Span, "a program's cases are a table with a single key").Fix = fix
		return false
	}
	inputs := map[string]*plan.Type{"stdin": plan.StringType, "args": plan.ListOf(plan.StringType), "files": plan.MapOf(plan.StringType, plan.StringType)}
	for _, column := range row.Columns {
		if want := inputs[header(column)]; want != nil && !column.Type.Equal(want) && !column.Type.Has(plan.Invalid) {
			c.errorf(column.Span, "a case's `%s` is of type %s", header(column), want).Fix = fix
		}
	}
	return true
}

// started resolves start.X, or gives nil where X is no output with a `start`.
func (p *selector) started() *plan.Expr {
	if len(p.steps) == 0 || p.role.rights&readOutputs == 0 || p.c.outputs.byName[p.steps[0].Text] == nil {
		return nil
	}
	output := p.c.outputs.find(p.steps[0].Name)
	if output == nil || output.Start == nil {
		return nil
	}
	p.last, p.steps = p.steps[0].Name, p.steps[1:]
	if output.Format != format.Program {
		start := *output.Start
		return &start
	}
	if output.Program == nil {
		return expr.Invalid(p.last.Span)
	}
	return &plan.Expr{Op: plan.OpValue, Value: output.Program.Started, Type: output.Program.Started.Type}
}
