package scratch

import (
	"bytes"
	"reflect"
	"slices"
	"unicode/utf8"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/damage"
	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/grade"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/task"
	"github.com/tev/tev/stdlib/value"
	"github.com/tev/tev/stdlib/wire"
)

// maxReadmeLines bounds the README, which is otherwise shown whole: it is half of what the agent is told.
const maxReadmeLines = 500

// preview shows so many rows of each table, lines of each file, and files of each input or output.
func preview(t *task.Task, rows int) *wire.Preview {
	p := &wire.Preview{Workspace: []wire.Excerpt{excerpt(task.ReadmePath, []byte(t.Readme), max(rows, maxReadmeLines))}, Files: 1, Defects: []wire.Defect{}}
	damaged := map[string]*damage.Damaged{}
	for i, input := range t.Inputs {
		for _, file := range t.Files[i] {
			damaged[file.Path] = file
		}
		for corruption := range input.Corruptions {
			p.Defects = append(p.Defects, defect(input, t.Files[i], corruption, rows))
		}
	}
	shown := map[string]int{}
	for _, file := range t.Workspace() {
		p.Files++
		if shown[file.Keyword+" "+file.Name]++; shown[file.Keyword+" "+file.Name] > rows {
			continue
		}
		e := excerpt(file.Path, file.Content, rows)
		if source := damaged[file.Path]; source != nil && e.Lines == nil && source.Format != format.Bytes && source.Format != format.Text {
			for _, grid := range source.Grids {
				e.Tables = append(e.Tables, showGrid(grid, grid.Len(), rows))
				e.Tables[len(e.Tables)-1].Name = grid.Name
			}
		}
		p.Workspace = append(p.Workspace, e)
	}
	p.Stages = stages(t, rows)
	return p
}

func excerpt(path string, content []byte, lines int) wire.Excerpt {
	e := wire.Excerpt{Path: path, Bytes: len(content)}
	if !utf8.Valid(content) || bytes.IndexByte(content, 0) >= 0 {
		return e
	}
	for line := range bytes.Lines(content) {
		if e.Count++; e.Count <= lines {
			e.Lines = append(e.Lines, shorten(string(bytes.TrimSuffix(line, []byte("\n"))), value.If(path == task.ReadmePath, maxAnswer, maxCell)))
		}
	}
	return e
}

func stages(t *task.Task, rows int) []wire.StageState {
	states := make([]wire.StageState, len(t.Stages))
	type place struct{ stage, value int }
	places := map[*table.Table]place{}
	for i, stage := range t.Stages {
		state := wire.StageState{Name: stage.Name, After: stage.After, Solve: stage.Solve, About: stage.Text()[0], Nodes: []wire.NodeTerms{}, Values: []wire.Value{}}
		for _, node := range t.Rubric.Nodes {
			if node.Stage == stage.Name {
				state.Nodes = append(state.Nodes, wire.NodeTerms{Name: node.Name, Stage: node.Stage, Weight: node.Weight, Needs: node.Needs, Floor: node.Floor})
			}
		}
		for _, v := range stage.Values {
			if v.At != nil {
				places[v.Table()] = place{i, len(state.Values)}
				state.Values = append(state.Values, showValue(v, rows))
			}
		}
		states[i] = state
	}
	// An expected table that is no stage's own goes with the first stage that scores it.
	shown := map[string]int{}
	for _, output := range t.Rubric.Outputs {
		if shown[output.Name]++; shown[output.Name] > rows {
			continue
		}
		for _, part := range output.Parts {
			at, known := places[part.Table]
			if !known {
				at.stage = scoringStage(t, output)
				at.value = len(states[at.stage].Values)
				expected := showRows(part.Table.Type, part.Table.Rows, part.Record, rows)
				expected.Name = "want." + output.Name + value.If(output.Format == format.SQLite, "."+part.Name, "")
				states[at.stage].Values = append(states[at.stage].Values, expected)
			}
			holder := &states[at.stage].Values[at.value]
			holder.Outputs = append(holder.Outputs, output.Path)
		}
	}
	return states
}

func showValue(v task.Value, rows int) (shown wire.Value) {
	if own := v.Table(); own != nil {
		shown = showRows(own.Type, own.Rows, false, rows)
	} else {
		valueType, _ := v.Content()
		shown = show(reflect.ValueOf(v.At).Elem(), rows, maxCell)
		shown.Type = cell.TypeName(valueType)
	}
	shown.Name = v.Name
	return shown
}

// scoringStage is the position of the first stage with a node that reads an output, or else of the last.
func scoringStage(t *task.Task, output grade.Output) int {
	for i, stage := range t.Stages {
		if slices.ContainsFunc(t.Rubric.Nodes, func(node grade.Node) bool {
			return node.Stage == stage.Name && slices.Contains(node.Reads, output.Name)
		}) {
			return i
		}
	}
	return len(t.Stages) - 1
}
