package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// compileOn runs tev compile on so many cores, and gives its time and the peak memory of its largest process.
func compileOn(b *testing.B, cores int, family string, seeds int, out string) (seconds, peakMiB float64) {
	b.Helper()
	// A child takes its cores from the thread that starts it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var all, some unix.CPUSet
	if err := unix.SchedGetaffinity(0, &all); err != nil || all.Count() < cores {
		b.Skipf("needs %d cores", cores)
	}
	for cpu := 0; some.Count() < cores; cpu++ {
		if all.IsSet(cpu) {
			some.Set(cpu)
		}
	}
	if err := unix.SchedSetaffinity(0, &some); err != nil {
		b.Fatal(err)
	}
	defer func() { _ = unix.SchedSetaffinity(0, &all) }()

	command := exec.Command("tev", "compile", family, "--seeds", fmt.Sprint("1-", seeds), "-o", out)
	start := time.Now()
	if text, err := command.CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, text)
	}
	return time.Since(start).Seconds(), float64(command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss) / 1024
}

// BenchmarkCompile gives the ratios of compiling 200 tasks. A cold compile
// has no earlier dataset, but finds the family's program already built.
func BenchmarkCompile(b *testing.B) {
	for _, family := range []string{"orders", "warehouse_etl"} {
		b.Run(family, func(b *testing.B) {
			fresh := func() string { return filepath.Join(b.TempDir(), "ds") }
			compileOn(b, 2, family, 1, fresh())
			var cold, unchanged, oneCore, fewPeak, manyPeak float64
			for b.Loop() {
				out := fresh()
				seconds, peak := compileOn(b, 2, family, 200, out)
				cold, fewPeak = cold+seconds, max(fewPeak, peak)
				seconds, _ = compileOn(b, 2, family, 200, out)
				unchanged += seconds
				seconds, _ = compileOn(b, 1, family, 200, fresh())
				oneCore += seconds
				_, peak = compileOn(b, 2, family, 600, fresh())
				manyPeak = max(manyPeak, peak)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(cold/float64(b.N), "cold-s")
			b.ReportMetric(100*unchanged/cold, "unchanged-%-of-cold")
			b.ReportMetric(oneCore/cold, "two-cores/one")
			b.ReportMetric(manyPeak, "peak-MiB")
			b.ReportMetric(manyPeak/fewPeak, "peak-600/200-tasks")
		})
	}
}
