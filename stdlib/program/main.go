// Package program joins a generated family to the worker's main loop.
package program

import (
	"github.com/tev/tev/stdlib/gates"
	"github.com/tev/tev/stdlib/task"
	"github.com/tev/tev/stdlib/wire"
	"github.com/tev/tev/stdlib/worker"
)

// Main generates and grades the family's tasks until its standard input ends.
func Main(family *task.Family, revision string) {
	worker.Main(worker.Program{
		Family:   family.Name,
		Revision: revision,
		Load:     family.Load,
		Generate: func(request wire.Generate, host func(wire.Run, []byte) []byte) (*wire.Task, [][]byte, *wire.Failure) {
			generated, failure := family.Generate(request.Tier, request.Seed, host)
			if failure != nil {
				return nil, nil, failure
			}
			message, blobs := generated.Message()
			if request.Examine {
				message.Examination = gates.Examine(generated)
			}
			return message, blobs, nil
		},
	})
}
