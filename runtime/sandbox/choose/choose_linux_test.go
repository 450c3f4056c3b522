package choose

import (
	"os"
	"strings"
	"testing"
)

func expectKind(t *testing.T, options Options, want string) {
	t.Helper()
	backend, err := Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	result, err := Try(t.Context(), backend, "whoami")
	if backend.Name() != want || err != nil || !strings.HasPrefix(result.Observation, "agent\n") {
		t.Errorf("%+v: got %s, %q, %v", options, backend.Name(), result.Observation, err)
	}
	if err := Close(backend); err != nil {
		t.Error(err)
	}
}

func expectError(t *testing.T, options Options, wants ...string) {
	t.Helper()
	_, err := Open(t.Context(), options)
	for _, want := range wants {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", options, err, want)
		}
	}
}

func TestWithAnEngine(t *testing.T) {
	if os.Getenv("DOCKER_HOST") == "" {
		t.Skip(`needs a Docker engine: eval "$(.ci/docker)"`)
	}
	expectKind(t, Options{Pool: 1}, "docker")
	expectKind(t, Options{Kind: "local"}, "local")
	expectKind(t, Options{Image: "tev-test:absent"}, "local")
	expectKind(t, Options{MountRO: []string{t.TempDir()}}, "local")
	expectError(t, Options{Kind: "docker", Image: "tev-test:absent"}, "pull or build it")
}

func TestWithNoEngine(t *testing.T) {
	absent := t.TempDir() + "/absent"
	t.Setenv("DOCKER_HOST", "unix://"+absent)
	expectKind(t, Options{Kind: "auto"}, "local")
	expectError(t, Options{Kind: "docker"}, "DOCKER_HOST")
	expectError(t, Options{Runtime: "runsc"}, "DOCKER_HOST")
	expectError(t, Options{Kind: "podman"}, "use auto, docker or local")
	expectError(t, Options{Pool: -1}, "from 0 to")
	expectError(t, Options{Kind: "local", Runtime: "runsc"}, "use the docker sandbox")
	expectError(t, Options{Kind: "docker", MountRO: []string{"/opt"}}, "put them in the image")
	t.Setenv("TMPDIR", absent)
	expectError(t, Options{}, "DOCKER_HOST", "set TMPDIR")
}
