package grader

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tev/tev/stdlib/wire"
)

var (
	program string
	hello   = wire.Hello{Family: "test", Revision: "r1"}
)

func TestMain(m *testing.M) { os.Exit(buildAndRun(m)) }

func buildAndRun(m *testing.M) int {
	folder, err := os.MkdirTemp("", "grader")
	if err != nil {
		fmt.Println(err)
		return 1
	}
	defer func() { _ = os.RemoveAll(folder) }()
	program = filepath.Join(folder, "program")
	build := exec.Command("go", "build", "-buildvcs=false", "-o", program, "./testdata/program")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		fmt.Printf("%v\n%s", err, output)
		return 1
	}
	return m.Run()
}

func start(t testing.TB) *Worker {
	t.Helper()
	w, err := Start(t.Context(), program, hello)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

func generate(tier string, bytes int64) wire.Request {
	return wire.Request{Generate: &wire.Generate{Tier: tier, Seed: bytes}}
}

func TestAWorkerIsConfinedAndServesManyCalls(t *testing.T) {
	w := start(t)
	want := "0 open .: operation not permitted"
	if w.Hello.Unconfined {
		want = "0 <nil>"
	}
	for _, bytes := range []int64{0, 3 << 20} {
		reply, blobs, err := w.Call(t.Context(), generate("", bytes))
		if err != nil {
			t.Fatal(err)
		}
		if reply.Task.Instruction != want || len(blobs) != 1 || len(blobs[0]) != int(bytes) {
			t.Errorf("got %q and %d blobs", reply.Task.Instruction, len(blobs))
		}
	}
	if reply, _, err := w.Call(t.Context(), generate("database", 0)); err != nil || reply.Failure != nil || reply.Task.Instruction != "1" {
		t.Errorf("writing and reading a database: %+v, %+v, %v", reply.Task, reply.Failure, err)
	}
	closeAll(w.process.requests)
	if <-w.process.exited; !w.process.command.ProcessState.Success() {
		t.Errorf("at the end of its input: %v", w.process.command.ProcessState)
	}
}

func TestStartRefusesAnotherProgram(t *testing.T) {
	for want, wanted := range map[string]wire.Hello{
		"protocol version 1, not 9":   {Version: 9, Family: "test", Revision: "r1"},
		`family "test", not "other"`:  {Family: "other", Revision: "r1"},
		`has revision "r1", not "r2"`: {Family: "test", Revision: "r2"},
	} {
		if _, err := Start(t.Context(), program, wanted); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := Start(t.Context(), program+".gone", hello); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}

func TestALostWorkerSaysWhereItWas(t *testing.T) {
	var lost *Error
	_, _, err := start(t).Call(t.Context(), generate("crash", 0))
	if !errors.As(err, &lost) || !strings.Contains(lost.Stderr, "told to crash") || lost.Err.Error() != "exit status 2" {
		t.Errorf("after a crash: %v", err)
	}

	w := start(t)
	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	_, _, err = w.Call(ctx, generate("hang", 0))
	if !errors.As(err, &lost) || !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(lost.Stderr, "main.spin") {
		t.Errorf("after a deadline: %v", err)
	}
	if _, _, err = w.Call(t.Context(), generate("", 0)); !errors.As(err, &lost) {
		t.Errorf("a later call: %v", err)
	}

	w = start(t)
	ctx, cancel = context.WithCancel(t.Context())
	time.AfterFunc(20*time.Millisecond, cancel)
	if _, _, err = w.Call(ctx, generate("hang", 0)); !errors.As(err, &lost) || !errors.Is(err, context.Canceled) {
		t.Errorf("after a cancel: %v", err)
	}
}

func TestRunByHandItSaysWhatItIs(t *testing.T) {
	output, err := exec.Command(program).CombinedOutput() // its input is a character device, as a terminal is
	if err == nil || !strings.Contains(string(output), "Tev family test") {
		t.Errorf("%v: %s", err, output)
	}
}

func TestExcerptKeepsBothEnds(t *testing.T) {
	var e excerpt
	for i := range 100000 {
		_, _ = fmt.Fprintln(&e, i)
	}
	if text := e.String(); len(text) > 2*excerptEndBytes+10 || !strings.HasPrefix(text, "0\n1\n") || !strings.HasSuffix(text, "\n99999") {
		t.Errorf("kept %d bytes", len(text))
	}
}

func BenchmarkSend20MB(b *testing.B) {
	w, blob := start(b), []byte(strings.Repeat("x", 20<<20))
	b.SetBytes(int64(len(blob)))
	for b.Loop() {
		if _, _, err := w.Call(b.Context(), wire.Request{}, blob); err != nil {
			b.Fatal(err)
		}
	}
}
