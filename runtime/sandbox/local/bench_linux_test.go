package local

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tev/tev/runtime/sandbox/sandboxtest"
)

func BenchmarkTurn(b *testing.B) {
	box := newBox(b)
	box.Run("head -c 20000000 /dev/urandom >output/a.txt; sleep 0.05")
	var times sandboxtest.Stopwatch
	for b.Loop() {
		times.Time("turn", func() { box.Run("true") })
		times.Time("bash", func() { sandboxtest.BareBash(b) })
	}
	times.Report(b, "turn/bash")
}

// BenchmarkStartAndClose keeps one sandbox of the task open, as a group of
// rollouts does.
func BenchmarkStartAndClose(b *testing.B) {
	first := newBox(b)
	sandboxtest.Write(b, filepath.Join(first.Spec.Workspace, "input/big.csv"), strings.Repeat("x", 20<<20))
	time.Sleep(2 * time.Second) // a dataset's files are not new
	first.Sandbox()
	var times sandboxtest.Stopwatch
	for b.Loop() {
		box := first.Twin()
		times.Time("start", func() { box.Sandbox() })
		times.Time("close", func() { _ = box.Sandbox().Close() }) // the box's clean-up reports it
		times.Time("bash", func() { sandboxtest.BareBash(b) })
	}
	times.Report(b, "start/bash")
}
