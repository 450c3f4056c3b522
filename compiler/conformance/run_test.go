package conformance

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tev/tev/compiler/gogen"
	"github.com/tev/tev/lang/check"
	"github.com/tev/tev/lang/diag"
	"github.com/tev/tev/lang/plan"
	"github.com/tev/tev/runtime/gobuild"
	"github.com/tev/tev/stdlib"
)

var update = flag.Bool("update", false, "rewrite the generated files")

// skeleton is the least that a family needs.
const skeleton = `tev 1
family cases { title = "Cases", domain = "testing", prompt = "None." }
tier unit { rows = 1 }
stage only {
  about = "None."
  solve = "true"
  record answer { n: int "a number" = 1 }
  node done { weight = 1, score = got.answer.match(want.answer).f1 }
}
output answer: json "output/answer.json" { about = "None.", from = answer }
`

// A snippet is some functions, and some lets of the world.
type snippet struct{ fns, lets string }

func familyOf(snippets ...snippet) string {
	var fns, lets strings.Builder
	for _, s := range snippets {
		fns.WriteString(s.fns)
		lets.WriteString(s.lets)
	}
	return skeleton + fns.String() + "world {\n" + lets.String() + "}\n"
}

// checked gives the plan of a source, or else the checker's refusal.
func checked(source string) (*plan.Family, string) {
	family, problems := check.Family(&diag.File{Name: "cases.tev", Text: source})
	var refusal strings.Builder
	for _, problem := range problems {
		line, _ := problem.Span.Position()
		refusal.WriteString("line " + strconv.Itoa(line) + ", at " + problem.Span.Text() + ": " + problem.Message + "\n")
	}
	return family, refusal.String()
}

func generate(t testing.TB, source string) *gogen.Program {
	t.Helper()
	family, refusal := checked(source)
	if family == nil {
		t.Fatalf("refused:\n%s", refusal)
	}
	program, err := gogen.Generate(family)
	if err != nil {
		t.Fatalf("%.300s", err)
	}
	return program
}

func isError(result string) bool { return strings.HasPrefix(result, "error: ") }

// run compiles a family, and gives each value's literal or error by name.
func run(t *testing.T, source string) map[string]string {
	t.Helper()
	return runWith(t, "testdata/values.go.txt", source)
}

// runWith compiles a family with a main.go that prints a name and a result on each line.
func runWith(t *testing.T, driver, source string) map[string]string {
	t.Helper()
	files, goSource := stdlib.Source(), generate(t, source).Source
	files["family/family.go"], files["family/main.go"] = goSource, must(os.ReadFile(driver))
	path, err := gobuild.Build(t.Context(), gobuild.Spec{Files: files, Main: "./family"})
	if refused, ok := errors.AsType[*gobuild.CompileError](err); ok {
		lines := strings.Split(string(goSource), "\n")
		t.Fatal(regexp.MustCompile(`family\.go:(\d+).*`).ReplaceAllStringFunc(refused.Output, func(message string) string {
			line, _ := strconv.Atoi(strings.Split(message, ":")[1])
			return message + "\n" + lines[line-1]
		}))
	} else if err != nil {
		t.Fatal(err)
	}
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), path)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	results := map[string]string{}
	for line := range strings.Lines(string(output)) {
		name, result, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		results[name] = result
	}
	return results
}

// keepCurrent compares a generated file with what it should hold, or with -update writes it.
func keepCurrent(t *testing.T, path, want string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	got, err := os.ReadFile(path)
	if diff := cmp.Diff(string(got), want); err != nil || diff != "" {
		t.Errorf("%s is stale: run `go test ./compiler/conformance -update` (%v)\n%.3000s", path, err, diff)
	}
}
