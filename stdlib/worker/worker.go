// Package worker is the main loop of a family's program.
package worker

import (
	"github.com/tev/tev/stdlib/grade"
	"github.com/tev/tev/stdlib/wire"
)

type Program struct {
	Family, Revision string
	Generate         func(wire.Generate) (task *wire.Task, blobs [][]byte, failure *wire.Failure)
	Load             func(state []byte) (*grade.Rubric, error)
}

func Main(p Program) { panic("not written yet") }
