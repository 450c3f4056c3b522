package damage

import (
	"slices"

	"github.com/tev/tev/stdlib/format"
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
		s := (&sheet{Grid: grid, part: &d.Parts[part]}).fork()
		if grid.Len() == len(d.origins[part]) {
			s.origins = d.origins[part] // no inverse reads them
		}
		for _, undone := range []layer{headerLayer, rowLayer} {
			for _, applied := range d.undoOrderOf(part, undone) {
				if watch(applied.Name, applied.draws); undone == rowLayer {
					applied.reached = s.fork()
				}
				applied.Operator.undo(s, applied.draws)
			}
			watch("", nil)
			s.orderColumns()
		}
		restored[part] = s.Grid
	}
	return restored
}

// Neglect gives the part that a corruption hit as it is left by someone who follows every rule but that one,
// and the clean or inserted row behind each of its rows. A cell on which an inverse fails stays as it is.
// It resumes [Damaged.Restore], which must have run. It gives nil for a corruption of the header or of lines.
func (d *Damaged) Neglect(skipped *Applied) (*format.Grid, []table.Row) {
	if skipped.reached == nil {
		return nil, nil
	}
	s, order := skipped.reached.fork(), d.undoOrderOf(skipped.Part, rowLayer)
	s.lenient = true
	for _, applied := range order[slices.Index(order, skipped)+1:] {
		applied.Operator.undo(s, applied.draws)
	}
	return s.Grid, s.origins
}

// Upto is the same file with only its first n corruptions.
func (d *Damaged) Upto(n int, watch Watcher) *Damaged {
	file := *d.File
	file.Corruptions = file.Corruptions[:n]
	return file.Damage(d.seed, value.Map(d.Applied, func(a *Applied) string { return a.Name }), watch)
}

func (d *Damaged) undoOrderOf(part int, of layer) []*Applied {
	return value.Filter(d.UndoOrder(), func(a *Applied) bool { return a.Part == part && a.layer() == of })
}

// fork shares the cells, since an inverse replaces a column and never writes into it.
func (s *sheet) fork() *sheet {
	own := *s.Grid
	own.Header, own.Columns = slices.Clone(s.Header), slices.Clone(s.Columns)
	return &sheet{Grid: &own, part: s.part, origins: s.origins}
}
