package wire

// Contract is what the runtime knows of a task. It is sealed as authority/package/contract.json.
type Contract struct {
	Tier    string   `json:"tier"`
	Seed    int64    `json:"seed"`
	Inputs  []Input  `json:"inputs"`
	Outputs []Output `json:"outputs"`
	Stages  []Stage  `json:"stages"` // each comes later than those in its After
	Nodes   []Node   `json:"nodes"`  // each comes later than those in its Needs
	Image   string   `json:"image"`
	Tools   []string `json:"tools,omitempty"`
	Limits  Limits   `json:"limits"`
	// Modes has those of the files in output/ at the start, where they are not 644. A copy of a dataset may keep no modes.
	Modes []Mode `json:"modes,omitempty"`
}

// Mode is the permissions of a file, as chmod takes them.
type Mode struct {
	Path string `json:"path"`
	Mode uint32 `json:"mode"`
}

// Input is one declared input, with a path for each of its files.
type Input struct {
	Name  string   `json:"name"`
	Paths []string `json:"paths"`
	Decoy bool     `json:"decoy,omitempty"`
}

// Output is one deliverable.
type Output struct {
	Name   string `json:"name"`
	Format string `json:"format"`
	Path   string `json:"path"`
	// Siblings are further files that belong to it, such as a database's write-ahead log.
	Siblings []string `json:"siblings,omitempty"`
	// Hidden is set for a program, whose results on these cases are graded in place of its folder.
	Hidden *Cases `json:"hidden,omitempty"`
}

// Stage is one step of the workflow.
type Stage struct {
	Name  string   `json:"name"`
	After []string `json:"after,omitempty"`
	Solve string   `json:"solve"`
}

// Node is one partial scorer.
type Node struct {
	Name   string   `json:"name"`
	Stage  string   `json:"stage"`
	Weight float64  `json:"weight"`
	Needs  []string `json:"needs,omitempty"`
}

// Limits is what a family asks of its sandbox. Zero takes the runtime's default.
type Limits struct {
	MemoryMB       int64 `json:"memory_mb,omitempty"`
	DiskMB         int64 `json:"disk_mb,omitempty"`
	Processes      int64 `json:"processes,omitempty"`
	CommandSeconds int64 `json:"command_seconds,omitempty"`
	Turns          int64 `json:"turns,omitempty"`
}
