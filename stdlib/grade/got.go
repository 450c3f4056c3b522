package grade

import (
	"github.com/tev/tev/stdlib/score"
	"github.com/tev/tev/stdlib/table"
)

type Got struct{ Notes *score.Notes }

func (g *Got) Table(output string, part int) *table.Table { panic("not written yet") }
func (g *Got) TableAt(path string, part int) *table.Table { panic("not written yet") }
func (g *Got) Parts(output string) []*table.Table         { panic("not written yet") }
func (g *Got) PartsAt(path string) []*table.Table         { panic("not written yet") }
func (g *Got) Score(node string) float64                  { panic("not written yet") }
func (g *Got) Same(got, want *table.Table) bool           { panic("not written yet") }
