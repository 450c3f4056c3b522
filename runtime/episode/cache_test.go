//go:build linux

package episode_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tev/tev/runtime/dataset"
	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/snapshot"
)

// The shim, the workspace and the worker each skip work that they have done. None of that may show in a grade.
func TestCachedGradeEqualsAFreshOne(t *testing.T) {
	runner, backend := newRunner(t)
	d := must(dataset.Open(datasetDir, nil))
	defer func() { _ = d.Close() }()
	tasks := []episode.Task{must(runner.Task("1")), must(runner.Task("2"))}
	right := [][]string{rightAnswers(t, backend, tasks[0]), rightAnswers(t, backend, tasks[1])}
	edits := []string{
		"rm F", "sed -i 2d F", "sed -n 2p F >> F", ": > F", "touch F", "cp F /tmp/kept", "rm F; cp /tmp/kept F", "ln -sf /tmp/kept F", "sleep 0.03",
		"touch -r F /tmp/time; printf 7 | dd of=F bs=1 seek=$(($(stat -c %s F) - 4)) conv=notrunc; touch -r /tmp/time F",
	}
	potentials := map[float64]bool{}
	for seed := range 4 {
		random, task := rand.New(rand.NewPCG(uint64(seed), 0)), tasks[seed%2]
		var box *faulty
		e := must(episode.Start(t.Context(), faultyBackend{backend, &box}, task, options))
		for range 30 {
			output := random.IntN(3)
			command := strings.ReplaceAll(edits[random.IntN(len(edits))], "F", task.OutputPaths()[output])
			if roll := random.IntN(10); roll < 5 { // the answer, or else that of the other task
				command = fmt.Sprintf("rm -f %s; %s", task.OutputPaths()[output], right[(seed+roll/4)%2][output])
			}
			turn, files := must(e.Step(t.Context(), command)), must(box.Snapshot(t.Context()))
			fresh := episode.NewRunner(d)
			want := must(must(fresh.Task(task.ID)).GradeFiles(t.Context(), func() []snapshot.File { return files }))
			fresh.Close()
			if diff := cmp.Diff(want.Nodes, e.Record().Nodes); diff != "" || turn.Potential != want.Potential {
				t.Fatalf("seed %d, after %.80q: Φ = %v, not %v\n%s", seed, command, turn.Potential, want.Potential, diff)
			}
			potentials[turn.Potential] = true
		}
		e.Finish(t.Context())
	}
	if len(potentials) < 5 {
		t.Errorf("the edits reached only %v", potentials)
	}
}
