package trial_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tev/tev/runtime/jsonl"
	"github.com/tev/tev/runtime/stats"
	"github.com/tev/tev/runtime/trial"
)

const (
	result = `{"task_name": "a", "source": "bench", "task_id": {"path": "a", "git_url": "u"}, "agent_info": {"name": "m", "model_info": null},
		"verifier_result": {"rewards": {"reward": 0.5}}, "exception_info": null, "reward_valid": true}`
	episode = `{"format": 1, "started": "2026-01-31T23:59:00Z", "model": "m", "attempt": 1, "task_id": "a", "end": "submitted", "passed": false,` +
		` "potential": 0.5, "return": 0.125, "turns": [{"command": "ls", "observation": "a\n\n(exit_code=0)"}], "outputs": [{"path": "a", "data": "YQ=="}]}`
	plan = `{"format": 1, "model": "m", "settings": {"turns": 0}, "tasks": [{"id": "a", "domain": "d", "attempts": 2}]}`
)

func write(t testing.TB, dir, name, text string) string {
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestADamagedResultHarmsNoOther(t *testing.T) {
	job := t.TempDir()
	write(t, job, "cut/result.json", `{"task_name": "a", "sou`)
	write(t, job, "huge/result.json", strings.Replace(result, "0.5", "1e308", 1))
	write(t, job, "whole/result.json", result)
	write(t, job, "job.log", "")
	set, err := trial.Read(job, trial.Options{})
	if err != nil || len(set.Skipped) != 2 || len(set.Trials) != 1 || set.Trials[0].Task != "a" {
		t.Errorf("%+v, %v", set, err)
	}
}

func TestDomainsAreReadAsWindowsSavesThem(t *testing.T) {
	job, tasks := t.TempDir(), t.TempDir()
	write(t, job, "a__1/result.json", result)
	for _, text := range []string{"\ufeff[metadata]\r\ndomain='d'", "\xff\xfe" + strings.Join(strings.Split("metadata.domain='d'", ""), "\x00") + "\x00"} {
		write(t, tasks, "a/task.toml", text)
		if set, err := trial.Read(job, trial.Options{Tasks: tasks}); err != nil || set.Trials[0].Domain != "d" {
			t.Errorf("%q: %+v, %v", text, set, err)
		}
	}
}

func TestAHugeTaskFileLosesOnlyItsDomain(t *testing.T) {
	job, tasks := t.TempDir(), t.TempDir()
	write(t, job, "a__1/result.json", result)
	write(t, tasks, "a/task.toml", strings.Repeat("#\n", 64<<10+1))
	set, err := trial.Read(job, trial.Options{Tasks: tasks})
	if err != nil || len(set.Trials) != 1 || !strings.Contains(strings.Join(set.Skipped, ""), "larger than 128 KiB") {
		t.Errorf("%+v, %v", set, err)
	}
}

// sumUp requires that the sound trial is read as it would be alone, and that the report can be printed.
func sumUp(t *testing.T, path, sound string) {
	set, err := trial.Read(path, trial.Options{Model: "m", Histories: true})
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(set.Trials, func(t trial.Trial) bool { return t.Name == sound && t.Score == 0.5 && t.Fault == "" }) {
		t.Errorf("%s was lost: %+v", sound, set)
	}
	if _, err := jsonl.Encode(stats.Of(set)); err != nil {
		t.Error(err)
	}
}

func FuzzHarborResult(f *testing.F) {
	f.Add(result, `{"potential": 0.25, "nodes": {"rows": {"weight": 1}}}`)
	f.Add(result, `{"potential": 1e308, "nodes": {"rows": {}}}`)
	f.Add(`{"task_name": "a", "agent_info": {"name": "m"}, "verifier_result": {"rewards": {"x": null}}, "exception_info": {"exception_type": "E"}}`, "")
	job := f.TempDir()
	write(f, job, "sound/result.json", result)
	f.Fuzz(func(t *testing.T, result, grade string) {
		write(t, job, "other/result.json", result)
		write(t, job, "other/verifier/grade.json", grade)
		sumUp(t, job, "sound")
	})
}

func FuzzRecords(f *testing.F) {
	f.Add(episode)
	f.Add(strings.Replace(episode, "submitted", "infra_error", 1) + "\n" + strings.Replace(episode, "0.5", "1e308", 1))
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, others string) {
		sumUp(t, write(t, dir, "episodes.jsonl", episode+"\n"+others), "line 1")
	})
}

// FuzzPlan requires an error, or a trial under a name of its own for each planned attempt.
func FuzzPlan(f *testing.F) {
	f.Add(plan)
	f.Add(strings.Replace(plan, `}]}`, `}, {"id": "a", "attempts": 1}]}`, 1))
	dir := f.TempDir()
	write(f, dir, trial.EpisodesFile, episode)
	f.Fuzz(func(t *testing.T, text string) {
		write(t, dir, trial.PlanFile, text)
		set, err := trial.Read(dir, trial.Options{})
		if err != nil && !strings.Contains(fmt.Sprint(err), dir) {
			t.Error(err)
		}
		seen := map[string]bool{}
		for _, one := range set.Trials {
			if seen[one.Name] {
				t.Errorf("%s is counted twice", one.Name)
			}
			seen[one.Name] = true
		}
	})
}
