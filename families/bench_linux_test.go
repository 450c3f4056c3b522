package families_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/stdlib/wire"
)

// BenchmarkWarehouseGrade grades a warehouse whose files have all changed, from the bytes on disk to the
// verdict, in turns with the Python baseline and with a bare read of the files. Both graders are already
// running, with their answer keys loaded. Times are medians. CPU time is a mean, and covers Tev's worker.
func BenchmarkWarehouseGrade(b *testing.B) {
	for _, tier := range []string{"small", "full"} {
		b.Run(tier, func(b *testing.B) {
			s := solve(b, "warehouse_etl", tier)
			task := s.open(b)
			python := startBaseline(b, task, s.workspace)
			warmUp(b, task, edited(b, s, "", ""))
			for _, answer := range []struct{ name, sql string }{{"right", ""}, {"shuffled", shuffledAndRenumbered}, {"wrong", mostlyWrong}} {
				b.Run(answer.name, func(b *testing.B) { race(b, task, python, edited(b, s, answer.sql, "")) })
			}
		})
	}
}

// warmUp grades until the worker's cache is full and its heap has stopped growing, as in a long run.
func warmUp(b *testing.B, task episode.Task, workspace string) {
	database := filepath.Join(workspace, "output/warehouse.db")
	info, err := os.Stat(database)
	must(b, err)
	for range 500 << 20 / info.Size() {
		touch(b, []string{database})
		_, err := task.Grade(b.Context(), workspace)
		must(b, err)
	}
}

func race(b *testing.B, task episode.Task, python *baseline, workspace string) {
	outputs, err := filepath.Glob(filepath.Join(workspace, "output/*"))
	must(b, err)
	gradeOurs := func() wire.Verdict {
		verdict, err := task.Grade(b.Context(), workspace)
		must(b, err)
		return verdict
	}
	checkAgreement(b, gradeOurs(), python.grade(b, workspace))

	ours := append(slices.DeleteFunc(children(b), func(pid int) bool { return pid == python.pid }), os.Getpid())
	var ourTimes, pythonTimes, readTimes stopwatch
	var readCPU time.Duration
	ourCPU, pythonCPU := -cpuTime(b, ours...), -cpuTime(b, python.pid)
	for b.Loop() {
		before := cpuTime(b, os.Getpid())
		touch(b, outputs)
		readTimes.time(func() {
			for _, path := range outputs {
				_, err := os.ReadFile(path)
				must(b, err)
			}
		})
		readCPU += cpuTime(b, os.Getpid()) - before
		ourTimes.time(func() { gradeOurs() })
		pythonTimes.time(func() { python.grade(b, workspace) })
	}
	ourCPU, pythonCPU = ourCPU+cpuTime(b, ours...)-readCPU, pythonCPU+cpuTime(b, python.pid)

	b.ReportMetric(ourTimes.median(), "ns/op")
	b.ReportMetric(pythonTimes.median(), "python-ns/op")
	b.ReportMetric(pythonTimes.median()/ourTimes.median(), "python/tev")
	b.ReportMetric(float64(pythonCPU)/float64(ourCPU), "python/tev-cpu")
	b.ReportMetric(ourTimes.median()/readTimes.median(), "tev/read")
}

// touch gives each file new bytes with the same meaning, so that no cached table or score applies.
func touch(b *testing.B, paths []string) {
	const userVersionOffset = 60 // in a SQLite header
	touches++
	for _, path := range paths {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		must(b, err)
		info, err := file.Stat()
		must(b, err)
		if filepath.Ext(path) == ".db" {
			_, err = file.WriteAt(binary.BigEndian.AppendUint32(nil, touches), userVersionOffset)
		} else {
			spaces := strings.NewReplacer("0", " ", "1", "\t").Replace(strconv.FormatUint(uint64(touches), 2))
			_, err = file.WriteAt([]byte(spaces), info.Size())
		}
		must(b, err)
		must(b, file.Close())
	}
}

var touches uint32

type stopwatch []time.Duration

func (s *stopwatch) time(work func()) {
	start := time.Now()
	work()
	*s = append(*s, time.Since(start))
}

func (s *stopwatch) median() float64 {
	slices.Sort(*s)
	return float64((*s)[len(*s)/2])
}

func children(b *testing.B) (pids []int) {
	lists, err := filepath.Glob("/proc/self/task/*/children")
	must(b, err)
	for _, list := range lists {
		text, err := os.ReadFile(list)
		must(b, err)
		for field := range strings.FieldsSeq(string(text)) {
			pid, err := strconv.Atoi(field)
			must(b, err)
			pids = append(pids, pid)
		}
	}
	if len(pids) < 2 {
		b.Fatal("the kernel does not list this process's children, so the worker's CPU time cannot be counted")
	}
	return pids
}

func cpuTime(b *testing.B, pids ...int) (total time.Duration) {
	for _, pid := range pids {
		var used unix.Timespec
		must(b, unix.ClockGettime(^int32(pid)<<3|2, &used)) // the id that clock_getcpuclockid gives
		total += time.Duration(used.Nano())
	}
	return total
}
