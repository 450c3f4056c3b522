package audit_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tev/tev/runtime/audit"
	"github.com/tev/tev/runtime/audit/report"
	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/sandbox/docker"
)

// files are those of one task, by name.
type files = map[string]string

// tasksIn reads an archive of tasks. All but TMax's get the files of base/ that they lack.
func tasksIn(t testing.TB, name string) map[string]files {
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	must(t, err)
	tasks := map[string]files{}
	for _, file := range archive.Files {
		task, name, _ := strings.Cut(file.Name, "/")
		if tasks[task] == nil {
			if tasks[task] = (files{}); !strings.HasPrefix(task, "tmax") {
				maps.Copy(tasks[task], tasks["base"])
			}
		}
		tasks[task][name] = string(file.Data)
	}
	return tasks
}

func write(t testing.TB, tasks map[string]files) string {
	dir := t.TempDir()
	for task, contents := range tasks {
		for name, content := range contents {
			must(t, dataset.Files{}.Add(filepath.Join(dir, task), name, 0o644, []byte(content)))
		}
	}
	return dir
}

func auditAll(t testing.TB, dir string, engine *docker.Engine, options audit.Options) map[string]report.Task {
	set, err := audit.Folders(dir, engine, "")
	must(t, err)
	results := map[string]report.Task{}
	options.Concurrency = max(options.Concurrency, 1)
	must(t, set.Audit(t.Context(), options, func(task report.Task) { results[task.Task] = task }))
	return results
}

// checkWanted compares each task's findings in a stage, or else why there is no result, with its file `want`.
func checkWanted(t *testing.T, stage string, tasks map[string]files, results map[string]report.Task) {
	for name, task := range tasks {
		result := results[name]
		got := result.Error + result.NotRun[stage]
		for _, finding := range result.Findings {
			if finding.Stage == stage {
				got += fmt.Sprintf("%s %s:%d\n", finding.Rule, finding.File, finding.Line)
			}
		}
		if diff := cmp.Diff(strings.TrimSpace(task["want"]), strings.TrimSpace(got)); diff != "" || result.Keep && got != "" || result.Task == "" {
			t.Errorf("%s (-want +got):\n%s%+v", name, diff, result)
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestRules(t *testing.T) {
	for name, save := range map[string]func(string) string{
		"plain":   func(text string) string { return text },
		"Windows": func(text string) string { return "\uFEFF" + strings.ReplaceAll(strings.TrimSpace(text), "\n", "\r\n") },
	} {
		t.Run(name, func(t *testing.T) {
			saved := tasksIn(t, "rules.txtar")
			for _, task := range saved {
				for name, text := range task {
					task[name] = save(text)
				}
			}
			checkWanted(t, report.Rules, tasksIn(t, "rules.txtar"), auditAll(t, write(t, saved), nil, audit.Options{Concurrency: 4}))
		})
	}
}

func TestARuleFollowsAHundredAbsentPaths(t *testing.T) {
	sample, tasks := tasksIn(t, "rules.txtar")["missing-input"], map[string]files{}
	for before, want := range map[int]string{99: "missing-input instruction.md:100", 100: ""} {
		var instruction strings.Builder
		for i := range before {
			fmt.Fprintf(&instruction, "Leave /app/%d.txt alone.\n", i)
		}
		task := maps.Clone(sample)
		task["instruction.md"], task["want"] = instruction.String()+sample["instruction.md"], want
		tasks[fmt.Sprint("after-", before)] = task
	}
	checkWanted(t, report.Rules, tasks, auditAll(t, write(t, tasks), nil, audit.Options{}))
}

func TestBrokenTasksAreSkipped(t *testing.T) {
	base, tasks := tasksIn(t, "rules.txtar")["base"], map[string]files{}
	for name, changes := range map[string]files{
		"sound":    {},
		"settings": {"task.toml": "\n[verifier", "want": "task.toml:2: toml: expected ']' to close table name"},
		"huge":     {"instruction.md": strings.Repeat("x", 3<<20), "want": "instruction.md is larger than 2 MiB"},
		"keys":     {"task.toml": strings.Repeat("#\n", 100<<10), "want": "task.toml is larger than 128 KiB"},
		"braces":   {"tests/test.sh": "A=" + strings.Repeat("a", 1000) + "\necho $A{1..9000}", "want": "cannot parse tests/test.sh: line 2: its words expand to more than 8 MiB"},
		"python":   {"tests/test_outputs.py": "def test(:\n", "want": "cannot parse tests/test_outputs.py: line 1: expected an expression"},
		"empty":    {"tests/test_outputs.py": "", "want": "cannot parse tests/test_outputs.py: it is empty"},
		"pipe":     {"want": "environment/pipe is not a file, folder or link: remove it"},
		"link":     {"want": "instruction.md is a link to nothing in the task's folder: replace it with the file"},
		"untested": {"want": "tests/test.sh is missing"},
	} {
		tasks[name] = maps.Clone(base)
		maps.Copy(tasks[name], changes)
	}
	delete(tasks["link"], "instruction.md")
	delete(tasks["untested"], "tests/test.sh")
	dir := write(t, tasks)
	must(t, syscall.Mkfifo(filepath.Join(dir, "pipe/environment/pipe"), 0o644))
	must(t, os.Symlink("../sound/instruction.md", filepath.Join(dir, "link/instruction.md")))
	must(t, os.Symlink("sound", filepath.Join(dir, "alias")))
	tasks["alias"] = files{"want": "it is a link, and none is followed: copy the tasks with cp -rL"}
	checkWanted(t, report.Rules, tasks, auditAll(t, dir, nil, audit.Options{}))
}

func TestKeepFollowsNoLink(t *testing.T) {
	dir, outside := write(t, map[string]files{"task": tasksIn(t, "rules.txtar")["base"]}), write(t, map[string]files{"private": {"key": "secret"}})
	link := filepath.Join("task", "environment", "link")
	must(t, os.Symlink(outside, filepath.Join(dir, link)))
	kept := filepath.Join(t.TempDir(), "kept")
	must(t, audit.Keep([]report.Task{auditAll(t, dir, nil, audit.Options{})["task"]}, kept))
	if target, err := os.Readlink(filepath.Join(kept, link)); target != outside {
		t.Errorf("the link became %q (%v)", target, err)
	}
}

func processorTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkRules gives the processor time of a task in a set of 4,000 over that in a set of 500, and over that of reading its files.
func BenchmarkRules(b *testing.B) {
	kinds, perTask := tasksIn(b, "rules.txtar"), map[int]time.Duration{}
	var dirs []string
	sizes := []int{500, 4000}
	for _, size := range sizes {
		tasks := map[string]files{}
		for len(tasks) < size {
			for name, task := range kinds {
				if len(tasks) < size {
					tasks[fmt.Sprint(name, len(tasks))] = task
				}
			}
		}
		dirs = append(dirs, write(b, tasks))
	}
	var reading time.Duration
	for b.Loop() {
		for i, size := range sizes {
			start := processorTime(b)
			auditAll(b, dirs[i], nil, audit.Options{})
			perTask[size] += (processorTime(b) - start) / time.Duration(size)
		}
		start := processorTime(b)
		must(b, filepath.WalkDir(dirs[1], func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				_, err = os.ReadFile(path)
			}
			return err
		}))
		reading += (processorTime(b) - start) / 4000
	}
	b.ReportMetric(float64(perTask[4000].Microseconds())/float64(b.N), "µs/task")
	b.ReportMetric(float64(perTask[4000])/float64(perTask[500]), "4000-over-500")
	b.ReportMetric(float64(perTask[4000])/float64(reading), "x-bare-read")
}
