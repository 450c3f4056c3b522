package trial

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/sync/errgroup"

	"github.com/tev/tev/runtime/jsonl"
	"github.com/tev/tev/stdlib/wire"
)

// harborResult is a trial's result.json.
type harborResult struct {
	Task   string `json:"task_name"`
	Source string `json:"source"`
	ID     struct {
		Path   string `json:"path"`
		GitURL string `json:"git_url"`
	} `json:"task_id"`
	Agent struct {
		Name  string `json:"name"`
		Model struct {
			Name string `json:"name"`
		} `json:"model_info"`
	} `json:"agent_info"`
	Verifier struct {
		Rewards map[string]*float64 `json:"rewards"`
	} `json:"verifier_result"`
	Exception struct {
		Type    string `json:"exception_type"`
		Message string `json:"exception_message"`
	} `json:"exception_info"`
	RewardValid *bool `json:"reward_valid"` // older releases do not say
}

// maxScore keeps the squares in a standard error finite.
const maxScore = 1e100

// agentsExceptions are the agent's own doing, so the reward stands.
var agentsExceptions = []string{
	"", "AgentTimeoutError", "NonZeroAgentExitCodeError", "AgentSafetyRefusalError", "ContentPolicyViolationError",
	"ContextWindowExceededError", "ContextLengthExceededError", "OutputTokenExceededError", "OutputLengthExceededError",
}

func readHarbor(dir string, options Options) (set Set, _ error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return set, err
	}
	results, errs := make([]harborResult, len(entries)), make([]error, len(entries))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, entry := range entries {
		group.Go(func() error {
			results[i], errs[i] = readResult(filepath.Join(dir, entry.Name()))
			return nil
		})
	}
	_ = group.Wait() // each error is kept with its trial

	sources, shared := map[string]string{}, map[string]bool{}
	for _, r := range results {
		if source, seen := sources[r.Task]; seen && source != r.Source {
			shared[r.Task] = true
		}
		sources[r.Task] = r.Source
	}
	domains := map[string]string{}
	for i, r := range results {
		folder := filepath.Join(dir, entries[i].Name())
		t, err := r.trial(folder)
		if err = cmp.Or(errs[i], err); err != nil {
			if err != errNoTrial {
				set.Skipped = append(set.Skipped, err.Error())
			}
			continue
		}
		if shared[r.Task] { // two datasets have a task of this name
			t.Task = r.Source + "/" + r.Task
		}
		if _, known := domains[t.Task]; !known {
			if domains[t.Task], err = r.domain(options.Tasks); err != nil {
				set.Skipped = append(set.Skipped, fmt.Sprintf("the domain of %s: %v", t.Task, err))
			}
		}
		t.Domain, t.History = domains[t.Task], historyIn(filepath.Join(folder, "agent", "trajectory.json"), options)
		set.Trials = append(set.Trials, t)
	}
	return set, nil
}

var errNoTrial = errors.New("not a trial's folder")

// readResult gives nothing of a damaged file, whose first half would pass for a task of another dataset.
func readResult(folder string) (harborResult, error) {
	var r harborResult
	path := filepath.Join(folder, "result.json")
	err := jsonl.DecodeFile(path, &r)
	switch {
	case err == nil && r.Task != "":
		return r, nil
	case err == nil:
		err = fmt.Errorf(`%s is not the result of a trial: it has no "task_name"`, path)
	case errors.Is(err, syscall.ENOTDIR):
		err = errNoTrial
	case errors.Is(err, fs.ErrNotExist):
		err = fmt.Errorf("%s is missing: the trial is still running, or was killed", path)
		if _, noConfig := os.Stat(filepath.Join(folder, "config.json")); noConfig != nil {
			err = errNoTrial
		}
	}
	return harborResult{}, err
}

func (r harborResult) trial(folder string) (Trial, error) {
	t := Trial{Name: filepath.Base(folder), Task: r.Task, Model: r.Agent.Name, End: cmp.Or(r.Exception.Type, "completed")}
	if r.Agent.Model.Name != "" {
		t.Model += "/" + r.Agent.Model.Name
	}
	rewards := r.Verifier.Rewards
	names := slices.Sorted(maps.Keys(rewards))
	reward, named := rewards["reward"]
	if len(names) == 1 {
		reward = rewards[names[0]]
	} else if len(names) > 1 && !named {
		return t, fmt.Errorf(`%s has the rewards %q, and none is named "reward"`, folder, names)
	}
	valid := slices.Contains(agentsExceptions, r.Exception.Type)
	if r.RewardValid != nil {
		valid = *r.RewardValid
	}
	switch {
	case reward != nil && valid:
		t.Passed, t.Score = *reward >= 1, *cmp.Or(potentialIn(folder), reward)
		if math.Abs(t.Score) > maxScore {
			return t, fmt.Errorf("%s has the score %g, which is beyond ±%g", folder, t.Score, maxScore)
		}
	case r.Exception.Type == "":
		t.End, t.Fault = "no_reward", "the verifier gave no valid reward"
	default:
		t.Fault = fmt.Sprintf("%s: %.300s", r.Exception.Type, r.Exception.Message)
	}
	return t, nil
}

// potentialIn is the Φ that the verifier of a task exported by tev leaves beside its reward, or nil.
func potentialIn(folder string) *float64 {
	var verdict wire.Verdict
	if jsonl.DecodeFile(filepath.Join(folder, "verifier", "grade.json"), &verdict) != nil || len(verdict.Nodes) == 0 {
		return nil
	}
	return &verdict.Potential
}

// maxConfigBytes is small because the parser's time is the square of the number of keys.
const maxConfigBytes = 128 << 10

// domain is in the task's task.toml, if that is at hand, and else the name of its dataset.
func (r harborResult) domain(tasks string) (string, error) {
	folder := r.ID.Path
	if tasks != "" {
		folder = filepath.Join(tasks, filepath.Base(cmp.Or(folder, r.Task)))
	} else if folder == "" || r.ID.GitURL != "" {
		return r.Source, nil
	}
	path := filepath.Join(folder, "task.toml")
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		if tasks == "" {
			return r.Source, nil
		}
		return r.Source, fmt.Errorf("there is no file %s", path)
	}
	if info.Size() > maxConfigBytes {
		return r.Source, fmt.Errorf("%s is larger than %d KiB", path, maxConfigBytes>>10)
	}
	var task struct {
		Metadata struct{ Domain, Category string }
	}
	if err := jsonl.ReadFile(path, func(text io.Reader) error { return toml.NewDecoder(text).Decode(&task) }); err != nil {
		return r.Source, err
	}
	return cmp.Or(task.Metadata.Domain, task.Metadata.Category, r.Source), nil
}
