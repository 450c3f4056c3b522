package shim

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tev/tev/runtime/gobuild"
)

func TestOnlyAStaticShimOfThisVersionIsFit(t *testing.T) {
	path, err := Find(t.Context())
	if err != nil || !fit(t.Context(), path) {
		t.Fatalf("the built shim %q is unfit (%v)", path, err)
	}
	if output, err := exec.Command(path).CombinedOutput(); err == nil || !strings.Contains(string(output), "only as PID 1") {
		t.Errorf("outside a sandbox it said %q (%v)", output, err)
	}

	files := module()
	files["cmd/tev-shim/main.go"] = []byte("package main\nimport \"os\"\nfunc main() { os.Stdout.WriteString(\"tev-shim protocol 0\\n\") }")
	older, err := gobuild.Build(t.Context(), gobuild.Spec{Files: files, Main: "./cmd/tev-shim"})
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{older, "/bin/bash", "shim.go", "absent"} {
		if fit(t.Context(), path) {
			t.Errorf("%s is fit", path)
		}
	}
}

func TestEmbeddedMainIsTheCommand(t *testing.T) {
	command, err := os.ReadFile("../../cmd/tev-shim/main.go")
	if !strings.HasSuffix(string(command), "\n"+mainSource) {
		t.Errorf("mainSource differs from cmd/tev-shim/main.go (%v)", err)
	}
}

// A package that uses cgo would make `go install` link the shim dynamically.
func TestShimNeedsNoCgoAndOneModule(t *testing.T) {
	cmd := exec.Command("go", "list", "-deps", "-f", "{{if .CgoFiles}}{{.ImportPath}}{{end}}", "../../cmd/tev-shim")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=1")
	if output, err := cmd.CombinedOutput(); err != nil || len(output) > 0 {
		t.Errorf("packages that use cgo: %s (%v)", output, err)
	}

	// Offer a module cache that holds x/sys alone.
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "golang.org/x/sys").Output()
	if err != nil {
		t.Fatal(err)
	}
	full, version, _ := strings.Cut(strings.TrimSpace(string(dir)), "golang.org/x/sys")
	bare := t.TempDir()
	for _, name := range []string{"golang.org/x/sys" + version, "cache/download/golang.org/x/sys"} {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(bare, name)), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(filepath.Join(full, name), filepath.Join(bare, name)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("GOMODCACHE", bare)
	t.Setenv("GOPROXY", "off")
	t.Setenv("TEV_CACHE", t.TempDir())
	if _, err := Find(t.Context()); err != nil {
		t.Error(err)
	}
}
