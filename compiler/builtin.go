package compiler

import (
	"io/fs"

	"github.com/tev/tev/families"
	"github.com/tev/tev/lang"
)

// Outline is what a family is, in brief.
type Outline struct {
	Name   string   `json:"name"`
	Title  string   `json:"title"`
	Domain string   `json:"domain"`
	Tiers  []string `json:"tiers"`
	Stages []string `json:"stages"`
	Nodes  []string `json:"nodes"`
	// After gives, for each stage that comes after others, their names.
	After map[string][]string `json:"after"`
}

// BuiltIn outlines the built-in families, whatever the current folder holds.
func BuiltIn() ([]Outline, error) {
	var all []Outline
	for _, name := range families.Names() {
		family, problems, err := lang.Load(func(dir string) fs.FS { return families.Near(name, dir) }, "families/"+name)
		if err != nil {
			return nil, err
		} else if family == nil {
			return nil, problems
		}
		outline := Outline{Name: name, Title: family.Title, Domain: family.Domain, Tiers: family.TierNames(), After: map[string][]string{}}
		for _, stage := range family.Stages {
			outline.Stages = append(outline.Stages, stage.Name)
			for _, earlier := range stage.After {
				outline.After[stage.Name] = append(outline.After[stage.Name], earlier.Name)
			}
		}
		for _, node := range family.Nodes {
			outline.Nodes = append(outline.Nodes, node.Name)
		}
		all = append(all, outline)
	}
	return all, nil
}
