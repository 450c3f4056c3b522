// The race detector needs libc threads and shadow memory, which Enter refuses.
//go:build !race

package confine

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"
	"golang.org/x/sys/unix"

	"github.com/tev/tev/stdlib/confine/seccomp"
)

const (
	childVariable = "TEV_TEST_CONFINED"
	memoryLimit   = 1 << 30
)

// children are run each in a process of its own, and print what they found.
var children = map[string]func(){
	"compute": func() {
		enter()
		var wg sync.WaitGroup
		for range 16 {
			wg.Go(func() {
				runtime.LockOSThread() // each needs a new thread
				time.Sleep(time.Millisecond)
			})
		}
		go func() {
			for n := 0; ; n++ { // only a signal can stop this for the collector
				_ = n
			}
		}()
		wg.Wait()
		runtime.GC()
		var word string
		_, err := fmt.Scan(&word)
		_, randomErr := unix.Getrandom(make([]byte, 8), 0)
		fmt.Print(word, " ", errors.Join(err, randomErr))
	},
	"sqlite": func() {
		enter()
		db, err := sqlite3.Open(":memory:")
		if err == nil {
			err = db.Exec(`create table t as with recursive n(i) as (select 1 union all select i+1 from n limit 20000)
				select i, randomblob(500), datetime('now') from n; create index x on t(i)`)
		}
		fmt.Print(err)
	},
	"escape": func() {
		// The attempts come from a thread that is older than the filter.
		started, confined, done := make(chan bool), make(chan bool), make(chan bool)
		parent := os.Getppid()
		go func() {
			runtime.LockOSThread()
			close(started)
			<-confined
			for name, err := range attempts(parent) {
				if !errors.Is(err, unix.EPERM) {
					fmt.Printf("%s: %v; ", name, err)
				}
			}
			close(done)
		}()
		<-started
		enter()
		close(confined)
		<-done
		fmt.Print("refused")
	},
	"many allocations": func() {
		enter()
		var held [][]byte
		for range 20 {
			held = append(held, make([]byte, memoryLimit/16))
			fmt.Println("held", len(held))
		}
	},
	"one allocation": func() {
		enter()
		_, reserveErr := unix.Mmap(-1, 0, 8*memoryLimit, unix.PROT_NONE, unix.MAP_PRIVATE|unix.MAP_ANON)
		fmt.Println("reserve:", reserveErr)
		fmt.Println(len(make([]byte, memoryLimit+len(os.Args))))
	},
	"over 4 GiB": func() {
		enter()
		fmt.Println(len(make([]byte, 4<<30+len(os.Args))))
	},
	"limits": func() {
		status, _ := os.Open("/proc/self/status")
		limits, _ := os.Open("/proc/self/limits")
		enter()
		for _, file := range []*os.File{status, limits} {
			text := make([]byte, 8192)
			n, _ := file.Read(text)
			fmt.Println(strings.Join(strings.Fields(string(text[:n])), " "))
		}
	},
	"unsupported": func() {
		const noSuchCall = unix.SECCOMP_RET_ERRNO | seccomp.Action(unix.ENOSYS)
		err := seccomp.Install(seccomp.Always(noSuchCall, unix.SYS_SECCOMP), seccomp.Allow)
		fmt.Print(err, errors.Is(Enter(memoryLimit), ErrUnsupported))
	},
	"timed": func() {
		start := time.Now()
		enter()
		fmt.Print(time.Since(start).Nanoseconds())
	},
}

func attempts(parent int) map[string]error {
	_, open := os.Open(os.DevNull)
	_, socket := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	_, shared := unix.Mmap(-1, 0, 4096, unix.PROT_WRITE, unix.MAP_SHARED|unix.MAP_ANON)
	_, owner := unix.FcntlInt(0, unix.F_SETOWN, 0)
	child, _, fork := unix.RawSyscall(unix.SYS_CLONE, uintptr(unix.SIGCHLD), 0, 0)
	if child == 0 {
		unix.Exit(0)
	}
	return map[string]error{
		"open": open, "socket": socket, "shared memory": shared, "F_SETOWN": owner, "fork": fork,
		"exec":      unix.Exec("/bin/true", []string{"true"}, nil),
		"kill":      unix.Kill(parent, 0),
		"tgkill":    unix.Tgkill(parent, parent, 0),
		"ptrace":    unix.PtraceCont(parent, 0),
		"setrlimit": unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}),
	}
}

func enter() {
	if err := Enter(memoryLimit); err != nil {
		panic(err)
	}
}

func TestMain(m *testing.M) {
	if child := children[os.Getenv(childVariable)]; child != nil {
		child()
		os.Exit(0)
	}
	os.Exit(m.Run())
}

func runChild(t testing.TB, name string) string {
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe")
	cmd.Env, cmd.Stdin = []string{childVariable + "=" + name}, strings.NewReader("hello\n")
	output, _ := cmd.CombinedOutput() // the output says how it ended
	return string(output)
}

func TestEnter(t *testing.T) {
	for name, want := range map[string]string{
		"compute": "hello <nil>", "sqlite": "<nil>", "escape": "refused", "unsupported": "<nil> true",
	} {
		if got := runChild(t, name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	for name, wants := range map[string][]string{
		"one allocation": {"reserve: <nil>", "out of memory"},
		"over 4 GiB":     {"out of memory"},
		"limits":         {"NoNewPrivs: 1 Seccomp: 2", "core file size 0 0", "data size 1073741824 1073741824"},
	} {
		got := runChild(t, name)
		for _, want := range wants {
			if !strings.Contains(got, want) {
				t.Errorf("%s: no %q in %.2000s", name, want, got)
			}
		}
	}
	if got := runChild(t, "many allocations"); !strings.Contains(got, "held 12\n") || strings.Contains(got, "held 18\n") {
		t.Errorf("sixteenths of the limit gave %.400s", got)
	}
	if Enter(0) == nil {
		t.Error("a limit of 0 was accepted")
	}
}

func BenchmarkEnter(b *testing.B) {
	var total, one float64
	for b.Loop() {
		if _, err := fmt.Sscan(runChild(b, "timed"), &one); err != nil {
			b.Fatal(err)
		}
		total += one
	}
	b.ReportMetric(total/float64(b.N), "ns/op")
}
