// Package grade turns an agent's files into node scores, the potential Φ and a verdict.
package grade

import "github.com/tev/tev/stdlib/format"

// Rubric is how one task is graded. Generated code builds it from the task's state.
type Rubric struct {
	Outputs []Output
	Nodes   []Node // each comes later than those in its Needs
	Checks  []Check
}

// Output is one file that the agent must write. An output declared with `for` gives several of one Name.
type Output struct {
	Name    string
	Path    string
	About   string
	Format  format.Format
	Parts   []format.Part
	Ordered bool
	// AnyAnswer marks an output with many right answers, of which Parts is one.
	AnyAnswer bool
}

// Node is a partial scorer.
type Node struct {
	Name   string
	Stage  string
	Weight float64
	Needs  []string // direct prerequisites
	Reads  []string // the outputs that Score looks at
	Floor  float64  // the score that takes no work, below 1
	Score  func(*Got) float64
}

// Check is a condition of the strict verifier.
type Check struct {
	Name  string
	Reads []string
	Holds func(*Got) bool
}
