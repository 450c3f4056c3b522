package check

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/tev/tev/lang/diag"
	"github.com/tev/tev/lang/plan"
	"github.com/tev/tev/lang/syntax"
)

// ownGo is the Go in a family's folder.
type ownGo struct {
	funcs  map[string]goFunc
	broken bool
}

type goFunc struct {
	at              diag.Span
	params, results []string
}

func (f goFunc) signature(name string) string {
	results := strings.Join(f.results, ", ")
	if len(f.results) > 1 {
		results = "(" + results + ")"
	}
	return fmt.Sprintf("func %s(%s) %s", name, strings.Join(f.params, ", "), results)
}

// goFuncs reads the family's Go when the first extern needs it.
func (c *checker) goFuncs(use diag.Span) *ownGo {
	if c.ownGo != nil {
		return c.ownGo
	}
	c.ownGo, c.family.Externs = &ownGo{funcs: map[string]goFunc{}}, map[string][]byte{}
	files, err := c.folder.Files(".", ".go")
	if c.ownGo.broken = err != nil; err != nil {
		c.errorf(use, "%v", err).Fixf("mend or remove that file")
	}
	for _, file := range files {
		if !strings.HasSuffix(file.Name, "_test.go") {
			c.family.Externs[path.Base(file.Name)] = []byte(file.Text)
			c.readGo(file)
		}
	}
	return c.ownGo
}

func (c *checker) readGo(file *diag.File) {
	positions := token.NewFileSet()
	span := func(node ast.Node) diag.Span {
		return diag.Span{File: file, Start: positions.Position(node.Pos()).Offset, End: positions.Position(node.End()).Offset}
	}
	parsed, err := parser.ParseFile(positions, file.Name, file.Text, parser.SkipObjectResolution)
	if list := (scanner.ErrorList{}); errors.As(err, &list) {
		at := min(list[0].Pos.Offset, len(file.Text))
		c.errorf(diag.Span{File: file, Start: at, End: at}, "%s", list[0].Msg).Fixf("mend the Go")
		c.ownGo.broken = true
		return
	}
	if parsed.Name.Name != "extern" {
		c.errorf(span(parsed.Name), "a family's Go is the package `extern`").Fixf("write `package extern`")
	}
	for _, imported := range parsed.Imports {
		if root, _, _ := strings.Cut(strings.Trim(imported.Path.Value, "\"`"), "/"); strings.Contains(root, ".") || root == "C" {
			c.errorf(span(imported.Path), "a family's Go imports only Go's standard library").Fixf("write what you need here")
		}
	}
	for _, declaration := range parsed.Decls {
		if fn, ok := declaration.(*ast.FuncDecl); ok && fn.Recv == nil {
			c.ownGo.funcs[fn.Name.Name] = goFunc{span(fn.Name), fieldTypes(fn.Type.Params), fieldTypes(fn.Type.Results)}
		}
	}
}

func fieldTypes(list *ast.FieldList) (all []string) {
	if list == nil {
		return nil
	}
	for _, field := range list.List {
		all = append(all, slices.Repeat([]string{types.ExprString(field.Type)}, max(1, len(field.Names)))...)
	}
	return all
}

// requireGo finds a Go function with one of some signatures, and gives its position among them.
func (c *checker) requireGo(name string, use diag.Span, allowed ...goFunc) int {
	own := c.goFuncs(use)
	found, exists := own.funcs[name]
	at := slices.IndexFunc(allowed, func(f goFunc) bool { return f.signature(name) == found.signature(name) })
	switch {
	case !exists && !own.broken:
		c.errorf(use, "no .go file of this folder has the function `%s`", name).Fixf("in `package extern`, write `%s`", allowed[0].signature(name))
	case exists && at < 0:
		c.errorf(found.at, "`%s` does not have the signature that the family declares", name).Fixf("write `%s`", allowed[0].signature(name)).Notef(use, "declared here")
	}
	return at
}

// goName is the exported Go name of a snake_case one.
func goName(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '_' })
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.Join(words, "")
}

func (c *checker) externFn(fn *plan.Fn, result *plan.Type) *plan.Extern {
	var plain goFunc
	for _, param := range fn.Params {
		plain.params = append(plain.params, param.Type.ExternType())
	}
	plain.results = []string{result.ExternType()}
	if slices.Contains(plain.params, "") || plain.results[0] == "" {
		c.errorf(fn.Span, "an extern takes and gives only bool, int, double, string, bytes and lists of them").Fixf("pass a row's columns, or a date's text")
		return nil
	}
	failing := goFunc{params: plain.params, results: []string{plain.results[0], "error"}}
	return &plan.Extern{Symbol: goName(fn.Name), Fails: c.requireGo(goName(fn.Name), fn.Span, plain, failing) == 1}
}

func (c *checker) externFormat(item *syntax.Item) {
	if item.Broken {
		return
	}
	format := &plan.Format{Decl: decl(item), Encode: "Encode" + goName(item.Name.Text), Decode: "Decode" + goName(item.Name.Text)}
	if slices.Contains(c.formats(), format.Name) {
		c.errorf(format.Span, "there already is a format `%s`", format.Name).Fixf("give yours another name")
	}
	if item.Traits.Doc != nil {
		format.Doc = item.Traits.Doc.Text(c.problems)
	}
	rows := "[]Row"
	if params := c.goFuncs(format.Span).funcs[format.Encode].params; len(params) == 1 && strings.HasPrefix(params[0], "[]") {
		rows = params[0]
	}
	c.requireGo(format.Encode, format.Span, goFunc{params: []string{rows}, results: []string{"[]byte", "error"}})
	c.requireGo(format.Decode, format.Span, goFunc{params: []string{"[]byte"}, results: []string{rows, "error"}})
	c.family.Formats = append(c.family.Formats, format)
}
