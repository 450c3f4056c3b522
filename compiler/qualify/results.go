package qualify

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tev/tev/stdlib/gates"
	"github.com/tev/tev/stdlib/wire"
)

// Results is the content of gates.json. It lacks distinct, which is judged on the whole dataset.
type Results struct {
	Gates  []wire.GateResult `json:"gates"`
	Probes []wire.GateResult `json:"probes"`
	// Scalars has a digest of each graded scalar, by OUTPUT.FIELD.
	Scalars map[string]string `json:"scalars,omitempty"`
}

func resultsOf(e *wire.Examination) *Results {
	named := func(names []string) (results []wire.GateResult) {
		for _, name := range names {
			if i := slices.IndexFunc(e.Results, func(r wire.GateResult) bool { return r.Name == name }); i >= 0 {
				results = append(results, e.Results[i])
			}
		}
		return results
	}
	return &Results{named(gates.Gates), named(slices.Concat(gates.IdleProbes, gates.PartialProbes)), e.Scalars}
}

// Summary is the table of gates, in the card and at the end of a compile.
type Summary struct {
	Gates         []Row `json:"gates"`
	IdleProbes    []Row `json:"idle_probes"`
	PartialProbes []Row `json:"partial_probes"`
	// IdlePotential is the largest Φ that a probe earned with no work, and Potential the largest that any did.
	IdlePotential float64  `json:"idle_potential"`
	Potential     float64  `json:"potential"`
	Warnings      []string `json:"warnings,omitempty"`
}

// Row counts the tasks by how one gate or probe ended.
type Row struct {
	Name          string   `json:"name"`
	Passed        int      `json:"passed"`
	NotApplicable int      `json:"not_applicable"`
	Waived        int      `json:"waived"`
	Potential     *float64 `json:"potential,omitempty"`
	// Notes has the first few different notes. Each task's gates.json has all of its own.
	Notes []string `json:"notes,omitempty"`
}

const maxNotes = 3

// Tally sums up the gates.json of each sealed task, so a merge gives the same summary as one run.
// The zero value is empty.
type Tally struct {
	rows    map[string]Row
	scalars map[string]scalar // by "OUTPUT.FIELD of FAMILY"
}

type scalar struct {
	digest string
	tasks  int
	varies bool
}

// Add counts a task of a family.
func (t *Tally) Add(family string, gatesJSON []byte) error {
	var results Results
	if err := json.Unmarshal(gatesJSON, &results); err != nil {
		return err
	}
	if t.rows == nil {
		t.rows, t.scalars = map[string]Row{}, map[string]scalar{}
	}
	for _, result := range slices.Concat(results.Gates, results.Probes, []wire.GateResult{{Name: gates.Distinct, Status: wire.Passed}}) {
		row := t.rows[result.Name]
		row.add(result)
		t.rows[result.Name] = row
	}
	for field, digest := range results.Scalars {
		name := field + " of " + family
		s := t.scalars[name]
		t.scalars[name] = scalar{digest, s.tasks + 1, s.varies || s.tasks > 0 && s.digest != digest}
	}
	return nil
}

func (r *Row) add(result wire.GateResult) {
	switch r.Name = result.Name; result.Status {
	case wire.Passed:
		r.Passed++
	case wire.NotApplicable:
		r.NotApplicable++
	case wire.Waived:
		r.Waived++
	}
	if result.Potential != nil && (r.Potential == nil || *r.Potential < *result.Potential) {
		r.Potential = result.Potential
	}
	for _, note := range result.Notes {
		// One more than is shown, to know that there are more.
		if len(r.Notes) <= maxNotes && !slices.Contains(r.Notes, note) {
			r.Notes = append(r.Notes, note)
		}
	}
}

// Summary is what was counted so far.
func (t *Tally) Summary() (s Summary) {
	rows := func(names []string) (rows []Row, largest float64) {
		for _, name := range names {
			if row, counted := t.rows[name]; counted {
				rows, largest = append(rows, row), max(largest, *cmp.Or(row.Potential, new(0.0)))
			}
		}
		return rows, largest
	}
	s.Gates, _ = rows(gates.Gates)
	s.IdleProbes, s.IdlePotential = rows(gates.IdleProbes)
	s.PartialProbes, s.Potential = rows(gates.PartialProbes)
	s.Potential = max(s.Potential, s.IdlePotential)
	for _, name := range slices.Sorted(maps.Keys(t.scalars)) {
		if field := t.scalars[name]; field.tasks > 1 && !field.varies {
			s.Warnings = append(s.Warnings, fmt.Sprintf("the graded scalar %s is the same in all %d tasks, so it can be learnt by heart; make it depend on what the seed draws", name, field.tasks))
		}
	}
	return s
}

// A Table is part of a summary, as text.
type Table struct {
	Header []string
	Rows   [][]string
}

// Tables lays out the gates, the probes that do no work, and those that do part. An empty summary has none.
func (s Summary) Tables() []Table {
	if len(s.Gates) == 0 {
		return nil
	}
	return []Table{tableOf("gate", s.Gates, false), tableOf("probe that does no work", s.IdleProbes, true), tableOf("probe that does part", s.PartialProbes, true)}
}

func tableOf(title string, rows []Row, probes bool) Table {
	t := Table{Header: []string{title, "passed", "n/a", "waived", "note"}}
	if probes {
		t.Header = []string{title, "stopped", "n/a", "waived", "largest Φ", "note"}
	}
	for _, row := range rows {
		cells := []string{row.Name, fmt.Sprint(row.Passed), fmt.Sprint(row.NotApplicable), fmt.Sprint(row.Waived)}
		if row.Potential != nil {
			cells = append(cells, showPotential(*row.Potential))
		} else if probes {
			cells = append(cells, "-")
		}
		notes := row.Notes
		if len(notes) > maxNotes {
			notes = append(notes[:maxNotes:maxNotes], "more in each task's gates.json")
		}
		t.Rows = append(t.Rows, append(cells, strings.Join(notes, "; ")))
	}
	return t
}

// Closing is the sentence that follows the tables.
func (s Summary) Closing() string {
	return fmt.Sprintf("The largest Φ that any probe earned is %s; with no work, %s (the limit is %v).", showPotential(s.Potential), showPotential(s.IdlePotential), gates.MaxIdlePotential)
}

// showPotential rounds down, so that only 1 reads as 1.
func showPotential(potential float64) string {
	return fmt.Sprintf("%.3f", math.Floor(float64(potential*1000)+1e-9)/1000)
}
