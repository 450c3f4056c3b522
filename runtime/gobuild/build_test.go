package gobuild

import (
	"bytes"
	"debug/elf"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func hello(body string) Spec {
	return Spec{Main: "./hello", Files: map[string][]byte{
		"go.mod":        []byte("module example.test/m\n\ngo 1.27.0\n"),
		"hello/main.go": []byte("package main\n\nfunc main() { " + body + " }\n"),
	}}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// buildAfresh returns the bytes of a program built into an empty cache.
func buildAfresh(t *testing.T, spec Spec) []byte {
	t.Helper()
	t.Setenv("TEV_CACHE", t.TempDir())
	path, err := Build(t.Context(), spec)
	check(t, err)
	program, err := os.ReadFile(path)
	check(t, err)
	return program
}

// spyOnGo puts first on PATH an installation whose go logs its first argument.
func spyOnGo(t *testing.T) (calls func() []string, root string) {
	tool, err := exec.LookPath("go")
	check(t, err)
	root = t.TempDir()
	check(t, os.Mkdir(root+"/bin", 0o755))
	check(t, os.WriteFile(root+"/VERSION", []byte("go1.27.0\n"), 0o644))
	check(t, os.WriteFile(root+"/bin/go", []byte("#!/bin/sh\necho $1 >>'"+root+"/log'\nexec '"+tool+"' \"$@\"\n"), 0o755))
	t.Setenv("PATH", root+"/bin:"+os.Getenv("PATH"))
	return func() []string {
		log, _ := os.ReadFile(root + "/log")
		return strings.Fields(string(log))
	}, root
}

func TestBuildsOnceForAllCallers(t *testing.T) {
	t.Setenv("TEV_CACHE", t.TempDir())
	calls, root := spyOnGo(t)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if _, err := Build(t.Context(), hello(`print("hi")`)); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	path, err := Build(t.Context(), hello(`print("hi")`))
	check(t, err)
	if output, err := exec.Command(path).CombinedOutput(); string(output) != "hi" {
		t.Errorf("the program printed %q (%v)", output, err)
	}
	if got := calls(); !slices.Equal(got, []string{"env", "build"}) {
		t.Errorf("go ran as %v", got)
	}

	check(t, os.WriteFile(root+"/VERSION", []byte("go1.27.1\n"), 0o644))
	if other, err := Build(t.Context(), hello(`print("hi")`)); err != nil || other == path {
		t.Errorf("another Go gave %s (%v)", other, err)
	}
}

func TestKeyCoversTheSpec(t *testing.T) {
	keys := map[string]bool{hello("").key("go"): true, hello(" ").key("go"): true}
	for _, change := range []Spec{{Main: "./hello", GOOS: "x"}, {Main: "./hello", GOARCH: "x"}, {Main: "."}} {
		change.Files = hello("").Files
		keys[change.key("go")] = true
	}
	if len(keys) != 5 {
		t.Errorf("5 programs have %d keys", len(keys))
	}
}

func TestStaticStrippedAndTheSameUnderAnySettings(t *testing.T) {
	spec := hello(`print("hi")`)
	spec.GOOS = "linux"
	plain := buildAfresh(t, spec)
	program, err := elf.NewFile(bytes.NewReader(plain))
	check(t, err)
	if program.Section(".interp") != nil || program.Section(".symtab") != nil {
		t.Error("the program is dynamic or has symbols")
	}

	settings := filepath.Join(t.TempDir(), "env")
	check(t, os.WriteFile(settings, []byte("GOFLAGS=-tags=x\nGOEXPERIMENT=nogreenteagc\nGOPROXY=file:///mirror\n"), 0o644))
	for name, value := range map[string]string{
		"GOENV": settings, "GOFLAGS": "", "GOPROXY": "", "GOAMD64": "v3", "GOARM64": "v9.0",
		"CGO_ENABLED": "1", "GOFIPS140": "latest", "GOOS": "windows", "GOWORK": "/no/go.work",
	} {
		t.Setenv(name, value)
	}
	if !bytes.Equal(buildAfresh(t, spec), plain) {
		t.Error("the user's settings changed the program")
	}
	tool, err := findToolchain(t.Context())
	check(t, err)
	if env, err := tool.neutralEnvironment(t.Context(), t.TempDir()); !slices.Contains(env, "GOPROXY=file:///mirror") {
		t.Errorf("the user's proxy was lost (%v)", err)
	}
}

func TestNoHome(t *testing.T) {
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	check(t, err)
	temp := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "TEV_CACHE", "GOPATH", "GOMODCACHE", "GOCACHE"} {
		t.Setenv(name, "")
	}
	t.Setenv("TMPDIR", temp)
	tool, err := findToolchain(t.Context())
	check(t, err)
	if env, err := tool.neutralEnvironment(t.Context(), temp); !slices.Contains(env, "GOCACHE="+temp+"/gocache") {
		t.Errorf("Go has no build cache (%v)", err)
	}

	t.Setenv("GOCACHE", strings.TrimSpace(string(goCache))) // spares the test a cold build
	path, err := Build(t.Context(), hello(""))
	if !strings.HasPrefix(path, temp) {
		t.Fatalf("got %q (%v), want a program under %s", path, err, temp)
	}
	root := filepath.Dir(filepath.Dir(path))
	if dir, err := CacheDir("notes"); dir != root+"/notes" || os.Remove(dir) != nil {
		t.Errorf("got the folder %q (%v)", dir, err)
	}
	check(t, os.Chmod(root, 0o777))
	if _, err := Build(t.Context(), hello("")); err == nil || !strings.Contains(err.Error(), "TEV_CACHE") {
		t.Errorf("a cache that anyone can write gave %v", err)
	}
}

func TestErrors(t *testing.T) {
	t.Setenv("TEV_CACHE", t.TempDir())
	var compile *CompileError
	if _, err := Build(t.Context(), hello("oops()")); !errors.As(err, &compile) || !strings.Contains(compile.Output, "hello/main.go:3:15: undefined: oops") {
		t.Errorf("a mistake gave %v", err)
	}
	escaping := hello("")
	escaping.Files["../x.go"] = nil
	if _, err := Build(t.Context(), escaping); err == nil || !strings.Contains(err.Error(), "outside") {
		t.Errorf("a path outside the module gave %v", err)
	}
	if left, _ := filepath.Glob(os.Getenv("TEV_CACHE") + "/programs/*"); len(left) > 0 {
		t.Errorf("failed builds left %v", left)
	}
	t.Setenv("PATH", t.TempDir())
	if _, err := Build(t.Context(), hello("")); !errors.Is(err, ErrNoGo) {
		t.Errorf("no Go gave %v", err)
	}
}

func TestEvict(t *testing.T) {
	c, err := cacheAt(t.TempDir())
	check(t, err)
	for name, idle := range map[string]time.Duration{"new": 0, "recent": time.Minute, "old": 2 * time.Hour, "ancient": 2 * maxIdle} {
		path, used := filepath.Join(c.programs, name), time.Now().Add(-idle)
		check(t, os.WriteFile(path, []byte("12345"), 0o755))
		check(t, os.Chtimes(path, used, used))
	}
	for _, step := range []struct {
		budget int64
		want   string
	}{{100, "new old recent"}, {1, "new recent"}} {
		c.evict(step.budget)
		left, _ := filepath.Glob(c.programs + "/*")
		if got := strings.ReplaceAll(strings.Join(left, " "), c.programs+"/", ""); got != step.want {
			t.Errorf("a budget of %d left %q, want %q", step.budget, got, step.want)
		}
	}
}
