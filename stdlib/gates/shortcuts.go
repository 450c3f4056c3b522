package gates

import (
	"path"
	"slices"
	"time"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/damage"
	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/gates/mutate"
	"github.com/tev/tev/stdlib/gates/rewrite"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

func (e *exam) emptyOutput(g *Gate) {
	g.Attempt(e.gradeFiles(nil), Place{}, "writing nothing")
	files := map[string][]byte{}
	for _, output := range e.Rubric.Outputs {
		files[output.Path] = []byte{}
	}
	g.Attempt(e.gradeFiles(files), Place{}, "an empty file for each output")
}

func (e *exam) minimalSchemaValid(g *Gate) {
	files := map[string][]byte{}
	for _, output := range e.Rubric.Outputs {
		parts := rewrite.WithoutRows(output.Parts)
		if t := parts[0].Table; parts[0].Record {
			t.Rows = []table.Row{mutate.NewRow(t.Type)}
		}
		files[output.Path], _ = format.Write(output.Format, parts) // fair has written the same with rows
	}
	g.Attempt(e.gradeFiles(files), Place{}, "a well-formed file with no rows for each output")
}

// A source is one table of an input, read as one table of an output.
type source struct {
	file   *damage.Damaged
	part   int
	shared int // columns
}

// copiedInput copies each input into every output that it fits, and then gives each output the input that fits it best.
func (e *exam) copiedInput(g *Gate) {
	best, bestFit, fitting := e.answerOf(e.missing), map[slot]int{}, 0
	for i, input := range e.Inputs {
		fits := false
		copied := e.answerOf(func(at slot) *table.Table {
			from := e.bestSource(at, e.Files[i])
			if from.shared == 0 {
				return e.missing(at)
			}
			t := e.copyOf(from, at)
			if fits = true; from.shared > bestFit[at] {
				best[at.file][at.part], bestFit[at] = t, from.shared
			}
			return t
		})
		if fits {
			fitting++
			g.Attempt(e.verdict(e.renumbered(copied)), Place{"input", input.Name}, "a copy of the input "+input.Name)
		}
	}
	switch {
	case fitting == 0:
		g.Notef("no input has the key columns of an output")
	case fitting > 1:
		g.Attempt(e.verdict(e.renumbered(best)), Place{}, "a copy of the inputs")
	}
}

// bestSource prefers the table with the most of an output's columns, and then a file of the same name.
func (e *exam) bestSource(at slot, files []*damage.Damaged) (best source) {
	output, t := e.output(at), e.want(at).Type
	for _, file := range files {
		for part, grid := range file.Grids {
			from := source{file: file, part: part}
			found := value.Map(grid.Header, func(header string) int { return cell.Find(t, header) })
			switch {
			case output.Format == format.Text || output.Format == format.Bytes:
				from.shared = 1
			case !slices.ContainsFunc(t.Keys, func(key int) bool { return !slices.Contains(found, key) }) && (!e.part(at).Record || grid.Len() == 1):
				from.shared = len(value.Filter(found, func(position int) bool { return position >= 0 }))
			}
			if from.shared > best.shared || from.shared == best.shared && path.Base(file.Path) == path.Base(output.Path) {
				best = from
			}
		}
	}
	return best
}

// copyOf grants a change of format for nothing, and with it a database's constraints.
func (e *exam) copyOf(from source, at slot) *table.Table {
	output, f, data := e.output(at), from.file.Format, from.file.Data
	switch {
	case output.Format == format.Text || output.Format == format.Bytes:
		f = output.Format
	case f == format.SQLite || !tabular(from.file):
		f = format.CSV
		data, _ = format.WriteGrids(f, from.file.Grids[from.part]) // CSV holds any grid
	}
	return format.Read(f, output.Path, format.Content{Data: data}, []format.Part{e.part(at)}, time.Time{})[0]
}

// evidenceOmission leaves out each column in turn, or for a large task the last of each table.
func (e *exam) evidenceOmission(g *Gate) {
	for _, output := range e.eachOutput() {
		for _, at := range output.Rows {
			if f := e.output(at).Format; at.file != output.Rows[0].file || f == format.Text || f == format.Bytes {
				continue
			}
			want := e.want(at)
			for j := value.If(e.small, 0, len(want.Type.Columns)-1); j < len(want.Type.Columns); j++ {
				header, lacking := want.Type.Columns[j].Header, e.tableOf(at, mutate.Copies(want.Type, want.Rows))
				for _, row := range lacking.Rows {
					blank(want.Type, row, j)
				}
				lacking.Reading.Lacking = []string{"column " + header}
				g.Attempt(e.verdict(e.rightBut(at, lacking)), e.place(at), "the right answer without the field "+header+" of "+e.label(at))
			}
		}
	}
	if g.result.Potential == nil {
		g.Notef("no output has fields")
	}
}

// sidecarOmission leaves out the first file of each output in turn.
func (e *exam) sidecarOmission(g *Gate) {
	if len(e.Rubric.Outputs) < 2 {
		g.Notef("there is only one output")
		return
	}
	for _, output := range e.eachOutput() {
		first := output.Rows[0]
		lacking := slices.Clone(e.right)
		lacking[first.file] = format.Unreadable(e.output(first).Path, e.output(first).Parts, "is missing")
		g.Attempt(e.verdict(lacking), e.place(first), "the right answer without "+e.output(first).Path)
	}
}
