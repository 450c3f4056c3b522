package task

import (
	"encoding/json/v2"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/tree"
	"github.com/tev/tev/stdlib/value"
	"github.com/tev/tev/stdlib/wire"
)

// MaxCases bounds the hidden cases, and the examples, of a program.
const MaxCases = 1000

// Runner has the host run a packed program on some cases. It gives the results as JSON Lines.
type Runner func(run wire.Run, program []byte) []byte

// Program is an output that is graded by what it prints.
type Program struct {
	Command string
	Timeout value.Duration
	// Source gives the files of a right program.
	Source, Cases func() *table.Table
	// Examples, which may be nil, gives the cases that the agent is shown, with their results.
	Examples func() *table.Table
	// Want and Started are where the results of Source, and of the output's Start, are kept.
	Want, Started table.Holder
}

// Trial is what was worked out for one program output.
type Trial struct {
	Source   []byte // packed
	Hidden   wire.Cases
	Examples []Example
}

// Example is a case that the agent is shown.
type Example struct {
	Args     []string          `json:"args"`
	Stdin    string            `json:"stdin"`
	Files    map[string]string `json:"files"`
	Stdout   string            `json:"stdout"`
	ExitCode int               `json:"exit_code"`
}

// ExamplesPath is where the agent finds the examples of a program output.
func ExamplesPath(output string) string { return "input/" + output + "_examples.jsonl" }

func write(f format.Format, rows *table.Table) []byte {
	data, err := format.Write(f, []format.Part{{Table: rows}})
	if err != nil {
		value.Fail("%v", err)
	}
	return data
}

// prepareOutputs packs what the outputs start with, and runs the programs, unless there is no runner.
func (t *Task) prepareOutputs() {
	t.Starts, t.Trials = map[string][]byte{}, map[string]*Trial{}
	for _, output := range t.Outputs {
		if t.Enter("output", output.Name, nil); output.Start != nil {
			t.Starts[output.Name] = write(format.Tree, output.Start())
		}
		p := output.Program
		if p == nil {
			continue
		}
		trial := &Trial{Source: write(format.Tree, p.Source()), Hidden: p.casesOf(p.Cases())}
		t.Trials[output.Name] = trial
		results := func(program []byte) *table.Table { return t.RunCases(output.Name, program, p.Want.ListType().Elem) }
		*p.Want.Place(), *p.Started.Place() = results(trial.Source), results(t.Starts[output.Name])
		if p.Examples != nil {
			trial.Examples = t.examples(p.casesOf(p.Examples()), trial.Source)
		}
	}
}

func (p *Program) casesOf(rows *table.Table) wire.Cases {
	if len(rows.Rows) == 0 || len(rows.Rows) > MaxCases {
		value.Fail("a program has from 1 to %d cases, not %d", MaxCases, len(rows.Rows))
	}
	key := &rows.Type.Columns[rows.Type.Keys[0]]
	cases := wire.Cases{Command: p.Command, TimeoutMillis: time.Duration(p.Timeout).Milliseconds(), KeyField: key.Header}
	var inputs []Example
	if err := json.Unmarshal(write(format.JSON, inputColumns(rows)), &inputs); err != nil {
		value.Fail("%v", err)
	}
	for i, in := range inputs {
		files := value.Map(value.Keys(in.Files), func(path string) tree.File { return tree.File{Path: path} })
		if _, err := tree.Unpack(tree.Pack(files)); err != nil || strings.Contains(strings.Join(in.Args, ""), "\x00") {
			value.Fail("case %d has a file whose path is not plain, or an argument with a NUL", i+1)
		}
		cases.Cases = append(cases.Cases, wire.Case{Key: cell.AppendJSON(nil, key.Type, key.Cell(rows.Rows[i])), Stdin: in.Stdin, Args: in.Args, Files: in.Files})
	}
	return cases
}

// inputColumns is the cases with only the columns that a program is given.
func inputColumns(cases *table.Table) *table.Table {
	narrowed := *cases.Type
	narrowed.Columns = slices.DeleteFunc(slices.Clone(narrowed.Columns), func(c table.Column) bool {
		return !slices.Contains([]string{"stdin", "args", "files"}, c.Header)
	})
	return &table.Table{Type: &narrowed, Rows: cases.Rows}
}

func (t *Task) run(cases wire.Cases, program []byte) []byte {
	if t.runner == nil || len(program) == 0 {
		return nil
	}
	return t.runner(wire.Run{Cases: cases, Image: t.Family.Image, Limits: t.Family.Limits}, program)
}

// RunCases gives the results of a packed program on an output's hidden cases. An empty program has none.
func (t *Task) RunCases(output string, program []byte, results *table.Type) *table.Table {
	rows := &table.Table{Type: results, Label: output}
	if lines := t.run(t.Trials[output].Hidden, program); lines != nil {
		read := format.Read(format.Program, output, format.Content{Data: lines}, []format.Part{{Table: rows}}, time.Time{})[0]
		if rows.Rows = read.Rows; read.Problem() != "" || slices.ContainsFunc(rows.Rows, results.AnyAbsent) {
			value.Fail("a program of %s prints what is not UTF-8 text", output)
		}
	}
	return rows
}

func (t *Task) examples(cases wire.Cases, program []byte) (shown []Example) {
	for i, line := range slices.Collect(strings.Lines(string(t.run(cases, program)))) {
		example := Example{Args: cases.Cases[i].Args, Stdin: cases.Cases[i].Stdin, Files: cases.Cases[i].Files}
		if err := json.Unmarshal([]byte(line), &example); err != nil {
			value.Fail("%v", err)
		}
		shown = append(shown, example)
	}
	return shown
}

// Given is a file of the agent's workspace.
type Given struct {
	tree.File
	Keyword, Name string // of the declaration that it comes from
}

// Workspace lists the files that the agent starts with, the README aside. Folders are unpacked.
func (t *Task) Workspace() (files []Given) {
	add := func(keyword, name, at string, data []byte) {
		unpacked := []tree.File{{Mode: tree.DefaultMode, Content: data}}
		if tree.IsFolder(at) {
			unpacked, _ = tree.Unpack(data) // we packed it
		}
		for _, file := range unpacked {
			file.Path = value.If(file.Path == "", at, path.Join(at, file.Path))
			files = append(files, Given{file, keyword, name})
		}
	}
	for i, input := range t.Inputs {
		for _, file := range t.Files[i] {
			add("input", input.Name, file.Path, file.Data)
		}
	}
	for _, output := range t.Rubric.Outputs {
		if start := t.Starts[output.Name]; start != nil {
			add("output", output.Name, output.Path, start)
		}
		if trial := t.Trials[output.Name]; trial != nil && trial.Examples != nil {
			var lines []byte
			for _, example := range trial.Examples {
				line, _ := json.Marshal(example, json.Deterministic(true)) // it came from JSON
				lines = append(append(lines, line...), '\n')
			}
			add("output", output.Name, ExamplesPath(output.Name), lines)
		}
	}
	return files
}
