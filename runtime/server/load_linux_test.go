package server_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
)

var (
	localEpisodes  = flag.Int("local-episodes", 32, "how many episodes TestLoad runs at once in the local sandbox")
	dockerEpisodes = flag.Int("docker-episodes", 8, "the same in Docker")
)

const maxBytesEach = 10e6

func TestLoad(t *testing.T) {
	t.Run("local", func(t *testing.T) { load(t, serve(t), *localEpisodes, func() []int { return nil }) })
	t.Run("docker", func(t *testing.T) {
		engine(t)
		s := serve(t, "--sandbox=docker", "--pool=0")
		load(t, s, *dockerEpisodes, func() (shims []int) {
			for _, pid := range strings.Fields(string(run("docker", append([]string{"inspect", "-f", "{{.State.Pid}}"}, s.containers()...)...))) {
				shims = append(shims, must(strconv.Atoi(pid)))
			}
			return shims
		})
		if left := s.containers(); len(left) > 0 {
			t.Errorf("containers are left: %v", left)
		}
	})
}

// load has all the episodes running at once. Shims lists those that are not the server's children.
func load(t *testing.T, s *served, count int, shims func() []int) {
	pid := s.process.Pid
	idle, mounts := memoryOf(append(descendants(pid), pid)), proc(pid, "mountinfo")
	clients, paid := make([]client, count), make([]float64, count)
	each := func(do func(i int)) {
		var group sync.WaitGroup
		for i := range count {
			group.Go(func() { do(i) })
		}
		group.Wait()
	}
	pay := func(i int, commands ...string) {
		for _, reward := range clients[i].play(commands...) {
			paid[i] += reward
		}
	}
	each(func(i int) {
		task := []string{first, second}[i%2]
		clients[i] = s.dial()
		clients[i].reset(object{"task_id": task})
		pay(i, append([]string{"head input/orders.csv"}, answers[task][:i/2%4]...)...)
	})
	s.awaitMetric(fmt.Sprint("tev_episodes_running ", count))
	ours := slices.Concat([]int{pid}, descendants(pid), shims())
	used, cgroups := memoryOf(ours), cgroupsOf(ours[1:], proc(pid, "cgroup"))
	t.Logf("%d episodes: %.0f MB in all, %.0f MB of it when idle; %.2f MB each", count, used/1e6, idle/1e6, (used-idle)/1e6/float64(count))
	if len(ours) <= count || (used-idle)/float64(count) > maxBytesEach {
		t.Errorf("%d processes hold %.0f bytes", len(ours), used)
	}

	each(func(i int) {
		pay(i, "sleep 600 &", submit)
		clients[i].leave()
		if want := []float64{0, 0.125, 0.2, 1.25}[i/2%4]; !near(paid[i], want) {
			t.Errorf("episode %d was paid %v, not %v", i, paid[i], want)
		}
	})
	s.awaitMetric("tev_connections 0")
	await(t, "only graders are left", func() bool {
		return !slices.ContainsFunc(append(descendants(pid), ours[1:]...), func(pid int) bool { return proc(pid, "stat") != "" && !isGrader(pid) })
	})
	await(t, "the descriptors are closed", func() bool {
		const own, eachGrader = 16, 4
		return len(must(os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid)))) <= own+eachGrader*len(descendants(pid))
	})
	await(t, "the cgroups are gone", func() bool {
		return !slices.ContainsFunc(cgroups, func(dir string) bool { _, err := os.Stat(dir); return err == nil })
	})
	if now := proc(pid, "mountinfo"); strings.Count(now, s.tmp) != strings.Count(mounts, s.tmp) {
		t.Errorf("mounts are left:\n%s", now)
	}
	graders := descendants(pid)
	if err := s.stop(); err != nil || len(s.entries()) != count {
		t.Errorf("got %v and %d records", err, len(s.entries()))
	}
	if files := must(os.ReadDir(s.tmp)); len(files) > 0 || slices.ContainsFunc(graders, isGrader) {
		t.Errorf("the files %v or the graders %v are left", files, graders)
	}
}

// proc is empty for a process that is gone.
func proc(pid int, name string) string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(text)
}

func isGrader(pid int) bool {
	program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", pid))
	return strings.Contains(program, "memfd:tev-orders")
}

func descendants(root int) []int {
	children := map[string][]int{}
	for _, entry := range must(os.ReadDir("/proc")) {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			stat := proc(pid, "stat")
			if fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:]); len(fields) > 1 {
				children[fields[1]] = append(children[fields[1]], pid)
			}
		}
	}
	found := []int{root}
	for i := 0; i < len(found); i++ {
		found = append(found, children[strconv.Itoa(found[i])]...)
	}
	return found[1:]
}

var proportionalSize = regexp.MustCompile(`(?m)^Pss: +(\d+) kB`)

// memoryOf counts a shared page once. An ordinary user may not read that of a shim, and gets its private pages.
func memoryOf(pids []int) (bytes float64) {
	for _, pid := range pids {
		match := proportionalSize.FindStringSubmatch(proc(pid, "smaps_rollup"))
		if match == nil {
			match = privateSize.FindStringSubmatch(proc(pid, "status"))
		}
		if match != nil {
			bytes += 1024 * must(strconv.ParseFloat(match[1], 64))
		}
	}
	return bytes
}

var privateSize = regexp.MustCompile(`RssAnon:\s+(\d+) kB`)

// cgroupsOf finds the folders of the processes' cgroups, but for the server's own.
func cgroupsOf(pids []int, own string) (dirs []string) {
	for _, pid := range pids {
		for line := range strings.Lines(proc(pid, "cgroup")) {
			if fields := strings.SplitN(strings.TrimSpace(line), ":", 3); !isGrader(pid) && proc(pid, "comm") != "sh\n" && !strings.Contains(own, line) {
				dirs = append(dirs, filepath.Join("/sys/fs/cgroup", fields[1], fields[2]))
			}
		}
	}
	return dirs
}
