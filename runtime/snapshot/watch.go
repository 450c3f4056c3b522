package snapshot

import (
	"hash/maphash"
	"time"

	"golang.org/x/sys/unix"
)

// A Watcher reports the files whose state changed. It is not safe for
// concurrent use.
//
// Contents decide what has changed. Metadata only saves reading a file again,
// and only when any write after the last read must have altered it.
type Watcher struct {
	root  string
	paths []string
	seen  []sighting
	seed  maphash.Seed
}

type sighting struct {
	state   state
	resend  bool
	stamp   stamp
	settled bool // an equal stamp proves equal contents
}

type state struct {
	exists  bool
	problem string
	hash    uint64
}

// A stamp holds the access time because on tmpfs a write through mmap may
// change no other.
type stamp struct {
	inode                       uint64
	size                        int64
	accessed, modified, changed unix.Timespec
}

func stampOf(stat *unix.Stat_t) stamp {
	return stamp{stat.Ino, stat.Size, stat.Atim, stat.Mtim, stat.Ctim}
}

// NewWatcher watches paths under root. All count as missing at first.
func NewWatcher(root string, paths []string) *Watcher {
	return &Watcher{root: root, paths: paths, seen: make([]sighting, len(paths)), seed: maphash.MakeSeed()}
}

// Changed returns the files that differ from the last call, in the order of
// the paths. The first call returns every path that exists.
func (w *Watcher) Changed() []File {
	s := newScan(w.root)
	defer s.close()
	var changed []File
	for i, name := range w.paths {
		last := w.seen[i]
		if last.settled {
			var stat unix.Stat_t
			if _, err := s.stat(name, &stat); err == nil && stampOf(&stat) == last.stamp {
				s.budget -= stat.Size
				continue
			}
		}
		var next sighting
		start := time.Now()
		file := s.read(name, func(fd int, stat *unix.Stat_t) {
			next.stamp = stampOf(stat)
			next.settled = aged(stat.Ctim, start) && aged(stat.Atim, start) && writesWillShow(fd)
		})
		next.settled = next.settled && file.Data != nil
		next.state = w.stateOf(file)
		if last.resend || next.state != last.state {
			changed = append(changed, file)
		}
		w.seen[i] = next
	}
	return changed
}

// All reads every path afresh, as Read does. Changed later repeats whatever
// was new here, so its caller stays right whether or not it used this result.
func (w *Watcher) All() []File {
	files := Read(w.root, w.paths)
	for i, file := range files {
		if w.stateOf(file) != w.seen[i].state {
			w.seen[i] = sighting{resend: true}
		}
	}
	return files
}

func (w *Watcher) stateOf(file File) state {
	if file.Missing {
		return state{}
	}
	return state{exists: true, problem: file.Problem, hash: maphash.Bytes(w.seed, file.Data)}
}

// aged reports whether the file system's clock has surely ticked since t.
func aged(t unix.Timespec, now time.Time) bool {
	tick := 20 * time.Millisecond
	if t.Nsec == 0 { // perhaps a file system that keeps whole seconds
		tick = 2 * time.Second
	}
	return now.Sub(time.Unix(t.Unix())) > tick
}
