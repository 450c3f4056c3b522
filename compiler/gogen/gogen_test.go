package gogen_test

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tev/tev/compiler/gogen"
	"github.com/tev/tev/families"
	"github.com/tev/tev/lang"
	"github.com/tev/tev/lang/check"
	"github.com/tev/tev/lang/diag"
	"github.com/tev/tev/runtime/gobuild"
	"github.com/tev/tev/stdlib"
)

var update = flag.Bool("update", false, "rewrite testdata/generated")

const goldens = "../../testdata/generated"

// TestGeneratedGoIsCurrent shows each change in the generated Go as a diff. The families' own tests build it.
func TestGeneratedGoIsCurrent(t *testing.T) {
	dirs := []string{"../../testdata/families/tour", "../../testdata/families/workshop"}
	for _, name := range families.Names() {
		dirs = append(dirs, "../../families/"+name)
	}
	stale, _ := filepath.Glob(goldens + "/*")
	for _, dir := range dirs {
		family, problems, err := lang.Load(func(near string) fs.FS { return os.DirFS(filepath.Join(dir, near)) }, dir)
		if err != nil || len(problems) > 0 {
			t.Fatal(err, problems)
		}
		program, err := gogen.Generate(family)
		if err != nil {
			t.Fatal(err)
		}
		golden := goldens + "/" + family.Name + ".go.txt"
		stale = slices.DeleteFunc(stale, func(path string) bool { return path == golden })
		if *update {
			if err := os.WriteFile(golden, program.Source, 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, _ := os.ReadFile(golden)
		if diff := cmp.Diff(string(want), string(program.Source)); diff != "" {
			t.Errorf("%s has drifted; if that is meant, run `go test ./compiler/gogen -update`:\n%.3000s", golden, diff)
		}
	}
	if len(stale) > 0 {
		t.Errorf("no family makes %v", stale)
	}
}

func TestTheDocsFamilyChecks(t *testing.T) {
	page, err := os.ReadFile("../../docs/language.md")
	if err != nil {
		t.Fatal(err)
	}
	source := regexp.MustCompile("(?s)```tev\n(.*?)```").FindSubmatch(page)[1]
	family, problems := check.Family(diag.NewFile("language.md", source))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	if _, err := gogen.Generate(family); err != nil {
		t.Fatal(err)
	}
}

func TestAwkwardDeclarationsGiveValidGo(t *testing.T) {
	source, err := os.ReadFile("testdata/awkward.tev")
	if err != nil {
		t.Fatal(err)
	}
	family, problems := check.Family(diag.NewFile("awkward.tev", source))
	if len(problems) > 0 {
		t.Fatal(problems)
	}
	program, err := gogen.Generate(family)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range [][]byte{program.Meaning, program.Source} {
		module := stdlib.Source()
		module["family/family.go"], module["family/main.go"] = text, program.Main("0")
		if _, err := gobuild.Build(t.Context(), gobuild.Spec{Files: module, Main: "./family"}); err != nil {
			t.Fatal(err)
		}
	}
}
