package server

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// others lists every process of the sandbox but the shim.
func others() []int {
	entries, _ := os.ReadDir("/proc")
	var pids []int
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil && pid > 1 {
			pids = append(pids, pid)
		}
	}
	return pids
}

func isChild(pid int) bool {
	return unix.Waitid(unix.P_PID, pid, new(unix.Siginfo), unix.WEXITED|unix.WNOHANG|unix.WNOWAIT|unix.WALL, nil) != unix.ECHILD
}

// killSessions kills the process groups of some sessions: those of their leaders, and
// those made since, as by timeout(1) and job control.
func killSessions(leaders ...int) {
	for _, leader := range leaders {
		if leader > 1 {
			_ = unix.Kill(-leader, unix.SIGKILL)
		}
	}
	for _, pid := range others() {
		if session, err := unix.Getsid(pid); err == nil && session > 1 && slices.Contains(leaders, session) {
			if group, err := unix.Getpgid(pid); err == nil && group > 1 {
				_ = unix.Kill(-group, unix.SIGKILL)
			}
		}
	}
}

// forking is set while the shim waits for a child to become bash.
var forking atomic.Bool

// guardForks kills from now on any child that a job stops between fork and exec. The thread
// that forked can do nothing until then, and keeps its processor, so this takes another.
var guardForks = sync.OnceFunc(func() {
	runtime.GOMAXPROCS(2)
	go func() {
		for range time.Tick(5 * patrolInterval) {
			if !forking.Load() {
				continue
			}
			for _, pid := range others() {
				if stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); strings.Contains(string(stat), " (tev-shim) T ") {
					_ = unix.Kill(pid, unix.SIGKILL)
				}
			}
		}
	}()
})

// enforceMemory kills the largest processes until the rest fit the limit.
func enforceMemory(limit int64) {
	type usage struct {
		pid   int
		bytes int64
	}
	var usages []usage
	var total int64
	for _, pid := range others() {
		bytes, _ := sumFields(pid, "status", "RssAnon", "RssShmem", "VmSwap")
		usages = append(usages, usage{pid, bytes})
		total += bytes
	}
	if total <= limit {
		return
	}
	// That counted a page once for each forked child that shares it. The exact
	// figure is slow to get, and a process can withhold it.
	for i, u := range usages {
		if bytes, ok := sumFields(u.pid, "smaps_rollup", "Pss_Anon", "Pss_Shmem", "SwapPss"); ok {
			total += bytes - u.bytes
			usages[i].bytes = bytes
		}
	}
	slices.SortFunc(usages, func(a, b usage) int { return cmp.Compare(b.bytes, a.bytes) })
	for ; total > limit; usages = usages[1:] {
		_ = unix.Kill(usages[0].pid, unix.SIGKILL)
		total -= usages[0].bytes
	}
}

// sumFields adds up lines such as "RssAnon: 12 kB" of a process's file.
func sumFields(pid int, file string, names ...string) (bytes int64, ok bool) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, file))
	for line := range strings.Lines(string(text)) {
		if name, value, _ := strings.Cut(line, ":"); slices.Contains(names, name) {
			kilobytes, _ := strconv.ParseInt(strings.Trim(value, " \tkB\n"), 10, 64)
			bytes, ok = bytes+kilobytes<<10, true
		}
	}
	return bytes, ok
}
