package damage

import (
	"slices"

	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/random"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// Whole is the file without the lines that are not rows, which must go before it can be parsed.
// Like [Damaged.Restore], it works from the text alone.
func (d *Damaged) Whole() []byte {
	s := &sheet{format: d.Format, text: d.Data}
	for _, applied := range d.UndoOrder() {
		if applied.layer() <= lineLayer {
			applied.Operator.undo(s, applied.draws)
		}
	}
	return s.text
}

// Restore undoes the corruptions of the text that was read from the file, with no record of what they hit.
// The grids that it is given are not changed.
func (d *Damaged) Restore(grids []*format.Grid, watch Watcher) []*format.Grid {
	restored := make([]*format.Grid, len(grids))
	for part, grid := range grids {
		s := d.sheetOf(part, grid)
		d.undo(part, s, nil, watch)
		restored[part] = s.Grid
	}
	return restored
}

// Neglect gives the part that a corruption hit as it is left by someone who follows every rule but that one,
// and the clean or inserted row behind each of its rows. A cell on which an inverse fails stays as it is.
func (d *Damaged) Neglect(skipped *Applied) (*format.Grid, []table.Row) {
	s := d.sheetOf(skipped.Part, d.Grids[skipped.Part])
	s.origins, s.lenient = d.origins[skipped.Part], true
	d.undo(skipped.Part, s, skipped, func(string, *random.Source) {})
	return s.Grid, s.origins
}

// Upto is the same file with only its first n corruptions.
func (d *Damaged) Upto(n int, watch Watcher) *Damaged {
	file := *d.File
	file.Corruptions = file.Corruptions[:n]
	return file.Damage(d.seed, value.Map(d.Applied, func(a *Applied) string { return a.Name }), watch)
}

func (d *Damaged) sheetOf(part int, grid *format.Grid) *sheet {
	own := *grid
	own.Header, own.Columns = slices.Clone(grid.Header), slices.Clone(grid.Columns)
	return &sheet{Grid: &own, part: &d.Parts[part]}
}

func (d *Damaged) undo(part int, s *sheet, skipped *Applied, watch Watcher) {
	for _, undone := range []layer{headerLayer, rowLayer} {
		for _, applied := range d.UndoOrder() {
			if applied.Part == part && applied.layer() == undone && applied != skipped {
				watch(applied.Name, applied.draws)
				applied.Operator.undo(s, applied.draws)
			}
		}
		watch("", nil)
		s.orderColumns()
	}
}
