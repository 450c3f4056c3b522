package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/tev/tev/lang"
)

// settle is how long an editor gets to finish saving.
const settle = 50 * time.Millisecond

// Watch calls run at once, and again whenever a file that the family is made from has changed. A change first
// ends the run in progress, by its context. Watch returns when its own context ends.
//
// It watches folders and not files, so it does not matter how an editor saves.
func (f Folder) Watch(ctx context.Context, run func(context.Context)) error {
	if f.FS != os.DirFS(f.Name) {
		return fmt.Errorf("%s is built in, and cannot change: name a folder, as in ./%s", filepath.Base(f.Name), f.Name)
	}
	// A folder is watched under one name, whichever way it is reached.
	root, err := filepath.Abs(f.Name)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("watching %s: %w", f.Name, err)
	}
	defer func() { _ = watcher.Close() }()
	stop := func() {}
	defer func() { stop() }()

	last, changed := &reading{}, true
	for due := time.After(0); ; {
		select {
		case <-ctx.Done():
			return nil
		case <-watcher.Errors: //nolint:errcheck // whatever it says, events were lost
			due, changed = time.After(settle), true
		case event := <-watcher.Events:
			known := last.files[event.Name] || last.folders[event.Name]
			if event.Op != fsnotify.Chmod && (known || last.folders[filepath.Dir(event.Name)]) {
				due, changed = cmp.Or(due, time.After(settle)), changed || known
			}
		case <-due:
			next := f.read(root, watcher)
			if next.err != nil {
				return fmt.Errorf("watching %s: %w", f.Name, next.err)
			}
			if changed || !maps.Equal(last.files, next.files) {
				stop()
				stop = start(ctx, run)
			}
			last, due, changed = next, nil, false
		}
	}
}

// start runs a function until the one that it gives is called, which waits for it.
func start(ctx context.Context, run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		run(ctx)
	}()
	return func() {
		cancel()
		<-done
	}
}

// A reading is all that the checker opened.
type reading struct {
	watcher *fsnotify.Watcher
	folders map[string]bool
	files   map[string]bool
	err     error
}

// read checks the family only to learn what it is made from, imports and all.
func (f Folder) read(root string, watcher *fsnotify.Watcher) *reading {
	r := &reading{watcher: watcher, folders: map[string]bool{}, files: map[string]bool{}}
	_, _, _ = lang.Load(func(dir string) fs.FS { return spy{f.Near(dir), filepath.Join(root, dir), r} }, f.Name)
	return r
}

// follow watches a folder, and its parent for the case that it is replaced or does not exist yet.
func (r *reading) follow(dir string) {
	r.folders[dir] = true
	_ = r.watcher.Add(filepath.Dir(dir)) // it may not be readable
	if err := r.watcher.Add(dir); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		r.err = err
	}
}

// spy is a folder that notes what is opened in it. A folder is watched before it is read, so that no change is missed.
type spy struct {
	fs.FS
	dir string
	*reading
}

func (s spy) Stat(name string) (fs.FileInfo, error) {
	if name == "." { // a walk asks this first, and goes no further if the folder is missing
		s.follow(s.dir)
	}
	return fs.Stat(s.FS, name)
}

func (s spy) ReadDir(name string) ([]fs.DirEntry, error) {
	s.follow(filepath.Join(s.dir, name))
	return fs.ReadDir(s.FS, name)
}

func (s spy) Open(name string) (fs.File, error) {
	path := filepath.Join(s.dir, name)
	s.files[path] = true
	if target, err := filepath.EvalSymlinks(path); err == nil && target != path {
		s.files[target] = true
		s.follow(filepath.Dir(target))
	}
	return s.FS.Open(name)
}
