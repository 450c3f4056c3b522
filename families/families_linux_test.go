package families_test

import (
	"slices"
	"testing"

	"github.com/tev/tev/compiler"
	"github.com/tev/tev/families"
	"github.com/tev/tev/stdlib/wire"
)

// A full tier takes many seconds, so only these families play theirs.
var playedInFull = []string{"orders", "warehouse_etl"}

func TestSolutionsRiseToAPass(t *testing.T) {
	for _, name := range families.Names() {
		t.Run(name, func(t *testing.T) {
			family, diagnostics, err := compiler.Load("", name)
			must(t, err)
			if len(diagnostics) > 0 {
				t.Fatal(diagnostics)
			}
			for _, tier := range family.Plan.Tiers {
				if tier.Name != "full" || slices.Contains(playedInFull, name) {
					t.Run(tier.Name, func(t *testing.T) { checkRise(t, solve(t, name, tier.Name)) })
				}
			}
		})
	}
}

func checkRise(t *testing.T, s *solved) {
	contract, record := s.open(t).Contract, s.record
	if len(record.Turns) != len(contract.Stages) {
		t.Fatalf("%d turns for %d stages; the episode ended as %s %s", len(record.Turns), len(contract.Stages), record.End, record.Error)
	}
	before := 0.0
	for i, turn := range record.Turns {
		stage := contract.Stages[i].Name
		graded := slices.ContainsFunc(contract.Nodes, func(n wire.Node) bool { return n.Stage == stage && n.Weight > 0 })
		if turn.ExitCode != 0 {
			t.Errorf("stage %s failed:\n%s", stage, turn.Observation)
		}
		if turn.Potential < before || graded && turn.Potential == before {
			t.Errorf("stage %s takes Φ from %v to %v", stage, before, turn.Potential)
		}
		before = turn.Potential
	}
	if !record.Passed || record.Potential != 1 || *record.Return != 1.25 {
		t.Errorf("passed = %v with Φ = %v, want a pass with Φ = 1 and a return of 1.25\n%+v\n%+v", record.Passed, record.Potential, record.Nodes, record.Checks)
	}
}
