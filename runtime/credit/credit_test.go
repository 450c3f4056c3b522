package credit_test

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tev/tev/runtime/credit"
	"github.com/tev/tev/runtime/episode"
)

func rollout(passed bool, rewards ...float64) episode.Record {
	r := episode.Record{End: episode.Submitted, Passed: passed}
	for _, reward := range rewards {
		r.Turns = append(r.Turns, episode.Turn{Command: "ls", Observation: "a", Reward: reward})
	}
	return r
}

func TestWorkedExamples(t *testing.T) {
	lost := rollout(true, 9, 9)
	lost.End = episode.InfraError
	type group = []episode.Record
	pprs, grpo := credit.Defaults(), credit.Options{Estimator: credit.GRPO}
	river := credit.Options{Estimator: credit.GRPO, RepeatPenalty: 0.05, RepeatCap: 0.15}
	up, down := 2/3.0/(math.Sqrt2/3+1e-8), -1/3.0/(math.Sqrt2/3+1e-8)
	for name, c := range map[string]struct {
		options     credit.Options
		group       group
		informative bool
		want        [][]float64
	}{
		"pprs":           {pprs, group{rollout(true, 0.125, 0.125, 1), lost, rollout(false, 0.125, 0), rollout(false, 0.125)}, true, [][]float64{{0.75, 0.5625, 0}, nil, {-0.375, -0.5625}, {-0.375}}},
		"only Φ differs": {pprs, group{rollout(false, 0.1), rollout(false, 0)}, true, [][]float64{{0.05}, {-0.05}}},
		"rounding":       {pprs, group{rollout(false, 0.1, 0.2), rollout(false, 0.3)}, false, [][]float64{{0, 0}, {0}}},
		"no turns":       {pprs, group{rollout(false), rollout(true, 1)}, true, [][]float64{{}, {0}}},
		"all lost":       {pprs, group{lost}, false, [][]float64{nil}},
		"empty":          {grpo, nil, false, [][]float64{}},
		"grpo":           {grpo, group{rollout(true, 0, 1), lost, rollout(false, 0.2), rollout(false)}, true, [][]float64{{up, up}, nil, {down}, {}}},
		"grpo ignores Φ": {grpo, group{rollout(false, 0.1), rollout(false, 0)}, false, [][]float64{{0}, {0}}},
		"penalty and cap": {river, group{rollout(false, 0, 0, 0), rollout(false, 0, 0, 0, 0, 0, 0)}, false,
			[][]float64{{0, -0.05, -0.05}, {0, -0.03, -0.03, -0.03, -0.03, -0.03}}},
	} {
		got, err := credit.Assign(c.group, c.options)
		if diff := cmp.Diff(credit.Result{Informative: c.informative, Advantages: c.want}, got, cmpopts.EquateApprox(0, 1e-12)); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestAdvantagesSumToZeroAtEachTurn(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		group := make([]episode.Record, 1+random.IntN(16))
		for i := range group {
			group[i].End = episode.Ends[random.IntN(len(episode.Ends))]
			for range random.IntN(65) {
				group[i].Turns = append(group[i].Turns, episode.Turn{Reward: random.NormFloat64()})
			}
		}
		result, _ := credit.Assign(group, credit.Defaults())
		var sums [64]float64
		for _, advantages := range result.Advantages {
			for turn, advantage := range advantages {
				sums[turn] += advantage
			}
		}
		if slices.Max(sums[:]) > 1e-9 || slices.Min(sums[:]) < -1e-9 {
			t.Fatal(sums)
		}
		without, _ := credit.Assign(slices.DeleteFunc(group, func(r episode.Record) bool { return r.End == episode.InfraError }), credit.Defaults())
		if diff := cmp.Diff(without.Advantages, slices.DeleteFunc(result.Advantages, func(a []float64) bool { return a == nil })); diff != "" {
			t.Fatalf("an infra_error had a part in its group:\n%s", diff)
		}
	}
}

const line = `{"rollouts": [{"end": "timeout", "passed": false, "turns": [{"reward": 1, "more": 1}]}, {"end": "infra_error", "turns": [{"reward": null}]}]}`

func TestStreamNamesTheFault(t *testing.T) {
	for bad, want := range map[string]string{
		`{"rollouts": [`:  "not JSON",
		`[]`:              "the value must be an object",
		`{"episodes":[]}`: `no "rollouts"`,
		strings.Replace(line, "timeout", "infra-error", 1):       `rollout 1: "end" is "infra-error"`,
		strings.Replace(line, "false", `"no"`, 1):                `"rollouts/0/passed" must be true or false`,
		strings.Replace(line, "false", "null", 1):                `no "passed"`,
		strings.Replace(line, "turns", "steps", 1):               `no "turns"`,
		strings.Replace(line, `"reward": 1`, `"reward":null`, 1): `turn 1 needs a "reward"`,
		strings.Replace(line, `"reward": 1`, `"reward":NaN`, 1):  "not JSON",
		strings.Replace(line, `: 1,`, `: 1e308,`, 1):             `turn 1 needs a "reward"`,
	} {
		var got []string
		for result, err := range credit.Stream(strings.NewReader("\ufeff"+line+"\r\n \r\n"+bad+"\n"+line), credit.Defaults()) {
			got = append(got, fmt.Sprint(result.Advantages, err))
		}
		if len(got) != 2 || got[0] != "[[0] []] <nil>" || !strings.Contains(got[1], "line 3: ") || !strings.Contains(got[1], want) {
			t.Errorf("%s: got %q", bad, got)
		}
	}
}

func TestStreamAnswersBeforeTheNextLine(t *testing.T) {
	r, w := io.Pipe()
	send := func() { _, _ = io.WriteString(w, line+"\n") }
	go send()
	answered := 0
	for _, err := range credit.Stream(r, credit.Defaults()) {
		if answered++; err != nil {
			t.Fatal(err)
		} else if answered == 3 {
			return
		}
		go send()
	}
	t.Errorf("it ended after %d lines", answered)
}
