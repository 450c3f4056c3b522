package server_test

import (
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
)

func TestOpenEnv(t *testing.T) {
	t.Parallel()
	python := cmp.Or(os.Getenv("TEV_TEST_PYTHON"), "python3")
	if exec.Command(python, "-c", "import importlib.util, sys; sys.exit(not importlib.util.find_spec('openenv'))").Run() != nil {
		t.Skip("needs the Python package openenv: install it, and name its interpreter in TEV_TEST_PYTHON")
	}
	t.Run("validator", func(t *testing.T) {
		var report struct {
			Passed   bool
			Criteria []any
		}
		text := run(python, "-m", "openenv.cli", "validate", "--url", serve(t).url, "--timeout=60", "--json")
		if err := json.Unmarshal(text, &report); err != nil || !report.Passed || len(report.Criteria) == 0 {
			t.Errorf("%v\n%s", err, text)
		}
	})
	t.Run("client", func(t *testing.T) {
		const token = "0123456789abcdef"
		s := serve(t, "TEV_TOKEN="+token, "--max-episodes=4")
		script := exec.Command(python, "testdata/client.py", s.url, token, strconv.Itoa(s.process.Pid))
		script.Stdin = strings.NewReader(string(must(json.Marshal(answers[first]))))
		if out, err := script.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, out)
		}
	})
}
