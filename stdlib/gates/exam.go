// Package gates qualifies a task inside its family's program, over schema-described tables.
//
// [Examine] runs all that needs neither a sandbox nor a second process. The
// compiler adds the rest to the same record, through [Run]. A result depends on
// the task alone, so it is the same on every machine. docs/gates.md has the rules.
package gates

import (
	"slices"
	"time"

	"github.com/tev/tev/stdlib/format"
	"github.com/tev/tev/stdlib/gates/mutate"
	"github.com/tev/tev/stdlib/grade"
	"github.com/tev/tev/stdlib/random"
	"github.com/tev/tev/stdlib/renumber"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/task"
	"github.com/tev/tev/stdlib/value"
	"github.com/tev/tev/stdlib/wire"
)

// smallRows is how many expected rows a task may have for its mutants and rewrites to be tried singly, not in groups.
const smallRows = 2000

// An answer has a table for each part of each output file, in the expected numbering.
type answer = [][]*table.Table

// A slot is one table of an answer.
type slot struct{ file, part int }

type exam struct {
	*task.Task
	record *wire.Examination
	seed   random.Seed
	small  bool
	slots  []slot

	right  answer
	judge  *grade.Judge
	trial  *grade.Trial
	grader *grade.Grader

	companions []*companion
	drawn      int // seeds that were tried as companions

	world map[string]struct{} // see worldHas
}

// Examine runs the gates in order, until one finds the family at fault.
func Examine(t *task.Task) *wire.Examination {
	e := &exam{Task: t, record: &wire.Examination{}, seed: random.New(t.Seed).With("gates")}
	for _, gate := range []struct {
		name string
		body func(*Gate)
	}{
		{RoundTrip, e.roundTrip}, {Invertible, e.invertible}, {Fair, e.prepare}, {Progress, e.rightAnswerScores},
		{NoLeak, e.noLeak}, {Fair, e.fair}, {Strict, e.strict}, {Progress, e.progress},
		{EmptyOutput, e.emptyOutput}, {MinimalSchemaValid, e.minimalSchemaValid}, {ConstantOutput, e.constantOutput},
		{CopiedInput, e.copiedInput}, {OneSeedHardCoding, e.oneSeedHardCoding}, {TemplateHardCoding, e.templateHardCoding},
		{VisibleOnlyOverfit, e.visibleOnlyOverfit},
		{IgnoreAdvertisedSignal, e.ignoreAdvertisedSignal}, {EvidenceOmission, e.evidenceOmission},
		{ContradictoryReport, e.contradictoryReport}, {SidecarOmission, e.sidecarOmission},
	} {
		if Run(e.record, t.Family.Waived, gate.name, gate.body); AtFault(e.record) {
			return e.record
		}
	}
	e.record.Emptied, e.record.Scalars = e.emptiedInputs(), e.scalars()
	return e.record
}

func (e *exam) prepare(g *Gate) {
	var err error
	if e.grader, err = grade.New(e.Rubric, grade.NewCache(0)); err == nil {
		e.judge, err = grade.NewJudge(e.Rubric)
	}
	if err != nil {
		g.Failf(Place{}, "mend that declaration", "no answer can be graded: %v", err)
		return
	}
	rows := 0
	e.right = e.answerOf(func(at slot) *table.Table {
		e.slots, rows = append(e.slots, at), rows+len(e.want(at).Rows)
		return e.tableOf(at, e.want(at).Rows)
	})
	e.small, e.trial = rows <= smallRows, e.judge.Around(e.right)
}

func (e *exam) output(at slot) *grade.Output { return &e.Rubric.Outputs[at.file] }
func (e *exam) part(at slot) format.Part     { return e.output(at).Parts[at.part] }
func (e *exam) want(at slot) *table.Table    { return e.part(at).Table }
func (e *exam) place(at slot) Place          { return Place{"output", e.output(at).Name} }

func (e *exam) label(at slot) string {
	return e.output(at).Path + value.If(e.output(at).Format == format.SQLite, ": "+e.part(at).Name, "")
}

// tableOf stands for some rows as if they had been read from a well-formed file.
func (e *exam) tableOf(at slot, rows []table.Row) *table.Table {
	return &table.Table{Type: e.want(at).Type, Rows: rows, Label: e.label(at), Reading: &table.Reading{}}
}

func (e *exam) missing(at slot) *table.Table {
	return format.Unreadable(e.output(at).Path, e.output(at).Parts, "is missing")[at.part]
}

func (e *exam) answerOf(tableAt func(slot) *table.Table) answer {
	made := make(answer, len(e.Rubric.Outputs))
	for file, output := range e.Rubric.Outputs {
		for part := range output.Parts {
			made[file] = append(made[file], tableAt(slot{file, part}))
		}
	}
	return made
}

// rightBut is the right answer with one table replaced.
func (e *exam) rightBut(at slot, t *table.Table) answer {
	made := slices.Clone(e.right)
	made[at.file] = slices.Clone(made[at.file])
	made[at.file][at.part] = t
	return made
}

// renumbered does to an answer what reading does. It changes no row that it is given.
func (e *exam) renumbered(a answer) answer {
	files, numbered := make([][]renumber.Part, len(a)), false
	for _, at := range e.slots {
		numbered = numbered || slices.ContainsFunc(e.want(at).Type.Columns, func(c table.Column) bool { return c.Surrogate })
	}
	if !numbered {
		return a
	}
	own := e.answerOf(func(at slot) *table.Table {
		t := a[at.file][at.part]
		if slices.ContainsFunc(t.Type.Columns, func(c table.Column) bool { return c.Surrogate || c.References != "" }) {
			t = &table.Table{Type: t.Type, Rows: mutate.Copies(t.Type, t.Rows), Label: t.Label, Reading: t.Reading}
		}
		files[at.file] = append(files[at.file], renumber.Part{Name: e.part(at).Name, Got: t, Want: e.want(at)})
		return t
	})
	renumber.Apply(files)
	return own
}

func (e *exam) verdict(a answer) wire.Verdict {
	v := e.trial.Scores(a)
	v.Passed = e.trial.Passes(a)
	return v
}

// gradeFiles goes through the readers, as an agent's files do. The compiler bounds the time.
func (e *exam) gradeFiles(contents map[string][]byte) wire.Verdict {
	var files []grade.File
	for path, data := range contents {
		files = append(files, grade.File{Path: path, Sent: true, Data: data})
	}
	return *e.grader.Grade(files, true, time.Hour).Verdict
}

// eachOutput gives the name and the slots of each declared output.
func (e *exam) eachOutput() []value.Group[string, slot] {
	return value.GroupBy(e.slots, func(at slot) string { return e.output(at).Name })
}
