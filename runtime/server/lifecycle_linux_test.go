package server_test

import (
	"encoding/json"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/server/env"
)

func TestCapacity(t *testing.T) {
	s := serve(t, "--max-episodes=1")
	a, b := s.dial(), s.dial()
	a.reset(nil)
	a.reset(nil) // its own episode gives way
	if r := b.ask("reset", nil); r.Code != "CAPACITY_REACHED" || !strings.Contains(r.Message, "1 of 1") {
		t.Errorf("got %+v", r)
	}
	a.play(submit)
	b.reset(nil)
}

func TestIdleEpisodeIsStillPaid(t *testing.T) {
	s := serve(t, "--idle=1s", "--reward=last")
	c := s.dial()
	c.reset(object{"task_id": first})
	// Time in a command is not idle time.
	if r := c.ask("step", object{"command": "sleep 1.5; " + strings.Join(answers[first], "\n")}); r.Done {
		t.Errorf("got %+v", r)
	}
	s.awaitMetric("tev_episodes_running 0")
	if r := c.ask("step", object{"command": "rm output/*"}); !r.Done || *r.Reward != 1.25 || r.Metadata["end"] != "abandoned" {
		t.Errorf("got %+v", r)
	}
}

// sleep starts a long command, and returns once it is running.
func (s *served) sleep(c client) {
	c.send(message("step", object{"command": "sleep 100"}))
	await(s.t, "the command runs", func() bool {
		return slices.ContainsFunc(descendants(s.process.Pid), func(pid int) bool { return proc(pid, "comm") == "sleep\n" })
	})
}

func TestClientThatLeavesIsStillScored(t *testing.T) {
	s := serve(t)
	c := s.dial()
	c.reset(object{"task_id": first, "episode_id": "step 1/7"})
	c.play(answers[first][0])
	s.sleep(c)
	const path = "/episodes/step%201/7"
	if status, _ := s.request(path, ""); status != http.StatusAccepted {
		t.Errorf("got %d", status)
	}
	c.leave()
	s.awaitMetric("tev_episodes_running 0")
	var state env.State
	if _, text := s.request(path, ""); json.Unmarshal([]byte(text), &state) != nil || state.End != episode.Abandoned || *state.Return != 0.125 {
		t.Error(text)
	}
	if status, _ := s.request("/episodes/other", ""); status != http.StatusNotFound {
		t.Errorf("got %d", status)
	}
}

func TestDrainLetsEpisodesEnd(t *testing.T) {
	s := serve(t, "--drain=1h")
	c, late := s.dial(), s.dial()
	c.reset(object{"task_id": first})
	must(0, s.process.Signal(syscall.SIGTERM))
	await(t, "it drains", func() bool {
		status, _ := s.request("/health", "")
		return status == http.StatusServiceUnavailable
	})
	if r := late.ask("reset", nil); r.Code != "CAPACITY_REACHED" || !strings.Contains(r.Message, "shutting down") {
		t.Errorf("got %+v", r)
	}
	c.play(append(slices.Clone(answers[first]), submit)...)
	if state := c.state(); *state.Return != 1.25 {
		t.Errorf("got %+v", state)
	}
	if err := s.wait(); err != nil || len(s.entries()) != 1 {
		t.Errorf("got %v and %+v", err, s.entries())
	}
}

func TestEpisodesThatOutlastTheDrainHaveNoReward(t *testing.T) {
	s := serve(t)
	busy, thinking := s.dial(), s.dial()
	busy.reset(nil)
	thinking.reset(nil)
	s.sleep(busy)
	must(0, s.process.Signal(syscall.SIGTERM))
	for _, r := range []reply{receive[reply](busy), thinking.ask("step", object{"command": "ls"})} {
		if r.Code != "INFRA_ERROR" || !strings.Contains(r.Message, "shut down") {
			t.Errorf("got %+v", r)
		}
	}
	busy.leave()
	thinking.leave()
	if err := s.wait(); err != nil || len(s.entries()) != 2 {
		t.Errorf("got %v and %+v", err, s.entries())
	}
	for _, entry := range s.entries() {
		if entry.End != episode.InfraError || entry.Return != nil {
			t.Errorf("got %+v", entry)
		}
	}
}

func TestKilledGradersGiveTheSameResult(t *testing.T) {
	s := serve(t)
	c := s.dial()
	c.reset(object{"task_id": first})
	var rewards []float64
	for _, command := range append(slices.Clone(answers[first]), submit) {
		c.state() // the first grade is over, so there is a worker
		workers := slices.DeleteFunc(descendants(s.process.Pid), func(pid int) bool { return !isGrader(pid) })
		if len(workers) == 0 {
			t.Fatal("no grader is running")
		}
		for _, pid := range workers {
			must(0, must(os.FindProcess(pid)).Kill())
		}
		rewards = append(rewards, c.play(command)...)
	}
	if !slices.EqualFunc(rewards, []float64{0.125, 0.075, 0.05, 1}, near) {
		t.Errorf("paid %v", rewards)
	}
}

func TestKilledServerHasRecordedWhatItPaid(t *testing.T) {
	s := serve(t)
	c := s.dial()
	c.reset(object{"task_id": first})
	c.play(answers[first][0], submit)
	must(0, s.process.Kill())
	if entries := s.entries(); len(entries) != 1 || *entries[0].Return != 0.125 || entries[0].Outputs != nil {
		t.Errorf("got %+v", entries)
	}
}
