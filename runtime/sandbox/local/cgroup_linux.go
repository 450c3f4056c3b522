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

// cgroups makes cgroups as children of the process's own.
type cgroups struct {
	parent    string
	prefix    string // of the children's paths; empty if none can be made
	cpuPrefix string // the same for CPU time, if that has a v1 hierarchy of its own
	v2        bool
	moved     bool // the process has stepped into a child of its own
	count     atomic.Int64
}

func findCgroups(name string) *cgroups {
	membership, _ := os.ReadFile("/proc/self/cgroup")
	mounts, _ := os.ReadFile("/proc/self/mountinfo")
	parent, v2 := ownCgroup("memory", string(membership), string(mounts))
	c := &cgroups{parent: parent, prefix: filepath.Join(parent, name), v2: v2}
	if !writable(parent) || v2 && !c.delegate() {
		return &cgroups{}
	}
	if cpu, cpuV2 := ownCgroup("cpu", string(membership), string(mounts)); !v2 && !cpuV2 && cpu != parent && writable(cpu) {
		c.cpuPrefix = filepath.Join(cpu, name)
	}
	return c
}

func writable(dir string) bool {
	return dir != "" && unix.Access(dir, unix.W_OK) == nil && unix.Access(filepath.Join(dir, "cgroup.procs"), unix.W_OK) == nil
}

// HasCgroup reports whether sandboxes get a cgroup, and so a hard ceiling on memory.
func HasCgroup() (bool, error) {
	s, err := joinSite()
	if err != nil {
		return false, err
	}
	return s.cgroups.prefix != "", s.leave()
}

// ownCgroup finds the folder of the process's cgroup for a controller, given
// /proc/self/cgroup and /proc/self/mountinfo.
func ownCgroup(controller, membership, mounts string) (dir string, v2 bool) {
	controls := func(list string) bool { return slices.Contains(strings.Split(list, ","), controller) }
	var path string
	for line := range strings.Lines(membership) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(fields) == 3 && (controls(fields[1]) || fields[1] == "" && path == "") {
			path, v2 = fields[2], fields[1] == ""
		}
	}
	for line := range strings.Lines(mounts) {
		before, after, _ := strings.Cut(line, " - ")
		mount, system := strings.Fields(before), strings.Fields(after)
		if len(mount) < 5 || len(system) < 3 || !within(path, mount[3]) || within(path, "/..") || path == "" {
			continue
		}
		if v2 && system[0] == "cgroup2" || !v2 && system[0] == "cgroup" && controls(system[2]) {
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
	_ = set(c.parent, "cgroup.subtree_control", "+cpu") // it may not have been delegated
	return true
}

func (c *cgroups) refuge() string { return c.prefix + "-host" }

// close undoes delegate.
func (c *cgroups) close() error {
	if !c.moved {
		return nil
	}
	err := errors.Join(set(c.parent, "cgroup.subtree_control", "-memory -cpu"), set(c.parent, "cgroup.procs", 0))
	// What the process started meanwhile must leave with it.
	pids, _ := os.ReadFile(filepath.Join(c.refuge(), "cgroup.procs"))
	for pid := range strings.FieldsSeq(string(pids)) {
		_ = set(c.parent, "cgroup.procs", pid)
	}
	return errors.Join(err, os.Remove(c.refuge()))
}

type cgroup struct {
	dirs []string // one for each hierarchy, that of memory first
	v2   bool
}

// create returns nil if no cgroup is writable. Remove any other result, even
// if there is an error too.
func (c *cgroups) create(memory int64, cpus int) (*cgroup, error) {
	if c.prefix == "" {
		return nil, nil
	}
	g, number := &cgroup{v2: c.v2}, c.count.Add(1)
	for _, prefix := range []string{c.prefix, c.cpuPrefix} {
		if prefix == "" {
			continue
		}
		dir := fmt.Sprintf("%s-%d", prefix, number)
		if err := os.Mkdir(dir, 0o755); err != nil {
			return g, fmt.Errorf("making the sandbox's cgroup: %w", err)
		}
		g.dirs = append(g.dirs, dir)
	}
	limit, swapLimit, swap, cpuLimit := "memory.limit_in_bytes", "memory.memsw.limit_in_bytes", memory, "cpu.cfs_quota_us"
	if c.v2 {
		limit, swapLimit, swap, cpuLimit = "memory.max", "memory.swap.max", 0, "cpu.max"
	}
	if err := set(g.dirs[0], limit, memory); err != nil {
		return g, fmt.Errorf("limiting the sandbox's memory: %w", err)
	}
	if err := set(g.dirs[0], swapLimit, swap); err != nil && !errors.Is(err, fs.ErrNotExist) { // swap may go uncounted
		return g, fmt.Errorf("limiting the sandbox's swap: %w", err)
	}
	// The controller may be absent, and v1 refuses a quota above the parent's, which then binds.
	const period = 100_000 // microseconds, by default
	if err := set(g.dirs[len(g.dirs)-1], cpuLimit, cpus*period); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, unix.EINVAL) {
		return g, fmt.Errorf("limiting the sandbox's CPU time: %w", err)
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
		dir, err := os.Open(g.dirs[0])
		if err != nil {
			return err
		}
		attributes.UseCgroupFD, attributes.CgroupFD = true, int(dir.Fd())
		return errors.Join(start(), dir.Close())
	}
	// In v1 a thread can step in and out by itself, cheaply.
	var err error
	for _, dir := range g.dirs {
		err = errors.Join(err, set(dir, "tasks", 0))
	}
	if err == nil {
		err = start()
	}
	for _, dir := range g.dirs {
		err = errors.Join(err, set(filepath.Dir(dir), "tasks", 0))
	}
	return err
}

func (g *cgroup) remove() (err error) {
	for _, dir := range g.dirs {
		err = errors.Join(err, removeCgroup(dir))
	}
	return err
}

// removeCgroup waits for the kernel to let go of the processes that have exited.
func removeCgroup(dir string) error {
	for deadline := time.Now().Add(10 * time.Second); ; time.Sleep(time.Millisecond) {
		if err := unix.Rmdir(dir); err == nil {
			return nil
		} else if err != unix.EBUSY || time.Now().After(deadline) {
			return fmt.Errorf("removing the cgroup %s: %w", dir, err)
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
