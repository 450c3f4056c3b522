package families_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tev/tev/compiler"
	"github.com/tev/tev/compiler/recipe"
)

func outlines(t *testing.T) []compiler.Outline {
	all, err := compiler.BuiltIn()
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func TestEachFamilyIsLongAndBranches(t *testing.T) {
	inDomain := map[string]int{}
	for _, f := range outlines(t) {
		if f.Name == "orders" {
			continue
		}
		inDomain[f.Domain]++
		branches := false
		for i, stage := range f.Stages[1:] {
			branches = branches || !slices.Contains(f.After[stage], f.Stages[i])
		}
		if len(f.Stages) < 5 || len(f.Nodes) < 6 || !branches || !slices.Equal(f.Tiers, []string{"unit", "small", "full"}) {
			t.Errorf("%+v", f)
		}
	}
	for domain, count := range inDomain {
		if count != 2 || len(inDomain) != 7 {
			t.Errorf("%s, one of %d domains, has %d families", domain, len(inDomain), count)
		}
	}
}

func TestTheGymsSplits(t *testing.T) {
	text, err := os.ReadFile("gym.toml")
	if err != nil {
		t.Fatal(err)
	}
	gym, err := recipe.Parse("gym.toml", text)
	if err != nil {
		t.Fatal(err)
	}
	byTier, trained, tested := map[string]int{}, map[string]bool{}, map[string]bool{}
	for _, entry := range gym.Entries {
		for _, tier := range entry.Tiers {
			byTier[tier] += len(entry.Train)
		}
		if len(entry.Train) > 0 {
			trained[entry.Family] = true
		}
		if len(entry.Test) > 0 {
			tested[entry.Family] = true
		}
	}
	if byTier["unit"] != 960 || byTier["small"] != 180 || byTier["full"] != 30 || len(trained) != 12 || len(tested) != 14 {
		t.Errorf("training tasks by tier: %v; %d families are trained on and %d tested", byTier, len(trained), len(tested))
	}
}

func TestTheDocsHaveEachDAG(t *testing.T) {
	page, err := os.ReadFile("../docs/families.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range outlines(t) {
		graph := "graph LR\n"
		for _, stage := range f.Stages {
			if earlier := f.After[stage]; earlier != nil {
				graph += "  " + strings.Join(earlier, " & ") + " --> " + stage + "\n"
			}
		}
		_, section, _ := strings.Cut(string(page), "## ["+f.Name+"]")
		if section, _, _ = strings.Cut(section, "\n## "); !strings.Contains(section, graph+"```") {
			t.Errorf("the section of %s lacks:\n%s", f.Name, graph)
		}
	}
}
