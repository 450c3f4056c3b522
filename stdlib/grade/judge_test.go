package grade

import (
	"math"
	"strings"
	"testing"

	"github.com/tev/tev/stdlib/value"
	"github.com/tev/tev/stdlib/wire"
)

func fixed(name string, weight, score float64, needs ...string) Node {
	return Node{Name: name, Weight: weight, Needs: needs, Score: func(*Got) float64 { return score }}
}

func verdictOn(t *testing.T, nodes ...Node) wire.Verdict {
	t.Helper()
	judge, err := NewJudge(&Rubric{Nodes: nodes})
	if err != nil {
		t.Fatal(err)
	}
	verdict := judge.Verdict(nil, false)
	for name, node := range verdict.Nodes {
		if (node.Gated < 1) != (node.Reason != "") {
			t.Errorf("%s scores %v with the reason %q", name, node.Gated, node.Reason)
		}
	}
	return verdict
}

func TestThePapersFigure(t *testing.T) {
	verdict := verdictOn(t,
		fixed("readable", .03, 1.0/3), fixed("schema", .12, 1, "readable"), fixed("dimensions", .15, 1, "readable"),
		fixed("facts", .18, 1, "readable"), fixed("normalization", .10, 1, "readable"), fixed("relations", .10, 1, "readable"),
		fixed("aggregates", .10, 1, "readable"), fixed("quality_report", .10, 0, "readable"), fixed("summary", .12, 0, "readable"))
	if verdict.Potential != 0.26 || verdict.Passed {
		t.Errorf("got %+v", verdict)
	}
}

func TestThePotentialHasNoDust(t *testing.T) {
	for _, c := range []struct {
		weights, scores [3]float64
		want            float64
	}{
		{[3]float64{.5, .3, .2}, [3]float64{0, 0, 0}, 0},
		{[3]float64{.5, .3, .2}, [3]float64{1, 0, 0}, 0.5},
		{[3]float64{.5, .3, .2}, [3]float64{1, 1, 0}, 0.8},
		{[3]float64{.5, .3, .2}, [3]float64{1, 1, 1}, 1},
		{[3]float64{.1, .2, .7}, [3]float64{1, 1, 0}, 0.3},
		{[3]float64{.1, .7, 3}, [3]float64{1, 1, 1}, 1},
		{[3]float64{1, 1, 1e-30}, [3]float64{1, 1, 0}, math.Nextafter(1, 0)},
	} {
		verdict := verdictOn(t, fixed("a", c.weights[0], c.scores[0]), fixed("b", c.weights[1], c.scores[1]), fixed("c", c.weights[2], c.scores[2]))
		if verdict.Potential != c.want {
			t.Errorf("%+v: got %v", c, verdict.Potential)
		}
	}
}

func TestNodeScores(t *testing.T) {
	floored := func(name string, score float64) Node {
		node := fixed(name, 1, score)
		node.Floor = 0.5
		return node
	}
	scoring := func(name string, score func(*Got) float64, needs ...string) Node {
		return Node{Name: name, Weight: 1, Needs: needs, Score: score}
	}
	verdict := verdictOn(t,
		fixed("over", 1, math.Inf(1)), fixed("under", 1, -3), fixed("nan", 1, math.NaN()),
		floored("above floor", 0.75), floored("below floor", 0.25), floored("full", 1),
		fixed("root", 1, 0.25), fixed("middle", 1, 1, "root"), fixed("leaf", 1, 0.5, "middle", "over"),
		scoring("failing", func(*Got) float64 { value.Fail("division by zero"); return 1 }),
		scoring("asking", func(g *Got) float64 { return g.Score("middle") + g.Score("root") }, "leaf"),
		scoring("prying", func(g *Got) float64 { return g.Score("over") }),
		scoring("lost", func(g *Got) float64 { g.TableAt("nowhere", 0); return 1 }))
	for name, want := range map[string]wire.NodeScore{
		"over":        {Raw: 1, Gated: 1},
		"under":       {Reason: "the score is -3"},
		"nan":         {Reason: "the score is not a number"},
		"above floor": {Raw: 0.5, Gated: 0.5, Reason: "the score is 0.75, and 0.5 takes no work"},
		"below floor": {Reason: "the score is 0.25, and 0.5 takes no work"},
		"full":        {Raw: 1, Gated: 1},
		"middle":      {Raw: 1, Gated: 0.25, Reason: "held back by root, which scores 0.25"},
		"leaf":        {Raw: 0.5, Gated: 0.25, Reason: "held back by root, which scores 0.25. the score is 0.5"},
		"failing":     {Reason: "error: division by zero"},
		"asking":      {Raw: 0.5, Gated: 0.25, Reason: "held back by root, which scores 0.25. the score is 0.5"},
		"prying":      {Reason: "error: over is not among the nodes needed here"},
		"lost":        {Reason: `error: no output has the path "nowhere"`},
	} {
		if want.Weight = 1; verdict.Nodes[name] != want {
			t.Errorf("%s is %+v, want %+v", name, verdict.Nodes[name], want)
		}
	}
}

func TestUnsoundRubricsAreRefused(t *testing.T) {
	for want, rubric := range map[string]*Rubric{
		"declared twice":   {Nodes: []Node{fixed("a", 1, 1), fixed("a", 1, 1)}},
		"the weight -1":    {Nodes: []Node{fixed("a", -1, 1)}},
		"the floor 1":      {Nodes: []Node{{Name: "a", Floor: 1}}},
		"not an earlier":   {Nodes: []Node{fixed("a", 1, 1, "a")}},
		"have the path ab": {Outputs: []Output{{Path: "ab"}, {Path: "ab"}}},
	} {
		if _, err := NewJudge(rubric); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
