package task

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tev/tev/stdlib/cell"
	"github.com/tev/tev/stdlib/damage"
	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/grade"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

func (t *Task) readme(stageTexts [][]string) string {
	var p page
	p.paragraph("# %s", t.Family.Title)
	if len(t.Files) > 0 {
		p.paragraph("## Inputs\n\nThe inputs are read-only. A rule may match nothing in your files.")
	}
	for _, files := range t.Files {
		if len(files) > 0 {
			p.input(files)
		}
	}
	for i, stage := range t.Stages {
		p.list("## Rules of the step "+stage.Name, stageTexts[i][1:])
	}
	p.paragraph("## Deliverables")
	for _, files := range t.outputFiles() {
		p.output(files, t.Starts[files[0].Name] != nil, t.Trials[files[0].Name])
	}
	return p.String()
}

// saidOfEach lists what is said of some files, naming the files where it is not said of all.
func saidOfEach[F any](files []F, texts func(F) (path string, texts []string)) []string {
	return value.Map(gather(files, texts), func(s *statement) string {
		if len(s.paths) == len(files) {
			return s.text
		}
		return "In " + code(s.paths...) + ": " + s.text
	})
}

func (p *page) input(files []*damage.Damaged) {
	first := files[0]
	p.paragraph("### %s", code(value.Map(files, func(file *damage.Damaged) string { return file.Path })...))
	p.paragraph("%s", strings.Join(saidOfEach(files, func(file *damage.Damaged) (string, []string) { return file.Path, []string{file.About} }), "\n\n"))
	if doc := first.Format.Doc(); doc != "" {
		p.paragraph("%s", doc)
	}
	for _, part := range first.Parts {
		if first.Line != nil || hasColumns(first.Format) {
			p.columns(first.Format, part.Part, part.Type(), ", when clean", nil)
		}
	}
	p.list("Rules, in the order in which to apply them:", saidOfEach(files, func(file *damage.Damaged) (string, []string) {
		return file.Path, append(value.Map(file.UndoOrder(), func(applied *damage.Applied) string { return applied.Rule }), file.Rules...)
	}))
}

func (p *page) output(files []grade.Output, started bool, trial *Trial) {
	first := files[0]
	p.paragraph("### %s", code(value.Map(files, func(file grade.Output) string { return file.Path })...))
	p.paragraph("%s", strings.Join(saidOfEach(files, func(file grade.Output) (string, []string) { return file.Path, []string{file.About} }), "\n\n"))
	demands := format.Describe(first.Format, first.Parts)
	if started {
		demands = append(demands, "The folder is there already: change it in place.")
	}
	if trial != nil {
		demands = append(demands, trial.describe(first.Name)...)
	} else if !first.Parts[0].Record && first.Format != format.Tree {
		demands = append(demands, value.If(first.Ordered, "The order of the rows matters.", "The rows may come in any order."))
	}
	if first.AnyAnswer {
		demands = append(demands, "There are many right answers, and any of them will do.")
	}
	p.paragraph("%s", strings.Join(demands, " "))
	for _, part := range first.Parts {
		if hasColumns(first.Format) {
			p.columns(first.Format, part, part.Table.Type, "", gradedTraits)
		}
	}
}

func hasColumns(f format.Format) bool {
	return !slices.Contains([]format.Format{format.Text, format.Bytes, format.Tree, format.Program}, f)
}

func (t *Trial) describe(output string) []string {
	sentences := []string{fmt.Sprintf("A folder of plain files, with no links. It is tested on hidden cases, each in a fresh sandbox that has only a copy of it and the case's files, "+
		"where %s is run in that copy with the case's arguments and standard input, for at most %d seconds of processor time. "+
		"What it prints on standard output (at most 1 MiB) and its exit status must be exactly right; standard error does not count.",
		code(t.Hidden.Command), (t.Hidden.TimeoutMillis+999)/1000)}
	if t.Examples != nil {
		sentences = append(sentences, code(ExamplesPath(output))+" has some cases with their results: on each line, `args`, `stdin`, `files`, `stdout` and `exit_code`.")
	}
	return sentences
}

func (p *page) columns(f format.Format, part format.Part, rows *table.Type, when string, traits func(*table.Column) []string) {
	heading := value.If(f == format.CSV || f == format.TSV || f == format.SQLite, "Columns", "Fields")
	if f == format.SQLite {
		heading += " of the table " + code(part.Name)
	}
	p.list(heading+when+":", columnLines(rows, traits))
}

func columnLines(rows *table.Type, traits func(*table.Column) []string) []string {
	return value.Map(rows.Columns, func(column table.Column) string {
		facts := []string{cell.Describe(column.Type)}
		if column.Key {
			facts = append(facts, value.If(len(rows.Keys) == 1, "unique", "part of the unique key"))
		}
		if traits != nil {
			facts = append(facts, traits(&column)...)
		}
		line := code(column.Header) + " (" + strings.Join(facts, "; ") + ")"
		if column.Doc != "" {
			line += ": " + column.Doc
		}
		if inner := innermost(column.Type); inner.Kind == table.Struct {
			line = strings.Join(slices.Insert(value.Map(columnLines(inner, traits), indent), 0, line), "\n- ")
		}
		return line
	})
}

func innermost(t *table.Type) *table.Type {
	for t.Elem != nil {
		t = t.Elem
	}
	return t
}

func gradedTraits(column *table.Column) (traits []string) {
	if column.Surrogate {
		traits = append(traits, "any values that you choose, each used once")
	}
	if column.References != "" {
		traits = append(traits, "refers to a row of "+code(column.References))
	}
	if innermost(column.Type).Kind == table.Double {
		traits = append(traits, "right within "+value.DoubleToString(column.Within)+value.If(column.Relative, "%", ""))
	}
	if list := cell.Required(column.Type); list.Kind == table.List {
		traits = append(traits, value.If(len(list.Elem.Keys) > 0, "in any order", "order matters"))
	}
	return traits
}
