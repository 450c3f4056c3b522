package eval

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/moby/sys/atomicwriter"

	"github.com/tev/tev/runtime/jsonl"
	"github.com/tev/tev/runtime/record"
	"github.com/tev/tev/runtime/trajectory"
	"github.com/tev/tev/runtime/trial"
)

// A folder is a run's, locked for writing.
type folder struct {
	dir     string // absolute
	lock    *flock.Flock
	records *record.Writer
	earlier map[string]trial.Trial // by name
}

func openFolder(dir string, plan trial.Plan) (_ *folder, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	foreign := func(e os.DirEntry) bool { return !strings.HasPrefix(e.Name(), ".") }
	if !trial.IsRun(dir) && slices.ContainsFunc(entries, foreign) {
		return nil, fmt.Errorf("%s holds files and no run: name a new folder with -o", dir)
	}
	f := &folder{lock: flock.New(filepath.Join(dir, ".lock")), earlier: map[string]trial.Trial{}}
	if held, err := f.lock.TryLock(); err != nil {
		return nil, err
	} else if !held {
		return nil, fmt.Errorf("another tev eval is writing %s: wait for it, or name another folder with -o", dir)
	}
	if f.dir, err = filepath.Abs(dir); err == nil {
		err = f.begin(dir, plan)
	}
	if err != nil {
		return nil, errors.Join(err, f.lock.Close())
	}
	return f, nil
}

func (f *folder) begin(dir string, plan trial.Plan) (err error) {
	if trial.IsRun(dir) {
		if plan, err = f.resume(dir, plan); err != nil {
			return err
		}
	}
	if err := writeJSON(filepath.Join(dir, trial.PlanFile), plan); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Join(dir, trial.TrajectoriesDir), 0o755); err != nil {
		return err
	}
	f.records, err = record.Open(filepath.Join(dir, trial.EpisodesFile))
	return err
}

func (f *folder) resume(dir string, plan trial.Plan) (trial.Plan, error) {
	old, err := trial.ReadPlan(dir)
	if err != nil {
		return plan, err
	}
	set, err := trial.Read(dir, trial.Options{})
	if err != nil {
		return plan, err
	}
	for _, t := range set.Trials {
		f.earlier[t.Name] = t
	}
	// A run that scored nothing binds no one: its settings may be the very thing that was wrong.
	if !slices.ContainsFunc(set.Trials, func(t trial.Trial) bool { return t.Fault == "" }) {
		return plan, nil
	}
	if plan, err = extend(old, plan); err != nil {
		err = fmt.Errorf("%s holds another run: %w. Repeat its settings to resume it, or name a new folder with -o", dir, err)
	}
	return plan, err
}

// save writes the record last, since that is what makes the attempt count.
func (f *folder) save(entry record.Entry, t trajectory.ATIF) error {
	if err := writeJSON(trial.TrajectoryPath(f.dir, trial.Name(entry.TaskID, entry.Attempt)), t); err != nil {
		return err
	}
	return f.records.Append(entry)
}

func (f *folder) close() error { return errors.Join(f.records.Close(), f.lock.Close()) }

// writeJSON replaces a file whole, or not at all.
func writeJSON(path string, value any) error {
	text, err := jsonl.Encode(value)
	if err == nil {
		err = (*jsontext.Value)(&text).Indent(jsontext.WithIndent("  "))
	}
	if err != nil {
		return err
	}
	return atomicwriter.WriteFile(path, append(text, '\n'), 0o644)
}
