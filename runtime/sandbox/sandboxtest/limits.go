package sandboxtest

import (
	"strings"
	"time"
)

// Each test first proves its limit with a bounded load, so that a broken
// sandbox fails the test and not the machine.
var limitTests = map[string]func(*Box){
	"Disk": func(b *Box) {
		b.Spec.Limits.Disk = 4 << 20
		for _, dir := range []string{"/app", "/app/output", "/tmp", "/dev/shm", "~"} {
			b.Refused("head -c 5000000 /dev/zero >"+dir+"/big", "No space left")
			b.Expect("echo full; rm "+dir+"/big", "full", 0)
		}
		b.Refused("seq 5000 | xargs touch", "No space left")
	},
	"MemoryOfOneProcess": func(b *Box) {
		b.Spec.Limits.Memory = 64 << 20
		b.Expect(Python("print(len(b'x' * (32 << 20)))"), "33554432", 0)
		if result := b.Run(Python("import time\nx = b'x' * (200 << 20)\ntime.sleep(30)")); result.ExitCode == 0 {
			b.Error("a process held three times the limit")
		}
		b.Expect("echo alive", "alive", 0)
	},
	"MemoryOfAllProcesses": func(b *Box) {
		b.Spec.Limits.Memory = 64 << 20
		b.Expect(Python(`import os, time
for _ in range(4):
    if os.fork() == 0:
        x = b'x' * (30 << 20)
        time.sleep(30)
        os._exit(0)
print(os.wait()[1], os.wait()[1])`), "9 9", 0)
	},
	"SharedMemoryCountsOnce": func(b *Box) {
		b.Spec.Limits.Memory = 64 << 20
		b.Expect(Python(`import os, time
x = b'x' * (30 << 20)
for _ in range(4):
    if os.fork() == 0:
        time.sleep(0.3)
        os._exit(0)
print(sum(os.wait()[1] for _ in range(4)))`), "0", 0)
		b.Refused(Python(`import mmap, time
m = mmap.mmap(-1, 200 << 20)
for i in range(0, len(m), 4096): m[i] = 1
time.sleep(30)`), "(exit_code=137)")
	},
	"Processes": func(b *Box) {
		b.Spec.Limits.Processes, b.Spec.Limits.Timeout = 32, 2*time.Second
		requireOwnProcesses(b)
		b.Refused(Python(`import os, time
for _ in range(40):
    if os.fork() == 0:
        time.sleep(600)
        os._exit(0)`), "BlockingIOError")
		b.Twin().Expect("ls README.md | cat", "README.md", 0) // the count is each sandbox's own
		b.Expect("kill -9 -1; while set -- /proc/[0-9]*; [ $# -gt 2 ]; do :; done", silent, 0)

		if result := b.Run("bomb() { bomb | bomb & wait; }; bomb"); !strings.Contains(result.Observation, "fork") {
			b.Errorf("the fork bomb gave %.300q", result.Observation)
		}
		b.Expect("kill -9 -1 2>&-; echo alive", "alive", 0)
	},
}

// requireOwnProcesses stops the test unless `kill -1` is confined to the sandbox.
func requireOwnProcesses(b *Box) {
	b.Helper()
	b.Expect("set -- /proc/[0-9]*; echo $# $(</proc/1/comm)", "3 tev-shim", 0) // the shim, the keeper and the command
}
