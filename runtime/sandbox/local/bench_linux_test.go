package local

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tev/tev/runtime/sandbox/sandboxtest"
)

// againstBash alternates work with a bare `bash -c true`, and reports the ratio.
func againstBash(b *testing.B, work func()) {
	var ours, bare time.Duration
	for b.Loop() {
		start := time.Now()
		work()
		middle := time.Now()
		if err := exec.Command("/bin/bash", "-c", "true").Run(); err != nil {
			b.Fatal(err)
		}
		ours, bare = ours+middle.Sub(start), bare+time.Since(middle)
	}
	b.ReportMetric(float64(ours)/float64(b.N), "ns/op")
	b.ReportMetric(float64(ours)/float64(bare), "x-bare-bash")
}

func BenchmarkTurn(b *testing.B) {
	box := newBox(b)
	box.Run("head -c 20000000 /dev/urandom >output/a.txt; sleep 0.05")
	againstBash(b, func() { box.Run("true") })
}

// BenchmarkStartAndClose keeps one sandbox of the task open, as a group of
// rollouts does.
func BenchmarkStartAndClose(b *testing.B) {
	first := newBox(b)
	sandboxtest.Write(b, filepath.Join(first.Spec.Workspace, "input/big.csv"), strings.Repeat("x", 20<<20))
	time.Sleep(2 * time.Second) // a dataset's files are not new
	first.Sandbox()
	var starting time.Duration
	againstBash(b, func() {
		start := time.Now()
		box := first.Twin().Sandbox()
		starting += time.Since(start)
		if err := box.Close(); err != nil {
			b.Fatal(err)
		}
	})
	b.ReportMetric(float64(starting)/float64(b.N), "start-ns/op")
}
