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
// verdict, in turns with the Python baselines and a bare read of the files. All graders are already
// running, with their answer keys loaded. Times are medians. CPU time is a mean, and covers Tev's worker.
func BenchmarkWarehouseGrade(b *testing.B) {
	for _, tier := range []string{"small", "full"} {
		b.Run(tier, func(b *testing.B) {
			s := solve(b, "warehouse_etl", tier)
			task := s.open(b)
			baselines := startBaselines(b, task, s.workspace)
			warmUp(b, task, edited(b, s, "", ""))
			for _, answer := range []struct{ name, sql string }{{"right", ""}, {"shuffled", shuffledAndRenumbered}, {"wrong", mostlyWrong}} {
				b.Run(answer.name, func(b *testing.B) { race(b, task, baselines, edited(b, s, answer.sql, "")) })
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

func race(b *testing.B, task episode.Task, baselines []*baseline, workspace string) {
	outputs, err := filepath.Glob(filepath.Join(workspace, "output/*"))
	must(b, err)
	gradeOurs := func() wire.Verdict {
		verdict, err := task.Grade(b.Context(), workspace)
		must(b, err)
		return verdict
	}
	checkAgreement(b, gradeOurs(), baselines, workspace)

	read := &racer{run: func() {
		for _, path := range outputs {
			_, err := os.ReadFile(path)
			must(b, err)
		}
	}}
	ours := &racer{run: func() { gradeOurs() }, pids: append(children(b), os.Getpid())}
	var rivals []*racer
	for _, python := range baselines {
		ours.pids = slices.DeleteFunc(ours.pids, func(pid int) bool { return pid == python.pid })
		rivals = append(rivals, &racer{run: func() { python.grade(b, workspace) }, pids: []int{python.pid}})
	}
	for b.Loop() {
		touch(b, outputs)
		read.time()
		// Our processes may still be collecting garbage while the rivals run, so that counts as ours too.
		before := cpuTime(b, ours.pids...)
		ours.time()
		for _, rival := range rivals {
			rival.cpu -= cpuTime(b, rival.pids...)
			rival.time()
			rival.cpu += cpuTime(b, rival.pids...)
		}
		ours.cpu += cpuTime(b, ours.pids...) - before
	}

	b.ReportMetric(ours.median(), "ns/op")
	b.ReportMetric(float64(ours.cpu)/float64(b.N), "cpu-ns/op")
	b.ReportMetric(ours.median()/read.median(), "tev/read")
	for i, rival := range rivals {
		b.ReportMetric(rival.median()/ours.median(), baselines[i].method+"/tev")
		b.ReportMetric(float64(rival.cpu)/float64(ours.cpu), baselines[i].method+"/tev-cpu")
	}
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

// A racer is one side of the benchmark, with the processes that do its work.
type racer struct {
	run   func()
	pids  []int
	times []time.Duration
	cpu   time.Duration
}

func (r *racer) time() {
	start := time.Now()
	r.run()
	r.times = append(r.times, time.Since(start))
}

func (r *racer) median() float64 {
	slices.Sort(r.times)
	return float64(r.times[len(r.times)/2])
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
	if len(pids) == 0 {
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
