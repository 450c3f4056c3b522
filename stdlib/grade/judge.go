package grade

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/verify"
	"github.com/tev/tev/stdlib/wire"
)

// Judge gives verdicts on tables that were already read. It is safe for concurrent use.
type Judge struct {
	rubric  *Rubric
	fileAt  map[string]int // positions in rubric.Outputs, as are all files below
	filesOf map[string][]int

	nodes   []sources
	checks  []check // one for each file, then the declared ones
	weights []*big.Float
	total   *big.Float
}

// sources is all that a node or check depends on.
type sources struct {
	files []int // in order
	nodes []int // needed directly or not, in order
}

type check struct {
	name string
	sources
	holds func(*Got) bool
}

// NewJudge checks that a rubric is sound.
func NewJudge(r *Rubric) (*Judge, error) {
	j := &Judge{rubric: r, fileAt: map[string]int{}, filesOf: map[string][]int{}, total: newSum()}
	for i, output := range r.Outputs {
		if _, taken := j.fileAt[output.Path]; taken {
			return nil, fmt.Errorf("two outputs have the path %s", output.Path)
		}
		j.fileAt[output.Path], j.filesOf[output.Name] = i, append(j.filesOf[output.Name], i)
	}
	for i := range r.Nodes {
		if err := j.addNode(r.Nodes[:i], &r.Nodes[i]); err != nil {
			return nil, fmt.Errorf("node %s %w", r.Nodes[i].Name, err)
		}
	}
	j.addChecks()
	return j, nil
}

func (j *Judge) addNode(earlier []Node, node *Node) error {
	find := func(name string) int { return slices.IndexFunc(earlier, func(n Node) bool { return n.Name == name }) }
	switch {
	case find(node.Name) >= 0:
		return fmt.Errorf("is declared twice")
	case math.IsNaN(node.Weight) || node.Weight < 0 || math.IsInf(node.Weight, 1):
		return fmt.Errorf("has the weight %v, which must be finite and not negative", node.Weight)
	case math.IsNaN(node.Floor) || node.Floor < 0 || node.Floor >= 1:
		return fmt.Errorf("has the floor %v, which must be at least 0 and below 1", node.Floor)
	}
	s := sources{files: j.filesRead(node.Reads)}
	for _, name := range node.Needs {
		needed := find(name)
		if needed < 0 {
			return fmt.Errorf("needs %s, which is not an earlier node", name)
		}
		s.nodes = append(append(s.nodes, needed), j.nodes[needed].nodes...)
	}
	slices.Sort(s.nodes)
	s.nodes = slices.Compact(s.nodes)

	// The weight is taken as the decimal that the author wrote, not as the double nearest to it.
	weight, _ := newSum().SetString(strconv.FormatFloat(node.Weight, 'e', -1, 64))
	j.nodes, j.weights = append(j.nodes, s), append(j.weights, weight)
	j.total.Add(j.total, weight)
	return nil
}

// filesRead allows a name with no file, as an output declared with `for` may have none.
func (j *Judge) filesRead(outputs []string) (files []int) {
	for _, name := range outputs {
		files = append(files, j.filesOf[name]...)
	}
	slices.Sort(files)
	return slices.Compact(files)
}

func (j *Judge) addChecks() {
	taken := map[string]bool{}
	add := func(name string, files []int, holds func(*Got) bool) {
		for taken[name] { // outputs and checks have separate namespaces
			name = "check " + name
		}
		taken[name] = true
		j.checks = append(j.checks, check{name, sources{files: files}, holds})
	}
	for i, output := range j.rubric.Outputs {
		name := output.Name
		if len(j.filesOf[name]) > 1 {
			name += " " + output.Path
		}
		add(name, []int{i}, j.rubric.Outputs[i].isRight)
	}
	for _, declared := range j.rubric.Checks {
		add(declared.Name, j.filesRead(declared.Reads), declared.Holds)
	}
}

func (o *Output) isRight(g *Got) bool {
	right := true
	for part := range o.Parts {
		right = o.partIsRight(g, part) && right
	}
	return right
}

func (o *Output) partIsRight(g *Got, part int) bool {
	got := g.TableAt(o.Path, part)
	if ok, why := verify.WellFormed(got); !ok {
		g.Notes.Addf("%s", why)
		return false
	}
	return o.AnyAnswer || g.Same(got, o.Parts[part].Table)
}

// Verdict scores the tables, and with strict also verifies them. There is a table for each part
// of each of the rubric's outputs, already in the expected numbering.
func (j *Judge) Verdict(tables [][]*table.Table, strict bool) wire.Verdict {
	return (&judgement{Judge: j, tables: tables}).verdict(strict)
}

// potential is Φ. It is summed with 256 bits and rounded once, so it has the same bits on all machines.
func (j *Judge) potential(scores []wire.NodeScore) float64 {
	if j.total.Sign() == 0 {
		return 0
	}
	sum, term := newSum(), newSum()
	for i, weight := range j.weights {
		sum.Add(sum, term.Mul(weight, big.NewFloat(scores[i].Gated)))
	}
	if sum.Cmp(j.total) == 0 {
		return 1
	}
	potential, _ := term.Quo(sum, j.total).Float64()
	return min(potential, math.Nextafter(1, 0))
}

func newSum() *big.Float { return new(big.Float).SetPrec(256) }
