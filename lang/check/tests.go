package check

import (
	"slices"
	"strings"

	"github.com/tev/tev/lang/diag"
	"github.com/tev/tev/lang/expr"
	"github.com/tev/tev/lang/plan"
	"github.com/tev/tev/lang/syntax"
	"github.com/tev/tev/stdlib/format"
)

var (
	testRole = role{"a test", readWorld | readStages | readOutputs | draw | scoreOutputs, "make the files from `want`, and state their grade with `expect`"}
	askRole  = role{"a preview", testRole.rights, "no agent has worked here: read `want`, or try some files in a `test`"}
	// targetRole names the output that a test changes.
	targetRole = role{testRole.name, testRole.rights | readWork, testRole.instead}
)

// scratch checks the tests. It comes last, so that what only they need can be told from the family's own.
func (c *checker) scratch(top *block) {
	scratch := &c.family.Scratch
	c.aside(func() {
		for _, item := range top.all("test") {
			if !item.Broken {
				scratch.Tests = append(scratch.Tests, c.test(item))
			}
		}
	})
	scratch.Ask = func(source *diag.File) (e *plan.Expr, problems diag.List) {
		*c.problems = nil
		c.aside(func() {
			e = c.scope(askRole).check(&syntax.Expr{Span: diag.Span{File: source, End: len(source.Text)}}, nil)
		})
		if problems = c.problems.Sorted(); problems.HasErrors() {
			return nil, problems
		}
		return e, problems
	}
}

// aside runs some checking, and keeps the types and functions that it adds out of the family's lists.
func (c *checker) aside(check func()) {
	f := c.family
	types, fns := f.Types, f.Fns
	f.Types, f.Fns = slices.Concat(types, f.Scratch.Types), slices.Concat(fns, f.Scratch.Fns)
	check()
	f.Types, f.Scratch.Types = types, f.Types[len(types):]
	f.Fns, f.Scratch.Fns = fns, f.Fns[len(fns):]
}

func (c *checker) test(item *syntax.Item) *plan.Test {
	test := &plan.Test{Name: item.Traits.Doc.Text(c.problems), Span: item.Traits.Doc.Span, Comment: item.Comment, Seed: 1}
	tests := c.family.Scratch.Tests
	if strings.TrimSpace(test.Name) == "" {
		c.errorf(test.Span, "this test has no name").Fixf(`say what it shows, as in "a missing row costs its share"`)
	} else if first := slices.IndexFunc(tests, func(other *plan.Test) bool { return other.Name == test.Name }); first >= 0 {
		c.redeclared("the test", syntax.Name{Text: test.Name, Span: test.Span}, syntax.Name{Span: tests[first].Span})
	}
	body := c.block(item, []string{"tier", "seed", "after"}, "let", syntax.Edit, "remove", "expect")
	c.testStart(test, body)

	s := c.scope(testRole)
	for _, step := range body.all("let", syntax.Edit, "remove", "expect") {
		switch {
		case step.Keyword == "let":
			test.Lets = append(test.Lets, s.let(step))
			s = s.declare(test.Lets[len(test.Lets)-1])
		case step.Broken:
		case step.Keyword == "expect":
			test.Expectations = append(test.Expectations, s.expectation(step))
		default:
			s.edit(test, step)
		}
	}
	if len(body.all("expect")) == 0 && !body.doubtful {
		c.errorf(test.Span, "this test expects nothing").Fixf("add `expect scores.NODE == 0.5`, `expect potential < 1` or `expect passed == false`")
	}
	return test
}

func (c *checker) testStart(test *plan.Test, body *block) {
	tiers := c.family.TierNames()
	if len(tiers) > 0 {
		test.Tier = tiers[0]
	}
	if source := body.optional("tier"); source != nil {
		name := c.exprs.Check(source, bareNames{c.scope(constantRole)}, plan.StringType)
		if test.Tier = literalValue[string](c, name); name.Op == plan.OpLiteral && !slices.Contains(tiers, test.Tier) {
			c.errorf(source.Span, "there is no tier `%s`", test.Tier).Fixf("declare it").Suggest(test.Tier, tiers)
		}
	}
	if source := body.optional("seed"); source != nil {
		if test.Seed = literal[int64](c, source, plan.IntType); test.Seed < 0 {
			c.errorf(source.Span, "a seed is not negative").Fixf("count from 0")
		}
	}
	test.Solved = body.item("after") != nil
	for _, name := range c.names(body.optional("after")) {
		if stage := c.stages.find(name); stage != nil {
			test.After = append(test.After, stage)
		}
	}
}

// targetScope catches the output that a test names, which may be a whole database and so no value.
type targetScope struct {
	*scope
	target *plan.Expr
}

func (s *targetScope) Resolve(name syntax.Name, steps []expr.Step) (*plan.Expr, []expr.Step) {
	e, rest := s.scope.Resolve(name, steps)
	if e.Op != plan.OpGot || len(rest) > 0 {
		return e, rest
	}
	s.target = e
	return expr.Literal(true, plan.BoolType, e.Span), nil
}

// edit checks `got.X = EXPR` or `remove got.X`.
func (s *scope) edit(test *plan.Test, item *syntax.Item) {
	c, named := s.c, &targetScope{scope: s.as(targetRole)}
	whole, target := c.exprs.Check(item.Path, named, nil), named.target
	if target == nil || whole.Op != plan.OpLiteral || target.Path.Any((*plan.Expr).Judges) {
		if whole.Op != plan.OpInvalid {
			c.errorf(item.Path.Span, "a test changes a whole output, or a whole table of a database").
				Fixf("name it as got.OUTPUT or got.OUTPUT.TABLE; to change some cells, map `want`'s rows")
		}
		return
	}
	if target.Output.Format == format.SQLite && target.Part != nil && len(test.After) > 0 {
		c.errorf(item.Path.Span, "a test cannot change one table of the database that the solution wrote").
			Fixf("remove `after`, and start from the right answer")
	}
	for _, earlier := range test.Edits {
		if other := earlier.Target; other.Output == target.Output && (other.Path == nil || other.Span.Text() == target.Span.Text()) &&
			(other.Part == target.Part || other.Part == nil || target.Part == nil) {
			c.errorf(target.Span, "this test changes `%s` twice", target.Span.Text()).Fixf("make one expression of the two").Notef(other.Span, "first changed here")
		}
	}
	edit := &plan.Edit{Target: target}
	if item.Keyword == syntax.Edit {
		edit.Value = s.content(target, item.Value)
	}
	test.Edits = append(test.Edits, edit)
}

// content checks what a test writes. Its rows may be of any type, so that a file can have the wrong columns.
func (s *scope) content(target *plan.Expr, source *syntax.Expr) *plan.Expr {
	var e *plan.Expr
	switch {
	case source.Template:
		e = s.text(source)
	case strings.Join(strings.Fields(source.Span.Text()), "") == "[]" && target.Output.Program == nil && target.Type.Kind == plan.List:
		e = s.check(source, target.Type)
	default:
		e = s.check(source, nil)
	}
	output, isRows := target.Output, e.Type.Rows() != nil
	isText := e.Type.Kind == plan.String || e.Type.Kind == plan.Bytes
	isWhole := output.Format == format.Text || output.Format == format.Bytes
	switch {
	case e.Type.Has(plan.Invalid):
	case isFolder(output.Format):
		s.c.requireTree(e, e.Type.Rows())
	case output.Format == format.SQLite && target.Part == nil && !isText:
		s.c.errorf(target.Span, "a database holds several tables").Fixf("name one, as in got.%s.%s", output.Name, output.Parts[0].Name)
	case output.Format == format.SQLite && target.Part != nil && !isRows:
		s.c.errorf(source.Span, "a database's table is made from rows, not from a value of type %s", e.Type).Fixf("start from `want%s`", strings.TrimPrefix(target.Span.Text(), "got"))
	case isText:
	case isWhole:
		s.c.errorf(source.Span, "a %s file is made from a string or bytes, not from a value of type %s", output.Format, e.Type).Fixf("start from `want.%s.%s`", output.Name, output.Format)
	case !isRows && (e.Type.Kind != plan.Row || !slices.Contains(format.BuiltIn, output.Format)):
		s.c.errorf(source.Span, "a %s file is made from rows or from its text, not from a value of type %s", output.Format, e.Type).Fixf("start from `want.%s`", output.Name)
	}
	return e
}

func (s *scope) expectation(item *syntax.Item) *plan.Expectation {
	c, at := s.c, item.Path.Span
	first, name, named := strings.Cut(strings.Join(strings.Fields(at.Text()), ""), ".")
	x := &plan.Expectation{Span: at.To(item.Value.Span), Subject: plan.Subject(first), Name: name, Comparison: item.Kind.Text, Want: expr.Invalid(at)}
	nameAt := syntax.Name{Text: name, Span: diag.Span{File: at.File, Start: at.End - len(name), End: at.End}}
	switch {
	case (x.Subject == plan.GatedScore || x.Subject == plan.RawScore) && name != "":
		c.nodes.find(nameAt)
	case x.Subject == plan.CheckResult && name != "":
		c.checks.find(nameAt)
	case x.Subject != plan.Potential && x.Subject != plan.Passed || named:
		mistake := c.errorf(at, "a grade has no `%s`", at.Text()).Fixf("it has scores.NODE, raw.NODE, checks.CHECK, potential and passed")
		if c.nodes.byName[first] != nil {
			mistake.Fixf("did you mean `scores.%s`?", first)
		}
		return x
	}
	if x.Subject != plan.Passed && x.Subject != plan.CheckResult {
		x.Want = s.number(item.Value)
	} else if x.Want = s.check(item.Value, plan.BoolType); x.Comparison != "==" {
		c.errorf(item.Kind.Span, "`%s` is true or false", at.Text()).Fixf("write `== true` or `== false`")
	}
	return x
}
