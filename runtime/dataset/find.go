package dataset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Lookup finds the task with exactly this id.
func (d *Dataset) Lookup(id string) (Task, bool) {
	state, ok := d.tasks[id]
	if !ok {
		return Task{}, false
	}
	return d.Tasks[state.index], true
}

// Find finds a task by its id, or by an ending that only one id has: "unit-3" or "3".
func (d *Dataset) Find(name string) (Task, error) {
	if task, ok := d.Lookup(name); ok {
		return task, nil
	}
	for _, skip := range d.Skipped {
		if skip.TaskID() == name {
			return Task{}, fmt.Errorf("%s has no task %s, because that seed was skipped (%s); %s", d.Dir, name, skip.Reason, d.suggest(name))
		}
	}
	var matches []Task
	for _, task := range d.Tasks {
		if strings.HasSuffix(task.ID, "-"+name) {
			matches = append(matches, task)
		}
	}
	switch len(matches) {
	case 0:
		return Task{}, fmt.Errorf("%s has no task %q; %s", d.Dir, name, d.suggest(name))
	case 1:
		return matches[0], nil
	}
	return Task{}, fmt.Errorf("%q fits %d tasks of %s, such as %s and %s: give the whole id", name, len(matches), d.Dir, matches[0].ID, matches[1].ID)
}

func (d *Dataset) suggest(name string) string {
	if len(d.Tasks) == 0 {
		return "it holds no tasks"
	}
	name = name[:min(len(name), 100)]
	ids, distance := make([]string, len(d.Tasks)), map[string]int{}
	for i, task := range d.Tasks {
		ids[i], distance[task.ID] = task.ID, levenshtein.Distance(name, task.ID, nil)
	}
	slices.SortStableFunc(ids, func(a, b string) int { return distance[a] - distance[b] })
	return "did you mean " + strings.Join(ids[:min(3, len(ids))], " or ") + "?"
}
