// Package sandboxtest is the contract that every sandbox back end must meet,
// as a test suite. The sandbox needs bash, coreutils and python3.
package sandboxtest

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tev/tev/runtime/sandbox"
)

// Run tests a back end. Image is passed to it in every Spec. One more sandbox
// lives through all the tests, and must come to no harm.
func Run(t *testing.T, backend sandbox.Backend, image string) {
	bystander := New(t, backend)
	bystander.Spec.Image = image
	bystander.Expect("cd output; printf mine >a.txt; sleep 3600 & export JOB=$!", silent, 0)
	for _, group := range []map[string]func(*Box){toolTests, fileTests, limitTests, isolationTests, hostileTests} {
		for _, name := range slices.Sorted(maps.Keys(group)) {
			t.Run(name, func(t *testing.T) {
				box := New(t, backend)
				box.Spec.Image = image
				group[name](box)

				bystander.TB = t
				result := bystander.Expect("kill -0 $JOB && touch /tmp/x && cat a.txt ../README.md | cat", "mineread me", 0)
				if len(result.Changed) > 0 {
					t.Errorf("another sandbox's outputs changed: %+v", result.Changed)
				}
			})
		}
	}
	bystander.TB = t
}

// taskID names the fixture's folder. It must not be visible inside.
const taskID = "orders-smoke-8675309"

// A Box is a sandbox under test. It starts on first use, so change Spec before.
type Box struct {
	testing.TB
	Spec sandbox.Spec

	backend sandbox.Backend
	sandbox sandbox.Sandbox
}

// New returns a box on a small task whose files only their owner can read.
func New(t testing.TB, backend sandbox.Backend) *Box {
	task := filepath.Join(t.TempDir(), taskID)
	b := &Box{TB: t, backend: backend, Spec: sandbox.Spec{
		Workspace: filepath.Join(task, "seeds"),
		Outputs:   []string{"output/a.txt", "output/sub/b.txt"},
	}}
	Write(t, filepath.Join(b.Spec.Workspace, "README.md"), "read me\n")
	Write(t, filepath.Join(b.Spec.Workspace, "input/data.csv"), "id\n1\n")
	return b
}

// Write makes a private file, and private folders above it.
func Write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// Sandbox returns the sandbox, which is closed when the test ends.
func (b *Box) Sandbox() sandbox.Sandbox {
	b.Helper()
	if b.sandbox != nil {
		return b.sandbox
	}
	var err error
	if b.sandbox, err = b.backend.Start(b.Context(), b.Spec); err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() {
		if err := b.sandbox.Close(); err != nil {
			b.Error(err)
		}
	})
	return b.sandbox
}

// Twin returns another box with the same Spec.
func (b *Box) Twin() *Box { return &Box{TB: b.TB, Spec: b.Spec, backend: b.backend} }

// Run runs a command, and fails the test if the sandbox does.
func (b *Box) Run(command string) sandbox.Result {
	b.Helper()
	result, err := b.Sandbox().Run(b.Context(), command)
	if err != nil {
		b.Fatalf("%.200s: %v", command, err)
	}
	return result
}

// Expect checks a command's whole observation.
func (b *Box) Expect(command, output string, exitCode int) sandbox.Result {
	b.Helper()
	result := b.Run(command)
	want := fmt.Sprintf("%s\n\n(exit_code=%d)", output, exitCode)
	if result.Observation != want || result.ExitCode != exitCode {
		b.Fatalf("%.200s\ngot exit code %d and %.600q\nwant %.600q", command, result.ExitCode, result.Observation, want)
	}
	return result
}

// Refused checks that a command fails and gives one of the reasons.
func (b *Box) Refused(command string, reasons ...string) {
	b.Helper()
	result := b.Run(command)
	given := func(reason string) bool { return strings.Contains(result.Observation, reason) }
	if result.ExitCode == 0 || !slices.ContainsFunc(reasons, given) {
		b.Fatalf("%.200s\ngot %.600q\nwant a failure with %q", command, result.Observation, reasons)
	}
}

// Python returns a command that runs a script.
func Python(script string) string { return "python3 -S - <<'EOF'\n" + script + "\nEOF" }

const silent = "(no output)"
