package grader

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tev/tev/stdlib/wire"
)

const crowdedOut = "cannot be graded beside the other outputs, within the limits on time and memory"

// maxRefusals bounds the time that one workspace can take: after so many culprits, the rest go untried.
const maxRefusals = 4

// grade scores the workspace. If that is too much for a worker, it finds the outputs
// at fault and scores them as unreadable, so that the others keep their credit.
func (j *job) grade() (wire.Verdict, error) {
	verdict, err := j.attempt(nil)
	if overloadIn(err) == nil {
		return verdict, err
	}
	// What fails with no file to read is not the agent's doing.
	if _, err := j.attempt(j.suspects()); err != nil {
		return wire.Verdict{}, err
	}
	if err := j.trySuspectsAlone(); err != nil {
		return wire.Verdict{}, err
	}
	if verdict, err = j.attempt(nil); overloadIn(err) == nil {
		return verdict, err
	}
	return j.admitSuspectsInOrder()
}

func overloadIn(err error) *overload {
	var o *overload
	errors.As(err, &o)
	return o
}

// suspects lists the outputs that a worker would read.
func (j *job) suspects() []wire.Output {
	return slices.DeleteFunc(slices.Clone(j.task.Outputs), func(output wire.Output) bool {
		return j.workspace.files[output.Path].hash == "" || j.problemOf(output) != ""
	})
}

// trySuspectsAlone refuses each output that overloads a worker with no help from another.
func (j *job) trySuspectsAlone() error {
	suspects := j.suspects()
	for _, suspect := range suspects {
		if len(suspects)-len(j.suspects()) >= maxRefusals {
			j.refuse(&j.workspace.crowdedOut, suspect, crowdedOut)
			continue
		}
		_, err := j.attempt(without(suspects, suspect))
		if o := overloadIn(err); o != nil {
			j.refuse(&j.workspace.refused, suspect, o.problem)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// admitSuspectsInOrder is for outputs that overload a worker only together: the later one gives way.
func (j *job) admitSuspectsInOrder() (wire.Verdict, error) {
	suspects := j.suspects()
	aside, refusals := suspects, 0
	best, err := j.attempt(aside)
	if err != nil {
		return wire.Verdict{}, err
	}
	for _, suspect := range suspects {
		if refusals == maxRefusals {
			break
		}
		switch verdict, err := j.attempt(without(aside, suspect)); {
		case err == nil:
			best, aside = verdict, without(aside, suspect)
		case overloadIn(err) != nil:
			refusals++
		default:
			return wire.Verdict{}, err
		}
	}
	for _, output := range aside {
		j.refuse(&j.workspace.crowdedOut, output, crowdedOut)
	}
	return best, nil
}

// refuseLate refuses the outputs that the worker gave up reading, and reports whether there were any.
func (j *job) refuseLate(paths []string) (found bool) {
	for _, output := range j.task.Outputs {
		if slices.Contains(paths, output.Path) && j.problemOf(output) == "" {
			j.refuse(&j.workspace.refused, output, fmt.Sprintf("takes more than %v to read", j.pool.readCap))
			found = true
		}
	}
	return found
}

func (j *job) refuse(record *map[outputState]string, output wire.Output, problem string) {
	if *record == nil {
		*record = map[outputState]string{}
	}
	(*record)[j.workspace.stateOf(j.task.Key, output)] = problem
}

// problemOf says why an output is refused as it stands, or is empty.
func (j *job) problemOf(output wire.Output) string {
	w := j.workspace
	if len(w.refused)+len(w.crowdedOut) == 0 {
		return ""
	}
	state := w.stateOf(j.task.Key, output)
	if problem, ok := w.refused[state]; ok {
		return problem
	}
	return w.crowdedOut[state]
}

func without(outputs []wire.Output, output wire.Output) []wire.Output {
	return slices.DeleteFunc(slices.Clone(outputs), func(o wire.Output) bool { return o.Path == output.Path })
}
