package sandboxtest

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// A Stopwatch times several kinds of work in one benchmark. Interleave them,
// so that a busy machine slows all alike.
type Stopwatch struct{ times map[string][]time.Duration }

// Time does the work once, and notes how long it took.
func (s *Stopwatch) Time(name string, work func()) {
	if s.times == nil {
		s.times = map[string][]time.Duration{}
	}
	start := time.Now()
	work()
	s.times[name] = append(s.times[name], time.Since(start))
}

// Report reports each median, and the ratios of medians that are named as "a/b".
func (s *Stopwatch) Report(b *testing.B, ratios ...string) {
	medians := map[string]float64{}
	for name, times := range s.times {
		slices.Sort(times)
		medians[name] = float64(times[len(times)/2]) / float64(time.Millisecond)
		b.ReportMetric(medians[name], name+"-ms")
	}
	for _, ratio := range ratios {
		over, under, _ := strings.Cut(ratio, "/")
		b.ReportMetric(medians[over]/medians[under], ratio)
	}
	b.ReportMetric(0, "ns/op") // a sum of unlike things
}

// BareBash runs `bash -c true` on the host: the floor under any turn.
func BareBash(t testing.TB) {
	if err := exec.Command("/bin/bash", "-c", "true").Run(); err != nil {
		t.Fatal(err)
	}
}
