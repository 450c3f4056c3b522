package server_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/record"
	"github.com/tev/tev/runtime/server/env"
)

func TestEpisode(t *testing.T) {
	s := serve(t)
	c := s.dial()
	for mode, want := range map[string][]float64{"turn": {0, 0.125, 0.075, 0.05, 1}, "last": {0, 0, 0, 0, 1.25}} {
		start := c.reset(object{"task_id": first, "reward": mode, "env_name": "any", "image": "any"})
		if start.Reward != nil || !strings.Contains(start.Observation["instruction"], "orders.csv") || !strings.Contains(start.Observation["system"], submit) {
			t.Errorf("got %+v", start)
		}
		if state := c.state(); len(state.Nodes) != 3 || state.Potential != 0 || state.Return != nil {
			t.Errorf("got %+v", state)
		}
		look := c.ask("step", object{"command": "pwd", "thought": "passed over"})
		if len(look.Observation) != 1 || look.Observation["output"] != "/app\n\n(exit_code=0)" || look.Done {
			t.Errorf("got %+v", look)
		}
		rewards := append([]float64{*look.Reward}, c.play(answers[first][0])...)
		if state := c.state(); state.Potential != 0.5 || state.Nodes["repaired"].Gated != 1 || state.StepCount != 2 || state.Done {
			t.Errorf("got %+v", state)
		}
		if rewards = append(rewards, c.play(answers[first][1], answers[first][2], submit)...); !slices.EqualFunc(rewards, want, near) {
			t.Errorf("%s: paid %v", mode, rewards)
		}
		if state := c.state(); state.End != episode.Submitted || !state.Passed || *state.Return != 1.25 || len(state.Turns) != 5 {
			t.Errorf("got %+v", state)
		}
		if r := c.ask("step", object{"end": true}); r.Code != "SESSION_ERROR" {
			t.Errorf("paid twice: %+v", r)
		}
	}
	s.awaitMetric(`tev_episodes_total{end="submitted"} 2`)
	if logged := string(must(os.ReadFile(s.log))); strings.Count(logged, `"msg":"episode ended"`) != 2 || !strings.Contains(logged, `"return":1.25`) {
		t.Error(logged)
	}
}

func TestPickingTasks(t *testing.T) {
	c := serve(t).dial()
	for _, pick := range []struct {
		data object
		want string
	}{
		{nil, first}, {object{"seed": nil}, second}, {object{}, first},
		{object{"seed": 0}, first}, {object{"seed": 2}, first}, {object{"seed": uint64(1<<64 - 1)}, second},
		{object{"seed": 0, "task_id": "2"}, second}, {object{"seed": 7, "split": "test"}, heldOut}, {object{"task_id": heldOut}, heldOut},
	} {
		if got := c.reset(pick.data).Metadata["task_id"]; got != pick.want {
			t.Errorf("%v: got %s", pick.data, got)
		}
	}
}

func TestBadMessagesCostNothing(t *testing.T) {
	c := serve(t).dial()
	if r := c.ask("step", object{"command": "ls"}); r.Code != "SESSION_ERROR" {
		t.Errorf("got %+v", r)
	}
	c.reset(object{"task_id": first})
	c.play(answers[first]...)
	for _, bad := range [][3]string{
		{"", "INVALID_JSON", "not JSON"},
		{`{"type": "step"`, "INVALID_JSON", "not JSON"},
		{`{"type": "state", "data": ` + strings.Repeat("[", 100_000), "INVALID_JSON", "depth"},
		{`[]`, "VALIDATION_ERROR", "must be an object"},
		{`{"type": "stop"}`, "UNKNOWN_TYPE", `"stop"`},
		{`{"type": "step"}`, "VALIDATION_ERROR", `no "command"`},
		{message("step", "ls"), "VALIDATION_ERROR", "must be an object"},
		{message("step", object{"command": 1}), "VALIDATION_ERROR", `"command" must be a string`},
		{message("step", object{"command": strings.Repeat("x", 17<<20)}), "VALIDATION_ERROR", "16 MiB"},
		{message("reset", object{"task": second}), "VALIDATION_ERROR", `"task" is not a known field`},
		{message("reset", object{"task_id": "order-unit-7"}), "VALIDATION_ERROR", "did you mean"},
		{message("reset", object{"seed": -1}), "VALIDATION_ERROR", "0 or more"},
		{message("reset", object{"split": "dev"}), "VALIDATION_ERROR", "use test or train"},
		{message("reset", object{"split": "train", "task_id": heldOut}), "VALIDATION_ERROR", "in the split test"},
		{message("reset", object{"reward": "sum"}), "VALIDATION_ERROR", "turn or last"},
	} {
		c.send(bad[0])
		if r := receive[reply](c); r.Code != bad[1] || !strings.Contains(r.Message, bad[2]) {
			t.Errorf("%.60s: got %+v", bad[0], r)
		}
	}
	// What a model can write is a turn, whether or not bash can take it.
	c.send("{\"type\": \"step\", \"data\": {\"command\": \"echo \\ud800 \xff\"}}")
	if r := receive[reply](c); !strings.HasPrefix(r.Observation["output"], "\ufffd \ufffd") {
		t.Errorf("got %+v", r)
	}
	rewards := c.play("", "echo \x00", "#"+strings.Repeat("x", 9<<20), "kill -9 -1", submit)
	if !slices.Equal(rewards, []float64{0, 0, 0, 0, 1}) {
		t.Errorf("paid %v", rewards)
	}
}

// However an episode ends, what its steps paid is passed + λ·Φ_T, and its record grades the same.
func TestRandomEpisodes(t *testing.T) {
	for _, lambda := range []float64{0, 0.25, 1} {
		s := serve(t, fmt.Sprint("--lambda=", lambda), "--turns=8", "--record-outputs")
		states := make([]env.State, 24)
		var group sync.WaitGroup
		for i := range states {
			group.Go(func() { states[i] = playAtRandom(s.dial(), rand.New(rand.NewPCG(uint64(i), 0)), lambda) })
		}
		group.Wait()
		worstPass, bestFailure := 9.0, -1.0
		for _, state := range states {
			if state.Passed {
				worstPass = min(worstPass, *state.Return)
			} else {
				bestFailure = max(bestFailure, *state.Return)
			}
		}
		if worstPass == 9 || bestFailure == -1 || worstPass <= bestFailure {
			t.Errorf("λ = %v: a pass earned %v and a failure %v", lambda, worstPass, bestFailure)
		}

		var report record.Report
		must(0, json.Unmarshal(run(tev, "regrade", datasetDir, s.records, "--json"), &report))
		if len(report.Episodes) != len(states) || slices.ContainsFunc(report.Episodes, func(e record.Regraded) bool { return e.Changed }) {
			t.Errorf("graded again as %+v", report)
		}
		status, text := s.request("/credit", string(must(json.Marshal(object{"rollouts": states}))))
		if status != http.StatusOK || !strings.HasPrefix(text, `{"informative":true,"advantages":[[`) {
			t.Errorf("the states got the credit %d %s", status, text)
		}
	}
}

func playAtRandom(c client, random *rand.Rand, lambda float64) env.State {
	defer c.leave()
	right := answers[first]
	moves := slices.Concat(right, []string{strings.Join(right, "\n"), strings.Join(right, "\n"), "ls", submit, "rm output/revenue.csv", "sed -i 2d output/orders.csv"})
	c.reset(object{"task_id": first, "reward": []string{"turn", "last"}[random.IntN(2)]})
	paid := 0.0
	for done := false; !done; {
		action := object{"command": moves[random.IntN(len(moves))], "end": random.IntN(6) == 0}
		if random.IntN(8) == 0 {
			action = object{"end": true}
		}
		r := c.ask("step", action)
		paid, done = paid+*r.Reward, r.Done
	}
	state := c.state()
	want := lambda * state.Potential
	if state.Passed {
		want++
	}
	if !near(paid, want) || !near(*state.Return, want) {
		c.t.Errorf("paid %v for %+v", paid, state)
	}
	return state
}

func TestCreditOverHTTP(t *testing.T) {
	s := serve(t)
	const group = `{"rollouts": [{"end": "submitted", "passed": true, "turns": [{"reward": 1}]}, {"end": "timeout", "passed": false, "turns": [{"reward": 0}]}, {"end": "infra_error"}]}` + "\n"
	for _, c := range []struct {
		query, body string
		status      int
		want        string
	}{
		{"", group + group, 200, strings.Repeat(`{"informative":true,"advantages":[[0.5],[-0.5],null]}`+"\n", 2)},
		{"?estimator=grpo", group, 200, "[[0.99999998"},
		{"?repeat_penalty=0.05&repeat_cap=1", group, 400, "repeat penalty"},
		{"?repeat_penalty=x", group, 400, "must be a number"},
		{"?estimater=grpo", group, 400, "no parameter"},
		{"", group + "{", 400, "line 2"},
	} {
		if status, text := s.request("/credit"+c.query, c.body); status != c.status || !strings.Contains(text, c.want) {
			t.Errorf("%s: got %d %s", c.query, status, text)
		}
	}
}

func TestAccess(t *testing.T) {
	const token = "0123456789abcdef"
	open, locked := serve(t), serve(t, "TEV_TOKEN="+token)
	upgrade := []string{"Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA=="}
	for _, c := range []struct {
		server  *served
		headers []string
		refusal int
	}{
		{open, nil, 0},
		{open, []string{"Host", "localhost:1"}, 0},
		{open, []string{"Origin", open.url}, 0},
		{open, []string{"Origin", "http://page.example"}, 403},
		{open, []string{"Origin", "http://127.0.0.1:1"}, 403},
		{open, []string{"Origin", "null"}, 403},
		{open, []string{"Sec-Fetch-Site", "cross-site"}, 403},
		{open, []string{"Host", "page.example", "Origin", "http://page.example"}, 403},
		{open, []string{"Host", "localhost.page.example"}, 403},
		{locked, nil, 401},
		{locked, []string{"Authorization", "Bearer " + token[1:]}, 401},
		{locked, []string{"Authorization", "Bearer " + token, "Host", "node7"}, 0},
		{locked, []string{"Authorization", "Bearer " + token, "Origin", "http://page.example"}, 403},
	} {
		plain, _ := c.server.request("/metrics", "", c.headers...)
		socket, _ := c.server.request("/ws", "", slices.Concat(c.headers, upgrade)...)
		if got := [2]int{plain, socket}; c.refusal == 0 && got != [2]int{200, 101} || c.refusal != 0 && got != [2]int{c.refusal, c.refusal} {
			t.Errorf("%q: got %v", c.headers, got)
		}
	}
}
