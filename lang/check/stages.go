package check

import (
	"iter"
	"math"
	"slices"

	"github.com/tev/tev/lang/expr"
	"github.com/tev/tev/lang/plan"
	"github.com/tev/tev/lang/syntax"
)

// maxSteps bounds the stages of a family, and its nodes, since a node lists every earlier one as a need.
const maxSteps = 1000

func (c *checker) declareStage(item *syntax.Item) {
	if len(c.stages.order) == maxSteps {
		c.tooManySteps(item)
		return
	}
	stage := c.stages.declare(item)
	stage.block = c.block(item, []string{"about", "solve", "rule"}, "let", "table", "record", "node")
	c.declareValues(stage.block, stage)
	for _, node := range stage.block.all("node") {
		if len(c.nodes.order) == maxSteps {
			c.tooManySteps(node)
			return
		}
		c.nodes.declare(node).stage = stage
	}
}

func (c *checker) tooManySteps(item *syntax.Item) {
	c.errorf(item.Name.Span, "this family has more than %d %ss", maxSteps, item.Keyword).Fixf("join some of them")
}

// stage places a stage in the DAG. Its texts wait for [checker.describeStages], as they may read the world.
func (c *checker) stage(declared *symbol) *plan.Stage {
	stage := &plan.Stage{Decl: decl(declared.Item)}
	for _, name := range declared.After {
		if earlier := c.stages.find(name); earlier != nil && !slices.Contains(stage.After, earlier) {
			stage.After = append(stage.After, earlier)
		}
	}
	c.family.Stages = append(c.family.Stages, stage)
	return stage
}

func (c *checker) describeStages() {
	for _, stage := range c.family.Stages {
		body, text := c.stages.byName[stage.Name].block, c.scope(textRole)
		stage.About, stage.Rules = text.text(body.required("about", `"What to do in this step."`)), body.rules(text)
		stage.Solve = literal[string](c, body.required("solve", `"python3 /solution/solve.py `+stage.Name+`"`), plan.StringType)
	}
}

// comesAfter reports whether a stage is the named one or follows it, directly or not.
func (c *checker) comesAfter(stage *plan.Stage, name string) bool {
	if c.upstream[stage] == nil {
		c.upstream[stage] = map[string]bool{stage.Name: true}
		for earlier := range closure(stage, func(s *plan.Stage) []*plan.Stage { return s.After }) {
			c.upstream[stage][earlier.Name] = true
		}
	}
	return c.upstream[stage][name]
}

// needs reports whether a node needs the named one, directly or not.
func needs(node *plan.Node, name string) bool {
	for needed := range closure(node, func(n *plan.Node) []*plan.Node { return n.Needs }) {
		if needed.Name == name {
			return true
		}
	}
	return false
}

// closure gives all that can be reached from start, the nearest first.
func closure[T comparable](start T, next func(T) []T) iter.Seq[T] {
	return func(yield func(T) bool) {
		seen := map[T]bool{}
		for queue := []T{start}; len(queue) > 0; queue = queue[1:] {
			for _, other := range next(queue[0]) {
				if seen[other] {
					continue
				}
				if seen[other], queue = true, append(queue, other); !yield(other) {
					return
				}
			}
		}
	}
}

func (c *checker) node(declared *symbol) *plan.Node {
	node := &plan.Node{Decl: decl(declared.Item), Stage: c.stages.get(declared.stage, declared.Name.Span)}
	body := c.block(declared.Item, []string{"weight", "score", "floor", "needs"}, "let")
	c.nodeNeeds(node, body)
	if weight := c.scope(constantRole).number(body.required("weight", "1")); weight != nil {
		if node.Weight = literalValue[float64](c, weight); node.Weight < 0 || node.Weight > math.MaxInt32 {
			c.errorf(weight.Span, "a weight cannot be negative or huge").Fixf("weights are relative: use a number from 0 up")
		}
	}
	s := c.scope(nodeRole)
	s.node = node
	node.Lets, s = s.lets(body)
	if node.Body = s.check(body.required("score", "got.X.match(want.X).f1"), nil); node.Body != nil {
		if e := node.Body; e.Type.Kind == plan.Bool {
			one, zero := expr.Literal(1.0, plan.DoubleType, e.Span), expr.Literal(0.0, plan.DoubleType, e.Span)
			node.Body = &plan.Expr{Op: plan.OpIf, Type: plan.DoubleType, Span: e.Span, Args: []*plan.Expr{e, one, zero}}
		}
		if e := node.Body; e.Type.Kind == plan.Int && e.Op == plan.OpCall && e.Span.Text() == "/" {
			c.errorf(e.Span, "this divides ints and drops the fraction, so the score is only ever 0 or 1").Fixf("write double(a) / double(b)").Warning = true
		}
		node.Body = c.toDouble(node.Body)
	}
	if node.Floor = s.as(floorRole).number(body.optional("floor")); node.Floor != nil && reaches(node.Floor, (*plan.Expr).Judges) {
		c.errorf(node.Floor.Span, "`floor` reads a let that depends on the agent's work").Fix = floorRole.instead
	}
	c.family.Nodes = append(c.family.Nodes, node)
	return node
}

func (c *checker) nodeNeeds(node *plan.Node, body *block) {
	names := c.names(body.optional("needs"))
	if body.item("needs") == nil && node.Stage != nil {
		for _, other := range c.nodes.order {
			if stage := other.stage.Name.Text; stage != node.Stage.Name && c.comesAfter(node.Stage, stage) {
				names = append(names, syntax.Name{Text: other.Name.Text, Span: node.Span})
			}
		}
	}
	listed := map[*plan.Node]bool{}
	for _, name := range names {
		if needed := c.nodes.find(name); needed != nil && !listed[needed] {
			node.Needs, listed[needed] = append(node.Needs, needed), true
		}
	}
}

// lets checks those of a block, and gives the scope below them.
func (s *scope) lets(body *block) (lets []*plan.Var, below *scope) {
	for _, item := range body.all("let") {
		lets = append(lets, s.let(item))
		s = s.declare(lets[len(lets)-1])
	}
	return lets, s
}

// verifyLets are those of one `verify`. Each check computes them for itself, so one that fails spoils only those that read it.
type verifyLets struct {
	lets  []*plan.Var
	below *scope
}

func (c *checker) check(declared *symbol) *plan.Check {
	around, checked := c.verifyLets[declared.block]
	if !checked {
		around.lets, around.below = c.scope(checkRole).lets(declared.block)
		c.verifyLets[declared.block] = around
	}
	check := &plan.Check{Decl: decl(declared.Item), Lets: around.lets, Body: around.below.check(declared.Value, plan.BoolType)}
	c.family.Checks = append(c.family.Checks, check)
	return check
}
