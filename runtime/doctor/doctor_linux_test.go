package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func expect(t *testing.T, r Report, check string, ok bool, detail string) {
	t.Helper()
	for _, f := range r.Findings {
		if f.Check == check && f.OK == ok && (f.Remedy == "") == ok && strings.Contains(f.Detail, detail) {
			return
		}
	}
	t.Errorf("want %s to be %v with %q in %+v", check, ok, detail, r.Findings)
}

func withoutEngine(t *testing.T) { t.Setenv("DOCKER_HOST", "unix://"+t.TempDir()+"/absent") }

func TestWithAnEngine(t *testing.T) {
	if os.Getenv("DOCKER_HOST") == "" {
		t.Skip(`needs a Docker engine: eval "$(.ci/docker)"`)
	}
	r := Examine(t.Context(), Options{})
	expect(t, r, "docker engine", true, "Docker ")
	expect(t, r, "python3 in docker", true, "Python 3.")
	without := Examine(t.Context(), Options{Image: "tev-test:absent"})
	expect(t, without, "docker image", false, "no image")
	if r.Sandbox != "docker" || !r.CanCompile || without.Sandbox != "local" {
		t.Errorf("got %+v, and without the image %+v", r, without)
	}
}

func TestWithNoEngine(t *testing.T) {
	withoutEngine(t)
	r := Examine(t.Context(), Options{})
	expect(t, r, "go", true, "go1.")
	expect(t, r, "seccomp", true, "")
	expect(t, r, "docker engine", false, "DOCKER_HOST")
	expect(t, r, "python3 in local", true, "Python 3.")
	if r.Sandbox != "local" || !r.CanCompile {
		t.Errorf("got %+v", r)
	}
}

func TestBrokenPythonInsideTheSandbox(t *testing.T) {
	withoutEngine(t)
	bin := filepath.Join(t.TempDir(), "bin")
	if err := os.Mkdir(bin, 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(bin+"/python3", []byte("#!/bin/sh\necho no sqlite3; exit 1"), 0o755); err != nil {
		t.Fatal(err)
	}
	r := Examine(t.Context(), Options{MountRO: []string{bin}})
	expect(t, r, "python3 in local", false, "no sqlite3")
	if r.Sandbox != "local" || r.CanCompile {
		t.Errorf("got %+v", r)
	}
}

func TestBareMachine(t *testing.T) {
	withoutEngine(t)
	t.Setenv("PATH", t.TempDir())
	t.Setenv("TEV_CACHE", os.DevNull)
	r := Examine(t.Context(), Options{})
	for _, check := range []string{"go", "cache", "shim", "user namespaces"} {
		expect(t, r, check, false, "")
	}
	if r.Sandbox != "" || r.CanCompile {
		t.Errorf("got %+v", r)
	}
}
