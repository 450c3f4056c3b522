package server_test

import (
	"flag"
	"fmt"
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
			for pid := range strings.FieldsSeq(string(run("docker", append([]string{"inspect", "-f", "{{.State.Pid}}"}, s.containers()...)...))) {
				shims = append(shims, must(strconv.Atoi(pid)))
			}
			return shims
		})
		s.expectNoContainers()
	})
}

// load has all the episodes running at once. Shims lists those that are not the server's children.
func load(t *testing.T, s *served, count int, shims func() []int) {
	pid := s.process.Pid
	idle := memoryOf(append(descendants(pid), pid))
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
	s.awaitRest(ours[1:], cgroups)
	if err := s.stopClean(); err != nil || len(s.entries()) != count {
		t.Errorf("got %v and %d records", err, len(s.entries()))
	}
}
