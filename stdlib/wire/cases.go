package wire

import "encoding/json"

// Cases are the inputs on which a program is run. They hold no expected result.
type Cases struct {
	// Command starts the program in its folder. A case's arguments are added to it.
	Command       string `json:"command"`
	TimeoutMillis int64  `json:"timeout_millis"`
	// KeyField is the name under which each result has its case's key, beside "stdout" and "exit_code".
	KeyField string `json:"key_field"`
	Cases    []Case `json:"cases"`
}

// Case is one run of a program.
type Case struct {
	Key   json.RawMessage   `json:"key"`
	Stdin string            `json:"stdin,omitempty"`
	Args  []string          `json:"args,omitempty"`
	Files map[string]string `json:"files,omitempty"` // put beside the program, by path
}

// Run is a reply in the middle of generating. It asks for a program, whose packed folder is its blob, to be run.
// The next request is empty, and its blob is the results as JSON Lines.
type Run struct {
	Cases  Cases  `json:"cases"`
	Image  string `json:"image"`
	Limits Limits `json:"limits"`
}
