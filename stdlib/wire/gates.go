package wire

// Examination is what the gates found out about one task.
type Examination struct {
	Results  []GateResult `json:"results"`
	Findings []Finding    `json:"findings,omitempty"`
	// Sightings are the tables that stand whole in an input. Each is a leak unless the solution needs that input.
	Sightings []Finding `json:"sightings,omitempty"`
	// Emptied has, by path, each input file that has rows as it would be without them.
	Emptied map[string][]byte `json:"emptied,omitempty"`
	// Scalars has a digest of each graded scalar, by OUTPUT.FIELD.
	Scalars map[string]string `json:"scalars,omitempty"`
}

// GateStatus is how a gate or probe ended for a task that it did not refuse.
type GateStatus string

// The statuses.
const (
	Passed        GateStatus = "passed"
	NotApplicable GateStatus = "not_applicable"
	Waived        GateStatus = "waived"
)

// GateResult is the record of one gate or probe.
type GateResult struct {
	Name   string     `json:"name"`
	Status GateStatus `json:"status"`
	// Potential is the largest Φ that a probe earned.
	Potential *float64 `json:"potential,omitempty"`
	// Notes say what could not be tried, and why.
	Notes []string `json:"notes,omitempty"`
}

// Finding is the reason why a gate refuses a task.
type Finding struct {
	Gate string `json:"gate"`
	Failure
	Fix string `json:"fix"`
}
