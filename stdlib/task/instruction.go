package task

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tev/tev/stdlib/damage"
	"github.com/tev/tev/stdlib/grade"
	"github.com/tev/tev/stdlib/value"
)

// mostListed is how many files of one input or output the instruction names. The README names all.
const mostListed = 12

// page is Markdown being written.
type page struct{ strings.Builder }

func (p *page) paragraph(format string, args ...any) {
	if p.Len() > 0 {
		p.WriteByte('\n')
	}
	fmt.Fprintf(&p.Builder, format+"\n", args...)
}

func (p *page) list(heading string, items []string) {
	if len(items) > 0 {
		p.paragraph("%s\n\n- %s", heading, strings.Join(value.Map(items, indent), "\n- "))
	}
}

func indent(text string) string { return strings.ReplaceAll(text, "\n", "\n  ") }

func code(names ...string) string { return "`" + strings.Join(names, "`, `") + "`" }

// describe writes what the agent reads. All of it comes from the declarations that are graded, so the two cannot disagree.
func (t *Task) describe() {
	t.Enter("", "the instruction", nil)
	stageTexts := value.Map(t.Stages, func(stage Stage) []string { return stage.Text() })
	t.Instruction, t.Readme = t.instruction(stageTexts), t.readme(stageTexts)
}

func (t *Task) instruction(stageTexts [][]string) string {
	var p page
	p.paragraph("# %s", t.Family.Title)
	p.paragraph("%s", t.Prompt())
	p.paragraph("Work in `/app`. Read `%s` there first: it has the columns of every file, and rules that you need.", ReadmePath)
	if len(t.Family.Tools) > 0 {
		p.paragraph("These tools are installed: %s.", code(t.Family.Tools...))
	}

	var inputs, steps, outputs []string
	for _, files := range t.Files {
		inputs = append(inputs, summarize(files, func(file *damage.Damaged) (string, string) { return file.Path, file.About })...)
	}
	for i, stage := range t.Stages {
		steps = append(steps, fmt.Sprintf("**%s**: %s", stage.Name, stageTexts[i][0]))
	}
	for _, files := range t.outputFiles() {
		outputs = append(outputs, summarize(files, func(file grade.Output) (string, string) { return file.Path, file.About })...)
	}
	p.list("## Inputs", inputs)
	p.list("## Steps", steps)
	p.list("## Deliverables", outputs)
	return p.String()
}

// outputFiles groups the files by their output.
func (t *Task) outputFiles() (groups [][]grade.Output) {
	for _, output := range t.Outputs {
		if files := value.Filter(t.Rubric.Outputs, func(file grade.Output) bool { return file.Name == output.Name }); len(files) > 0 {
			groups = append(groups, files)
		}
	}
	return groups
}

// summarize gives a line for each thing that some files are about.
func summarize[F any](files []F, describe func(F) (path, about string)) (lines []string) {
	shared := gather(files[:min(len(files), mostListed)], func(file F) (string, []string) {
		path, about := describe(file)
		return path, []string{about}
	})
	for _, about := range shared {
		lines = append(lines, code(about.paths...)+": "+about.text)
	}
	if len(files) > mostListed {
		lines = append(lines, fmt.Sprintf("%d more of the same kind, which `%s` lists", len(files)-mostListed, ReadmePath))
	}
	return lines
}

// statement is a text and the files that it is said of.
type statement struct {
	text  string
	paths []string
}

// gather merges what is said of several files. It keeps the order of each file's texts.
func gather[F any](files []F, texts func(F) (path string, texts []string)) []*statement {
	var places [][]*statement
	for _, file := range files {
		path, all := texts(file)
		for i, text := range all {
			if i == len(places) {
				places = append(places, nil)
			}
			at := slices.IndexFunc(places[i], func(s *statement) bool { return s.text == text })
			if at < 0 {
				at, places[i] = len(places[i]), append(places[i], &statement{text: text})
			}
			places[i][at].paths = append(places[i][at].paths, path)
		}
	}
	return value.Concat(places...)
}
