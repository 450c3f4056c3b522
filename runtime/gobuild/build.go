// Package gobuild turns a Go module held in memory into a static, stripped,
// reproducible program.
//
// Programs are cached by a hash of their source, platform and Go version, in
// $TEV_CACHE or else the user's cache folder. Any number of processes may
// share the cache. The user's Go settings choose where modules come from and
// are kept; they never affect the program's bytes.
package gobuild

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// Spec describes a program.
type Spec struct {
	Files        map[string][]byte // a whole module by slash-separated path, with go.mod and go.sum
	Main         string            // the main package, such as "./family"
	GOOS, GOARCH string            // empty means the host's
}

// CompileError reports that `go build` ran and failed.
type CompileError struct {
	Output string // what it printed; paths are relative to the module
}

func (e *CompileError) Error() string { return "go build failed:\n" + e.Output }

// Build returns the path of the program. The file belongs to the cache: do
// not change it, and copy or open it to keep it for longer than an hour.
func Build(ctx context.Context, spec Spec) (string, error) {
	spec.GOOS = cmp.Or(spec.GOOS, runtime.GOOS)
	spec.GOARCH = cmp.Or(spec.GOARCH, runtime.GOARCH)
	tool, err := findToolchain(ctx)
	if err != nil {
		return "", err
	}
	cache, err := openCache()
	if err != nil {
		return "", err
	}
	program := filepath.Join(cache.programs, spec.key(tool.version))
	if markUsed(program) {
		return program, nil
	}

	// The lock only saves work: a program appears by an atomic rename.
	lock := flock.New(program + ".lock")
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return "", fmt.Errorf("waiting for another build of the same program: %w", err)
	}
	defer func() {
		_ = os.Remove(lock.Path())
		_ = lock.Close()
	}()
	if markUsed(program) {
		return program, nil
	}
	if err := compile(ctx, tool, cache, spec, program); err != nil {
		return "", err
	}
	cache.evict(maxCacheBytes)
	return program, nil
}

func (s Spec) key(goVersion string) string {
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%q %q %q %q\n", goVersion, s.Main, buildFlags, s.environment())
	for _, name := range slices.Sorted(maps.Keys(s.Files)) {
		_, _ = fmt.Fprintf(hash, "%q %d\n", name, len(s.Files[name]))
		hash.Write(s.Files[name])
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

var buildFlags = []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w"}

func (s Spec) environment() []string {
	return []string{
		"GOOS=" + s.GOOS, "GOARCH=" + s.GOARCH, "GOAMD64=v1", "GOARM64=v8.0",
		"CGO_ENABLED=0", "GOWORK=off", "GOFLAGS=", "GOEXPERIMENT=",
		"GOENV=off", // an empty variable does not override `go env -w`
	}
}

func compile(ctx context.Context, tool toolchain, cache cache, spec Spec, program string) error {
	work, err := os.MkdirTemp(cache.programs, "work-")
	if err != nil {
		return cacheError(err)
	}
	defer func() { _ = os.RemoveAll(work) }()
	module, built := filepath.Join(work, "module"), filepath.Join(work, "program")
	if err := writeTree(module, spec.Files); err != nil {
		return err
	}
	env, err := tool.neutralEnvironment(ctx, cache.root)
	if err != nil {
		return err
	}

	cmd := exec.CommandContext(ctx, tool.path, slices.Concat(buildFlags, []string{"-o", built, spec.Main})...)
	cmd.Dir = module
	cmd.Env = append(env, spec.environment()...)
	cmd.WaitDelay = time.Second
	output, err := cmd.CombinedOutput()
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, &exit) && exit.Exited():
		return &CompileError{Output: strings.TrimSpace(string(output))}
	case err != nil:
		return fmt.Errorf("running %s: %w", tool.path, err)
	}
	return os.Rename(built, program)
}

func writeTree(root string, files map[string][]byte) error {
	if files["go.mod"] == nil {
		return errors.New("the module to build has no go.mod")
	}
	for name, data := range files {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("source file %q lies outside its module", name)
		}
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return cacheError(err)
		}
		if err := os.WriteFile(path, data, 0o644); err != nil {
			return cacheError(err)
		}
	}
	return nil
}
