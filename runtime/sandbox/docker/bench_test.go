package docker

import (
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"

	"github.com/tev/tev/runtime/sandbox/local"
	"github.com/tev/tev/runtime/sandbox/sandboxtest"
)

// exec is `docker exec` without the cost of starting the client.
func (e *Engine) exec(b *testing.B, id string) {
	created := must(e.api.ContainerExecCreate(b.Context(), id, container.ExecOptions{Cmd: []string{"bash", "-c", "true"}, AttachStdout: true}))
	stream := must(e.api.ContainerExecAttach(b.Context(), created.ID, container.ExecAttachOptions{}))
	defer stream.Close()
	must(io.Copy(io.Discard, stream.Reader))
	if status := must(e.api.ContainerExecInspect(b.Context(), created.ID)).ExitCode; status != 0 {
		b.Fatalf("exit status %d", status)
	}
}

// BenchmarkTurn compares a turn on each back end with `bash -c` and `docker exec`.
func BenchmarkTurn(b *testing.B) {
	backend := open(b, Options{})
	inDocker, inLocal := sandboxtest.New(b, backend), sandboxtest.New(b, must(local.New(local.Options{})))
	inDocker.Sandbox()
	inLocal.Sandbox()
	id := backend.owned(backend.owner)[0]
	var times sandboxtest.Stopwatch
	for b.Loop() {
		times.Time("exec", func() { backend.exec(b, id) })
		for range 10 {
			times.Time("docker", func() { inDocker.Run("true") })
			times.Time("local", func() { inLocal.Run("true") })
			times.Time("bash", func() { sandboxtest.BareBash(b) })
		}
	}
	times.Report(b, "docker/bash", "local/bash", "exec/docker", "exec/local")
}

// BenchmarkStart compares a start from the pool, which sends a megabyte of
// input and orders a replacement, with a cold one.
func BenchmarkStart(b *testing.B) {
	backends := map[string]*backend{"cold": open(b, Options{}), "pool": open(b, Options{Pool: 1})}
	spec := sandboxtest.New(b, nil).Spec
	sandboxtest.Write(b, filepath.Join(spec.Workspace, "input/big.csv"), strings.Repeat("x", 1<<20))
	var times sandboxtest.Stopwatch
	for b.Loop() {
		for name, backend := range backends {
			backends["pool"].awaitPools()
			time.Sleep(200 * time.Millisecond) // the last one is being removed
			var box io.Closer
			times.Time(name, func() { box = must(backend.Start(b.Context(), spec)) })
			check(b, box.Close())
		}
	}
	times.Report(b, "cold/pool")
}
