package stdlib

import (
	"bytes"
	"flag"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "copy the module's requirements into module/")

func TestRequirementsAreCurrent(t *testing.T) {
	for _, name := range []string{"go.mod", "go.sum"} {
		want, err := os.ReadFile("../" + name)
		if err != nil {
			t.Fatal(err)
		}
		if *update {
			if err := os.WriteFile("module/"+name+".txt", want, 0o644); err != nil {
				t.Fatal(err)
			}
		} else if !bytes.Equal(Source()[name], want) {
			t.Errorf("the copy of %s is stale: run `go test ./stdlib -update`", name)
		}
	}
}

func TestSourceHoldsEveryPackageAndNoTest(t *testing.T) {
	want := []string{"go.mod", "go.sum"}
	err := fs.WalkDir(os.DirFS(".."), "stdlib", func(name string, _ fs.DirEntry, err error) error {
		isTest := strings.HasSuffix(name, "_test.go") || strings.Contains(name, "/testdata/")
		if path.Ext(name) == ".go" && path.Dir(name) != "stdlib" && !isTest {
			want = append(want, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(want)
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(Source()))); diff != "" {
		t.Errorf("mend the embed patterns in source.go (-on disk +embedded):\n%s", diff)
	}
}
