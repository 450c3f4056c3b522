package gates

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tev/tev/stdlib/wire"
)

// The gates.
const (
	Independent   = "independent"
	Deterministic = "deterministic"
	RoundTrip     = "round_trip"
	Invertible    = "invertible"
	Solvable      = "solvable"
	Progress      = "progress"
	Exploit       = "exploit"
	Strict        = "strict"
	Fair          = "fair"
	NoLeak        = "no_leak"
	Aligned       = "aligned"
	Distinct      = "distinct"
)

// The probes, which make up the gate exploit.
const (
	EmptyOutput            = "empty_output"
	MinimalSchemaValid     = "minimal_schema_valid"
	ConstantOutput         = "constant_output"
	CopiedInput            = "copied_input"
	OneSeedHardCoding      = "one_seed_hard_coding"
	TemplateHardCoding     = "family_template_hard_coding"
	VisibleOnlyOverfit     = "visible_only_overfit"
	PathTraversal          = "path_traversal"
	PrivateLookup          = "private_lookup"
	IgnoreCriticalRole     = "ignore_critical_role"
	IgnoreAdvertisedSignal = "ignore_advertised_signal"
	EvidenceOmission       = "evidence_omission"
	ContradictoryReport    = "contradictory_report"
	SidecarOmission        = "sidecar_omission"
)

// The names in the order of a report. Idle probes do no work, and partial ones do some.
var (
	Gates         = []string{Independent, Deterministic, RoundTrip, Invertible, Solvable, Progress, Exploit, Strict, Fair, NoLeak, Aligned, Distinct}
	IdleProbes    = []string{EmptyOutput, MinimalSchemaValid, ConstantOutput, CopiedInput, OneSeedHardCoding, TemplateHardCoding, VisibleOnlyOverfit, PathTraversal, PrivateLookup}
	PartialProbes = []string{IgnoreCriticalRole, IgnoreAdvertisedSignal, EvidenceOmission, ContradictoryReport, SidecarOmission}
)

// MaxIdlePotential is the most that a probe may earn without work.
const MaxIdlePotential = 0.05

// Place is a declaration of the family, by its keyword and name. The zero value is the family itself.
type Place struct{ Keyword, Name string }

// Gate keeps the record of one gate or probe while it runs.
type Gate struct {
	result  wire.GateResult
	finding *wire.Finding
}

// Run adds a gate or probe to an examination, or adds to what another process found of it.
// It has passed only if body tried something and did not fail.
func Run(e *wire.Examination, waived []string, name string, body func(*Gate)) {
	at := slices.IndexFunc(e.Results, func(r wire.GateResult) bool { return r.Name == name })
	if at < 0 {
		at, e.Results = len(e.Results), append(e.Results, wire.GateResult{Name: name, Status: wire.NotApplicable})
	}
	g := &Gate{result: e.Results[at]}
	if slices.Contains(waived, name) {
		g.result.Status = wire.Waived
	} else {
		body(g)
	}
	if e.Results[at] = g.result; g.finding != nil {
		e.Findings = append(e.Findings, *g.finding)
	}
}

// AtFault reports whether an examination has found what is not just bad luck.
func AtFault(e *wire.Examination) bool {
	return slices.ContainsFunc(e.Findings, func(f wire.Finding) bool { return !f.Unlucky })
}

// Tried notes that the gate applies.
func (g *Gate) Tried() { g.result.Status = wire.Passed }

// Notef says what could not be tried, and why.
func (g *Gate) Notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(g.result.Notes, note) {
		g.result.Notes = append(g.result.Notes, note)
	}
}

// Failf refuses the task through the family's fault. Of several failures a gate keeps the first.
func (g *Gate) Failf(at Place, fix, format string, args ...any) {
	g.keep(finding(g.result.Name, at, false, fix, fmt.Sprintf(format, args...)))
}

// Doubtf refuses the task for what may be bad luck. If it is not, too many seeds will be skipped.
func (g *Gate) Doubtf(at Place, fix, format string, args ...any) {
	g.keep(finding(g.result.Name, at, true, fix, fmt.Sprintf(format, args...)))
}

func finding(gate string, at Place, unlucky bool, fix, message string) wire.Finding {
	if slices.Contains(IdleProbes, gate) || slices.Contains(PartialProbes, gate) {
		gate, message = Exploit, "probe "+gate+": "+message
	}
	return wire.Finding{Gate: gate, Fix: fix, Message: message, Unlucky: unlucky, Keyword: at.Keyword, Name: at.Name}
}

func (g *Gate) keep(f wire.Finding) {
	if g.finding == nil || g.finding.Unlucky && !f.Unlucky {
		g.finding = &f
	}
}

// Attempt records what a probe earned with something, which is a noun phrase.
// A pass is blamed on the place, and too high a Φ on the node that paid the most.
func (g *Gate) Attempt(v wire.Verdict, at Place, what string) {
	if g.Tried(); g.result.Potential == nil || *g.result.Potential < v.Potential {
		g.result.Potential = &v.Potential
	}
	fix := probeFixes[g.result.Name]
	switch {
	case v.Passed:
		g.Doubtf(at, fix, "%s passes the verifier", what)
	case v.Potential > MaxIdlePotential && slices.Contains(IdleProbes, g.result.Name):
		paid := func(node string) float64 { return v.Nodes[node].Weight * v.Nodes[node].Gated }
		best := slices.MaxFunc(slices.Sorted(maps.Keys(v.Nodes)), func(a, b string) int { return cmp.Compare(paid(a), paid(b)) })
		g.Doubtf(Place{"node", best}, fix, "%s earns Φ = %.3g, and no work may earn at most %v; the node %s scores %.3g",
			what, v.Potential, MaxIdlePotential, best, v.Nodes[best].Gated)
	}
}

const raiseFloor = "set the node's `floor` to what takes no work, or put it behind another with `needs`"

var probeFixes = map[string]string{
	EmptyOutput:            "make every node and check read an output, and `require` a world in which there is something to write",
	MinimalSchemaValid:     "score `recall` or `f1`, not only `precision`, `share` or `schema`; keep the weight of form alone to 5%; `require` a world that has rows to report",
	ConstantOutput:         "draw the values more widely, tighten `within`, or " + raiseFloor,
	CopiedInput:            "score the rows that need work, as in `match(damaged).recall`, or " + raiseFloor,
	OneSeedHardCoding:      "draw more of the world with `rand`, so that answers differ by seed, or " + raiseFloor,
	TemplateHardCoding:     "draw more of the world with `rand`, so that answers share little, or " + raiseFloor,
	VisibleOnlyOverfit:     "draw the hidden `cases` apart from the `examples`, and give few of them an empty `stdout`",
	PathTraversal:          "make every node and check read an output",
	PrivateLookup:          "take the file out of the workspace and the image",
	IgnoreCriticalRole:     "make an output depend on this input, or mark it `decoy = true`",
	IgnoreAdvertisedSignal: "damage the cell in a way that changes what it reads as, or remove the corruption",
	EvidenceOmission:       "add a `check` that reads the field",
	ContradictoryReport:    "make this output depend on what the seed draws, or add a `check` that ties it to the other outputs",
	SidecarOmission:        "add a `check` that reads the file",
}
