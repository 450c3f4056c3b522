package sandbox

import (
	"time"

	"github.com/tev/tev/stdlib/wire"
)

// LimitsOf gives the limits that a family asks for.
func LimitsOf(asked wire.Limits) Limits {
	return Limits{
		Memory:    asked.MemoryMB << 20,
		Disk:      asked.DiskMB << 20,
		Processes: int(asked.Processes),
		Timeout:   time.Duration(asked.CommandSeconds) * time.Second,
	}
}
