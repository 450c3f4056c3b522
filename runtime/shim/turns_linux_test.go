package shim_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/runtime/sandbox/local"
	"github.com/tev/tev/runtime/sandbox/sandboxtest"
)

const silent = "(no output)"

func newBox(t testing.TB) *sandboxtest.Box {
	backend, err := local.New(local.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return sandboxtest.New(t, backend)
}

// bashesUnder lists the living bashes of a shim among a process's descendants: the keeper, then its child.
func bashesUnder(pid string) (found []int) {
	lists, _ := filepath.Glob("/proc/" + pid + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for child := range strings.FieldsSeq(string(children)) {
			if line, _ := os.ReadFile("/proc/" + child + "/cmdline"); string(line) == "bash\x00keeper\x00" {
				number, _ := strconv.Atoi(child)
				found = append(found, number)
			}
			found = append(found, bashesUnder(child)...)
		}
	}
	return found
}

func await(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came to be that " + what)
		}
	}
}

func TestAWaitingBashThatDiesCostsNoCommand(t *testing.T) {
	for victim, name := range []string{"keeper", "its child"} {
		t.Run(name, func(t *testing.T) {
			b := newBox(t)
			b.Expect("export A=1", silent, 0)
			var before []int
			await(t, "a bash waits", func() bool {
				before = bashesUnder("self")
				return len(before) == 2
			})
			if err := syscall.Kill(before[victim], syscall.SIGKILL); err != nil {
				t.Fatal(err)
			}
			await(t, "it is dead", func() bool {
				stat, _ := os.ReadFile("/proc/" + strconv.Itoa(before[0]) + "/stat")
				now := bashesUnder("self")
				return bytes.Contains(stat, []byte(") Z ")) || len(now) == 2 && now[1] != before[1]
			})
			b.Expect("echo $A", "1", 0)
		})
	}
}

func TestNoBashWaitsBesideAJob(t *testing.T) {
	b := newBox(t)
	b.Expect("sleep 600 & until [ $(</proc/$!/comm) = sleep ]; do :; done", silent, 0)
	await(t, "no bash waits", func() bool { return len(bashesUnder("self")) == 0 })
}

func TestALargeOutputArrivesWholeAfterEachEdit(t *testing.T) {
	b := newBox(t)
	for _, edit := range []string{
		"mkdir -p output; seq 50000 >output/a.txt",
		"printf x | dd of=output/a.txt bs=1 seek=9000 conv=notrunc 2>/dev/null",
		"seq 1000 >>output/a.txt",
		"truncate -s 100001 output/a.txt",
	} {
		result := b.Run(edit)
		fresh, err := b.Sandbox().Snapshot(t.Context())
		if err != nil || len(result.Changed) != 1 || !bytes.Equal(result.Changed[0].Data, fresh[0].Data) {
			t.Fatalf("after %s, the %d changes are not the file: %v", edit, len(result.Changed), err)
		}
	}
}

// FuzzTextThroughAShim has a real shim take any text in a command, keep it in a variable, and give it back as output and as a file.
func FuzzTextThroughAShim(f *testing.F) {
	for _, text := range []string{"", "it's \"$a\" `b` \\c\n\n", "\xff\x01\x7f é\r", "\ndeclare -x B=1", sandbox.SubmitMarker} {
		f.Add(text)
	}
	b := newBox(f)
	box := b.Sandbox()
	f.Fuzz(func(t *testing.T, text string) {
		if text = strings.ReplaceAll(text, "\x00", "0"); len(text) > 5000 {
			return
		}
		_, err := box.Run(t.Context(), "rm -f output/a.txt; export A="+sandbox.Quote(text))
		if err != nil {
			t.Fatal(err)
		}
		got, err := box.Run(t.Context(), `printf %s "$A" >output/a.txt; printf '%s\n' "$A"`)
		submits := slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSuffix(line, "\r") == sandbox.SubmitMarker })
		if err != nil || got.Observation != string([]rune(text))+"\n\n(exit_code=0)" || got.Submitted != submits || len(got.Changed) != 1 || string(got.Changed[0].Data) != text {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	})
}
