package local

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// cgroups makes memory cgroups as children of the process's own.
type cgroups struct {
	parent string
	prefix string // of the children's paths; empty if none can be made
	v2     bool
	moved  bool // the process has stepped into a child of its own
	count  atomic.Int64
}

func findCgroups(name string) *cgroups {
	membership, _ := os.ReadFile("/proc/self/cgroup")
	mounts, _ := os.ReadFile("/proc/self/mountinfo")
	parent, v2 := memoryCgroup(string(membership), string(mounts))
	c := &cgroups{parent: parent, prefix: filepath.Join(parent, name), v2: v2}
	writable := func(name string) bool { return unix.Access(filepath.Join(parent, name), unix.W_OK) == nil }
	if parent == "" || !writable(".") || !writable("cgroup.procs") || v2 && !c.delegate() {
		return &cgroups{}
	}
	return c
}

// memoryCgroup finds the folder of the process's memory cgroup, given
// /proc/self/cgroup and /proc/self/mountinfo.
func memoryCgroup(membership, mounts string) (dir string, v2 bool) {
	hasMemory := func(list string) bool { return slices.Contains(strings.Split(list, ","), "memory") }
	var path string
	for line := range strings.Lines(membership) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) == 3 && (hasMemory(fields[1]) || fields[1] == "" && path == "") {
			path, v2 = fields[2], fields[1] == ""
		}
	}
	for line := range strings.Lines(mounts) {
		before, after, _ := strings.Cut(line, " - ")
		mount, system := strings.Fields(before), strings.Fields(after)
		if len(mount) < 5 || len(system) < 3 || !within(path, mount[3]) || within(path, "/..") || path == "" {
			continue
		}
		if v2 && system[0] == "cgroup2" || !v2 && system[0] == "cgroup" && hasMemory(system[2]) {
			return filepath.Join(mount[4], strings.TrimPrefix(path, mount[3])), v2
		}
	}
	return "", false
}

// delegate reports whether children of a v2 cgroup can have memory limits.
// Except at the root, that needs a cgroup with no process of its own, so a
// process that is alone in its cgroup steps down into a child.
func (c *cgroups) delegate() bool {
	words := func(name string) []string {
		text, _ := os.ReadFile(filepath.Join(c.parent, name))
		return strings.Fields(string(text))
	}
	if slices.Contains(words("cgroup.subtree_control"), "memory") {
		return true
	}
	alone := slices.Equal(words("cgroup.procs"), []string{fmt.Sprint(os.Getpid())})
	if !alone || !slices.Contains(words("cgroup.controllers"), "memory") || os.Mkdir(c.refuge(), 0o755) != nil {
		return false
	}
	c.moved = true
	if set(c.refuge(), "cgroup.procs", 0) != nil || set(c.parent, "cgroup.subtree_control", "+memory") != nil {
		_ = c.close()
		return false
	}
	return true
}

func (c *cgroups) refuge() string { return c.prefix + "-host" }

// close undoes delegate.
func (c *cgroups) close() error {
	if !c.moved {
		return nil
	}
	err := errors.Join(set(c.parent, "cgroup.subtree_control", "-memory"), set(c.parent, "cgroup.procs", 0))
	// What the process started meanwhile must leave with it.
	pids, _ := os.ReadFile(filepath.Join(c.refuge(), "cgroup.procs"))
	for pid := range strings.FieldsSeq(string(pids)) {
		_ = set(c.parent, "cgroup.procs", pid)
	}
	return errors.Join(err, os.Remove(c.refuge()))
}

type cgroup struct {
	dir string
	v2  bool
}

// create returns nil if no cgroup is writable. Remove any other result, even
// if there is an error too.
func (c *cgroups) create(memory int64) (*cgroup, error) {
	if c.prefix == "" {
		return nil, nil
	}
	g := &cgroup{dir: fmt.Sprintf("%s-%d", c.prefix, c.count.Add(1)), v2: c.v2}
	if err := os.Mkdir(g.dir, 0o755); err != nil {
		return nil, fmt.Errorf("making the sandbox's cgroup: %w", err)
	}
	limit, swapLimit, swap := "memory.limit_in_bytes", "memory.memsw.limit_in_bytes", memory
	if c.v2 {
		limit, swapLimit, swap = "memory.max", "memory.swap.max", 0
	}
	if err := set(g.dir, limit, memory); err != nil {
		return g, fmt.Errorf("limiting the sandbox's memory: %w", err)
	}
	if err := set(g.dir, swapLimit, swap); err != nil && !errors.Is(err, fs.ErrNotExist) { // swap may go uncounted
		return g, fmt.Errorf("limiting the sandbox's swap: %w", err)
	}
	return g, nil
}

// startInside has start's process born in the cgroup, since moving one takes
// the kernel several milliseconds. The caller's thread must be locked.
func (g *cgroup) startInside(attributes *syscall.SysProcAttr, start func() error) error {
	if g == nil {
		return start()
	}
	if g.v2 {
		dir, err := os.Open(g.dir)
		if err != nil {
			return err
		}
		attributes.UseCgroupFD, attributes.CgroupFD = true, int(dir.Fd())
		return errors.Join(start(), dir.Close())
	}
	// In v1 a thread can step in and out by itself, cheaply.
	if err := set(g.dir, "tasks", 0); err != nil {
		return err
	}
	return errors.Join(start(), set(filepath.Dir(g.dir), "tasks", 0))
}

// remove waits for the kernel to let go of the processes that have exited.
func (g *cgroup) remove() error {
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(time.Millisecond) {
		if err := unix.Rmdir(g.dir); err == nil {
			return nil
		} else if err != unix.EBUSY || time.Now().After(deadline) {
			return fmt.Errorf("removing the cgroup %s: %w", g.dir, err)
		}
	}
}

func set(dir, name string, value any) error {
	file, err := os.OpenFile(filepath.Join(dir, name), os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(file, value)
	return errors.Join(err, file.Close())
}
