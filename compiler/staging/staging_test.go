package staging

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tev/tev/runtime/dataset"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// stage opens the area of out and puts an empty dataset in it, told apart by its compiler.
func stage(t *testing.T, out, compiler string) *Area {
	t.Helper()
	area, err := Open(t.Context(), out, func() { t.Error("had to wait") })
	must(t, err)
	manifest := &dataset.Manifest{Format: dataset.Format, Compiler: compiler}
	must(t, dataset.Files{}.Write(area.Dir, dataset.ManifestName, 0o644, manifest.Encode))
	return area
}

func TestKillBetweenTwoRenamesIsUndone(t *testing.T) {
	out := filepath.Join(t.TempDir(), "ds")
	area := stage(t, out, "old")
	must(t, errors.Join(area.Publish(), area.Close(false)))

	area = stage(t, out, "new")
	must(t, errors.Join(os.Rename(out, area.aside()), area.Close(false)))

	area = stage(t, out, "newer")
	if area.Previous == nil || area.Previous.Compiler != "old" {
		t.Errorf("the previous dataset is %+v", area.Previous)
	}
	must(t, area.Close(false))
}

func TestFileAddedDuringACompileIsNotLost(t *testing.T) {
	out := t.TempDir()
	area := stage(t, out, "new")
	notes := filepath.Join(out, "notes.txt")
	must(t, os.WriteFile(notes, nil, 0o644))
	if err := area.Publish(); err == nil || !strings.Contains(err.Error(), "left as it is") {
		t.Errorf("got %v", err)
	}
	must(t, area.Close(false))
	must(t, os.Remove(notes))
}

func TestSecondCompileWaitsUntilItGivesUp(t *testing.T) {
	out := filepath.Join(t.TempDir(), "ds")
	area := stage(t, out, "first")
	ctx, giveUp := context.WithCancel(t.Context())
	if _, err := Open(ctx, out, giveUp); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	must(t, errors.Join(area.Publish(), area.Close(false)))
	if left, _ := os.ReadDir(filepath.Dir(out)); len(left) != 1 {
		t.Errorf("left %v", left)
	}
}
