package gobuild

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// ErrNoGo reports that the go command is missing.
var ErrNoGo = errors.New("the go command is not on PATH: install Go 1.27 or later from https://go.dev/dl/")

type toolchain struct {
	path    string
	version string
}

// findToolchain reads the version from the installation's VERSION file, so a
// cache hit starts no process. Only a version manager's wrapper is asked.
func findToolchain(ctx context.Context) (toolchain, error) {
	path, err := exec.LookPath("go")
	if err != nil {
		return toolchain{}, ErrNoGo
	}
	tool := toolchain{path: path}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		text, _ := os.ReadFile(filepath.Join(filepath.Dir(resolved), "..", "VERSION"))
		tool.version, _, _ = strings.Cut(string(text), "\n")
	}
	if !strings.HasPrefix(tool.version, "go") {
		settings, err := tool.settings(ctx, "GOVERSION")
		if err != nil {
			return toolchain{}, err
		}
		tool.version = settings["GOVERSION"]
	}
	tool.version += " " + os.Getenv("GOTOOLCHAIN")
	return tool, nil
}

func (t toolchain) settings(ctx context.Context, names ...string) (map[string]string, error) {
	cmd := exec.CommandContext(ctx, t.path, append([]string{"env", "-json"}, names...)...)
	cmd.Dir = "/"
	cmd.Env = append(os.Environ(), "GOWORK=off", "GOFLAGS= ", "GOEXPERIMENT=none")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	var settings map[string]string
	if err == nil {
		err = json.Unmarshal(output, &settings)
	}
	if err != nil {
		return nil, fmt.Errorf("`%s env` failed (%w): repair or reinstall Go\n%s", t.path, err, stderr.String())
	}
	return settings, nil
}

// keptSettings say where things come from and go, not what is built.
var keptSettings = []string{
	"GOPROXY", "GONOPROXY", "GOPRIVATE", "GOSUMDB", "GONOSUMDB", "GOINSECURE", "GOAUTH", "GOVCS",
	"GOPATH", "GOMODCACHE", "GOCACHE", "GOCACHEPROG", "GOTMPDIR", "GOTOOLCHAIN",
}

var goVariable = regexp.MustCompile(`^(GO[A-Z0-9]+|C?GO_\w+)=`)

// neutralEnvironment is the process's environment with no Go setting but the
// kept ones. Go's own caches go under spare when they have no usable home.
func (t toolchain) neutralEnvironment(ctx context.Context, spare string) ([]string, error) {
	settings, err := t.settings(ctx, keptSettings...)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		if dir := settings[name]; !filepath.IsAbs(dir) || os.MkdirAll(dir, 0o777) != nil {
			settings[name] = filepath.Join(spare, strings.ToLower(name))
		}
	}
	env := slices.DeleteFunc(os.Environ(), goVariable.MatchString)
	for name, value := range settings {
		env = append(env, name+"="+value)
	}
	return env, nil
}
