package task

import (
	"slices"
	"strconv"

	"github.com/tev/tev/stdlib/damage"
	"github.com/tev/tev/stdlib/grade"
	"github.com/tev/tev/stdlib/random"
	"github.com/tev/tev/stdlib/value"
	"github.com/tev/tev/stdlib/wire"
)

// MaxDraws is how many worlds are drawn before a false `require` is given up on.
const MaxDraws = 100

// Task is a generated task.
type Task struct {
	*Definition
	Family *Family
	Tier   string
	Seed   int64
	// Files has the files of each input.
	Files  [][]*damage.Damaged
	Rubric *grade.Rubric
	// Instruction and Readme are what the agent reads.
	Instruction, Readme string

	// Starts has what the outputs start with, packed, and Trials the programs, by the outputs' names.
	Starts map[string][]byte
	Trials map[string]*Trial

	Progress
	runner    Runner
	worldSeed random.Seed
}

// Generate makes the task of a tier and a seed. With no runner its programs have no results, and so it cannot be graded.
func (f *Family) Generate(tier string, seed int64, runner Runner) (*Task, *wire.Failure) {
	if !slices.Contains(f.Tiers, tier) {
		return nil, &wire.Failure{Message: "the family has no tier " + strconv.Quote(tier)}
	}
	t := &Task{Family: f, Tier: tier, Seed: seed, runner: runner}
	// With the tier in the key, a small task is no part of a large one with the same seed.
	root := random.New(seed).With(tier)
	failure := t.Try(func() {
		t.Definition = f.Define(tier)
		t.buildWorld(root)
		t.damageInputs(root)
		for _, stage := range t.Stages {
			t.build(stage.Values, root)
		}
		t.prepareOutputs()
		t.buildRubric()
		t.checkFiles()
		t.describe()
	})
	if failure != nil {
		return nil, failure
	}
	return t, nil
}

var errUnmet = &value.Error{Message: "this `require` was false in all " + strconv.Itoa(MaxDraws) + " worlds that were drawn", Unlucky: true}

// Require has the world drawn again unless a condition holds.
func Require(holds bool) {
	if !holds {
		panic(errUnmet)
	}
}

func (t *Task) buildWorld(root random.Seed) {
	for attempt := 1; ; attempt++ {
		t.worldSeed = root.With("world " + strconv.Itoa(attempt))
		failure := t.Try(func() { t.build(t.World, t.worldSeed) })
		if failure == nil {
			return
		}
		if failure.Message != errUnmet.Message || attempt == MaxDraws {
			t.Abort(failure)
		}
	}
}

func (t *Task) build(values []Value, seed random.Seed) {
	for _, v := range values {
		v.Build(t.Enter("", v.Name, seed.With(v.Name).Source()))
	}
}

func (t *Task) damageInputs(root random.Seed) {
	for _, input := range t.Inputs {
		seed := root.With("input " + input.Name)
		var files []*damage.Damaged
		for i, file := range input.Files(t.Enter("input", input.Name, seed.Source())) {
			t.Enter("input", input.Name, nil)
			files = append(files, file.Damage(seed.With(strconv.Itoa(i)), input.Corruptions, t.Watch(input.Name)))
			input.Defects.Record(files[i])
		}
		t.Files = append(t.Files, files)
	}
}

func (t *Task) buildRubric() {
	t.Rubric = &grade.Rubric{}
	for _, output := range t.Outputs {
		t.Enter("output", output.Name, nil)
		t.Rubric.Outputs = append(t.Rubric.Outputs, output.Files()...)
	}
	if t.runner == nil && len(t.Trials) > 0 {
		return
	}
	t.Enter("", "the nodes", nil)
	for _, define := range t.Nodes {
		node := define()
		if !(node.Floor >= 0 && node.Floor < 1) {
			t.Enter("node", node.Name, nil)
			panic(&value.Error{Message: "the floor is " + value.DoubleToString(node.Floor) + ", but must be from 0 to below 1, to leave something to earn", Unlucky: true})
		}
		t.Rubric.Nodes = append(t.Rubric.Nodes, node)
	}
	for _, define := range t.Checks {
		t.Rubric.Checks = append(t.Rubric.Checks, define())
	}
}
