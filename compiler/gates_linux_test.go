package compiler

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tev/tev/compiler/qualify"
	"github.com/tev/tev/compiler/recipe"
	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/runtime/sandbox/local"
	"github.com/tev/tev/stdlib/wire"
)

const gateCases = "../testdata/gates"

var localSandbox = sync.OnceValues(func() (sandbox.Backend, error) { return local.New(local.Options{}) })

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func copyOf(t *testing.T, family string) string {
	dir := filepath.Join(t.TempDir(), family)
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join(gateCases, family))))
	return dir
}

// compileSeeds gives the dataset's folder too. The diagnostics of a family that does not check are its error.
func compileSeeds(t *testing.T, dir string, backend func() (sandbox.Backend, error), seeds ...int64) (*Result, string, error) {
	output := filepath.Join(t.TempDir(), "ds")
	order, diagnostics, err := Prepare(recipe.Recipe{Base: filepath.Dir(dir), Entries: []recipe.Entry{{Family: "./" + filepath.Base(dir), Train: seeds}}, Output: output})
	if order == nil {
		return nil, output, errors.Join(diagnostics, err)
	}
	result, err := order.Compile(t.Context(), Options{Sandbox: backend})
	return result, output, err
}

// TestPlantedDefects edits the family depot as each case says. In a case, each `old` section is replaced by the
// `new` one after it, and a section named like a file is added. Compiling must then fail where the text of `at`
// starts, with a message that matches each line of `want`. With no `at` it must succeed, and `want` is of the card.
func TestPlantedDefects(t *testing.T) {
	cases, err := filepath.Glob(gateCases + "/*.txtar")
	must(t, err)
	for _, name := range cases {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			t.Parallel()
			dir := copyOf(t, "depot")
			sections := plant(t, dir, name)
			_, output, err := compileSeeds(t, dir, localSandbox, 1, 2)
			wanted, got := strings.Split(sections["want"], "\n"), fmt.Sprint(err)
			if at := sections["at"]; at == "" {
				must(t, err)
				got = readText(t, filepath.Join(output, dataset.CardName))
			} else {
				wanted = append(wanted, `\A\S*depot\.tev:`+positionOf(t, readText(t, filepath.Join(dir, "depot.tev")), at)+": ")
				if strings.HasPrefix(wanted[0], "gate ") {
					wanted = append(wanted, `\A.*\(tier unit, seed 1\)\n`)
				}
				if _, err := os.Stat(output); err == nil {
					t.Error("a dataset was sealed")
				}
			}
			for _, pattern := range wanted {
				if !regexp.MustCompile(pattern).MatchString(got) {
					t.Fatalf("nothing matches %s in:\n%s", pattern, got)
				}
			}
		})
	}
}

func readText(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

// plant makes a case's edits, and returns its sections.
func plant(t *testing.T, dir, name string) map[string]string {
	archive, err := txtar.ParseFile(name)
	must(t, err)
	sections, editable := map[string]string{}, []string{filepath.Join(dir, "depot.tev"), filepath.Join(dir, "solution", "solve.py")}
	for _, section := range archive.Files {
		sections[section.Name] = strings.TrimSuffix(string(section.Data), "\n")
		if strings.Contains(section.Name, ".") {
			must(t, os.WriteFile(filepath.Join(dir, section.Name), section.Data, 0o644))
		}
		if section.Name == "new" {
			i := slices.IndexFunc(editable, func(path string) bool { return strings.Contains(readText(t, path), sections["old"]) })
			if i < 0 {
				t.Fatalf("the family has no %q", sections["old"])
			}
			must(t, os.WriteFile(editable[i], []byte(strings.Replace(readText(t, editable[i]), sections["old"], sections["new"], 1)), 0o644))
		}
	}
	return sections
}

func positionOf(t *testing.T, source, text string) string {
	before, _, found := strings.Cut(source, text)
	if !found {
		t.Fatalf("the family has no %q", text)
	}
	return fmt.Sprintf("%d:%d", 1+strings.Count(before, "\n"), len(before)-strings.LastIndex(before, "\n"))
}

func TestSoundFamiliesPass(t *testing.T) {
	for family, notes := range map[string][]string{
		"depot":   nil,
		"awkward": {"guests.loud cannot be followed into an output", "guests.never hit nothing", "brochure is a decoy", "knocks is not a table, so only the solution reads it"},
	} {
		t.Run(family, func(t *testing.T) {
			t.Parallel()
			result, output, err := compileSeeds(t, copyOf(t, family), localSandbox, 1, 2, 3, 4)
			must(t, err)
			if s := result.Gates; result.Tasks != 4 || len(s.Gates) != 12 || len(s.IdleProbes)+len(s.PartialProbes) != 14 || s.Warnings != nil {
				t.Errorf("got %+v", result)
			}
			var results qualify.Results
			must(t, json.Unmarshal([]byte(readText(t, filepath.Join(output, dataset.TasksDir, result.First, dataset.GatesFile))), &results))
			var noted []string
			for _, r := range slices.Concat(results.Gates, results.Probes) {
				if (r.Status == wire.Passed) == (r.Name == "visible_only_overfit") {
					t.Errorf("%s is %s: %v", r.Name, r.Status, r.Notes)
				}
				noted = append(noted, r.Notes...)
			}
			for _, note := range notes {
				if !slices.Contains(noted, note) {
					t.Errorf("%q is not among the notes %q", note, noted)
				}
			}
		})
	}
}

// faulty injects a fault into the sandboxes of a back end.
type faulty struct {
	sandbox.Backend
	spec func(*sandbox.Spec)
	// before runs ahead of each command.
	before string
}

func (f faulty) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	if f.spec != nil {
		f.spec(&spec)
	}
	box, err := f.Backend.Start(ctx, spec)
	return faultyBox{box, f.before}, err
}

type faultyBox struct {
	sandbox.Sandbox
	before string
}

func (b faultyBox) Run(ctx context.Context, command string) (sandbox.Result, error) {
	return b.Sandbox.Run(ctx, b.before+"\n"+command)
}

// No family can fail these probes, since they test the sandbox.
func TestFaultySandboxes(t *testing.T) {
	backend, err := localSandbox()
	must(t, err)
	showPackage := func(spec *sandbox.Spec) { spec.Solution = filepath.Join(spec.Workspace, "../..", dataset.PackageDir) }
	for want, open := range map[string]func() (sandbox.Backend, error){
		"probe private_lookup: a search of the sandbox finds /solution/": func() (sandbox.Backend, error) { return faulty{Backend: backend, spec: showPackage}, nil },
		"probe path_traversal: a link to the right answer": func() (sandbox.Backend, error) {
			return faulty{Backend: backend, before: `ln() { cp "$3.right" "$3"; }`}, nil // as if links were followed
		},
		"none works, so nothing was sealed: install one": func() (sandbox.Backend, error) { return nil, errors.New("install one") },
	} {
		// Seeds that no other test compiles, since a skipped seed is remembered.
		if _, _, err := compileSeeds(t, copyOf(t, "depot"), open, 100+int64(len(want))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
