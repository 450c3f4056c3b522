package grader

import (
	"maps"
	"slices"
	"strings"

	"github.com/tev/tev/runtime/snapshot"
	"github.com/tev/tev/stdlib/wire"
)

// Workspace is the current files of one episode, and what grading has learnt about them.
// The zero value is empty. It is not safe for concurrent use.
type Workspace struct {
	files map[string]file
	// refused gives the problem of each output that was too much for a worker, whatever else was there.
	refused map[outputState]string
	// crowdedOut is the same for outputs that were too much only with others. Any change clears it.
	crowdedOut map[outputState]string
	// standIns has what is graded in place of some files, by their paths.
	standIns map[string]standIn
	// rewritten has the paths that changed since the last verdict, which no worker is likely to have.
	rewritten []string
	// lastSlot is where its files were last parsed.
	lastSlot *slot
}

type file struct {
	snapshot.File
	hash string
}

// standIn is made from the file with the hash source.
type standIn struct {
	file
	source string
}

// Derive has something else graded in place of a file. It is made again only when the file has changed.
func (w *Workspace) Derive(path string, derive func(data []byte) ([]byte, error)) error {
	source := w.files[path]
	if source.Data == nil || w.standIns[path].source == source.hash {
		return nil
	}
	data, err := derive(source.Data)
	if err != nil {
		return err
	}
	if w.standIns == nil {
		w.standIns = map[string]standIn{}
	}
	w.standIns[path] = standIn{file{snapshot.File{Path: path, Data: data}, hashOf(data)}, source.hash}
	return nil
}

// graded is a file as the worker is to see it.
func (w *Workspace) graded(path string) (file, bool) {
	f, exists := w.files[path]
	if derived, ok := w.standIns[path]; ok && derived.source == f.hash {
		return derived.file, true
	}
	return f, exists
}

// outputState identifies the contents of an output and its siblings, for one task.
type outputState struct{ task, path, hashes string }

// Apply takes in new states of some files, and reports whether any differs from the one before.
// It keeps their Data, which must not be changed afterwards.
func (w *Workspace) Apply(changed []snapshot.File) (anyChange bool) {
	if w.files == nil {
		w.files = map[string]file{}
	}
	for _, next := range changed {
		old, existed := w.files[next.Path]
		if next.Missing {
			delete(w.files, next.Path)
			anyChange = anyChange || existed
			continue
		}
		hash := ""
		if next.Problem == "" {
			hash = hashOf(next.Data)
		}
		if !existed || old.hash != hash || old.Problem != next.Problem {
			w.files[next.Path], anyChange = file{next, hash}, true
			if existed && !slices.Contains(w.rewritten, next.Path) {
				w.rewritten = append(w.rewritten, next.Path)
			}
		}
	}
	if anyChange {
		w.crowdedOut = nil
	}
	return anyChange
}

// Files lists the files that exist, by path.
func (w *Workspace) Files() []snapshot.File {
	var files []snapshot.File
	for _, path := range slices.Sorted(maps.Keys(w.files)) {
		files = append(files, w.files[path].File)
	}
	return files
}

func (w *Workspace) stateOf(task string, output wire.Output) outputState {
	var hashes []string
	for _, path := range pathsOf(output) {
		hashes = append(hashes, w.files[path].hash)
	}
	return outputState{task, output.Path, strings.Join(hashes, ",")}
}

func pathsOf(output wire.Output) []string { return append([]string{output.Path}, output.Siblings...) }
