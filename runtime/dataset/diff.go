package dataset

import "slices"

// The kinds of [Change], gravest first. A task has the first that applies.
const (
	Added   = "added"
	Removed = "removed"
	Visible = "visible" // the agent gets something else, so old rollouts are of another task
	Grading = "grading" // the agent gets the same, so old outputs can be graded again
	Moved   = "split"   // only its split differs
)

// Change is how one task differs between two datasets.
type Change struct {
	TaskID string `json:"task_id"`
	Kind   string `json:"kind"`
	// Files are those of the task's folder that differ.
	Files []string `json:"files,omitempty"`
}

// Diff compares two manifests, and also counts the tasks that are the same in both.
func Diff(before, after *Dataset) (changes []Change, same int) {
	changes = []Change{}
	for _, task := range after.Tasks {
		old, ok := before.Lookup(task.ID)
		if !ok {
			changes = append(changes, Change{TaskID: task.ID, Kind: Added})
			continue
		}
		change := Change{TaskID: task.ID, Files: old.Files.Differing(task.Files)}
		switch {
		case old.Visible() != task.Visible():
			change.Kind = Visible
		case len(change.Files) > 0 || before.Family(old).Revision != after.Family(task).Revision:
			change.Kind = Grading
		case old.Split != task.Split:
			change.Kind = Moved
		default:
			same++
			continue
		}
		changes = append(changes, change)
	}
	for _, task := range before.Tasks {
		if _, ok := after.Lookup(task.ID); !ok {
			changes = append(changes, Change{TaskID: task.ID, Kind: Removed})
		}
	}
	return changes, same
}

// Differing lists the names that the two do not have with the same content.
func (f Files) Differing(other Files) []string {
	names := append(f.Names(), other.Names()...)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return f[name] == other[name] })
}
