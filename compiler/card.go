package compiler

import (
	_ "embed"
	"io"
	"slices"
	"strings"
	"text/template"

	"github.com/tev/tev/compiler/prompts"
	"github.com/tev/tev/compiler/qualify"
	"github.com/tev/tev/compiler/recipe"
	"github.com/tev/tev/runtime/dataset"
)

//go:embed card.md.tmpl
var cardTemplate string

type split struct {
	name  string
	tasks []dataset.Task
}

// splitsOf leaves out a split with no task, which `datasets` could not load.
func splitsOf(m *dataset.Manifest) (splits []split) {
	for _, name := range []string{recipe.Train, recipe.Test} {
		if tasks := slices.DeleteFunc(slices.Clone(m.Tasks), func(t dataset.Task) bool { return t.Split != name }); len(tasks) > 0 {
			splits = append(splits, split{name, tasks})
		}
	}
	return splits
}

type tierCount struct {
	Family, Tier string
	Tasks        map[string]int // by split
}

func writeCard(w io.Writer, m *dataset.Manifest, gates qualify.Summary) error {
	var splits []string
	for _, split := range splitsOf(m) {
		splits = append(splits, split.name)
	}
	var tiers []tierCount
	for _, task := range m.Tasks {
		if n := len(tiers); n == 0 || tiers[n-1].Family != task.Family || tiers[n-1].Tier != task.Tier {
			tiers = append(tiers, tierCount{task.Family, task.Tier, map[string]int{}})
		}
		tiers[len(tiers)-1].Tasks[task.Split]++
	}
	card, err := template.New("card").Funcs(template.FuncMap{
		"cell":    strings.NewReplacer("|", `\|`, "\n", " ", "<", "&lt;").Replace,
		"parquet": prompts.File,
	}).Parse(cardTemplate)
	if err != nil {
		return err
	}
	waived := slices.ContainsFunc(m.Families, func(f dataset.Family) bool { return len(f.Waivers) > 0 })
	return card.Execute(w, map[string]any{"Manifest": m, "Splits": splits, "Tiers": tiers, "Gates": gates, "Waived": waived})
}
