package local

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/runtime/sandbox/sandboxtest"
	"github.com/tev/tev/runtime/shim"
)

// victimVariable makes the test binary a parent that waits to be killed.
const victimVariable = "TEV_TEST_VICTIM"

func TestMain(m *testing.M) {
	if workspace := os.Getenv(victimVariable); workspace != "" {
		ctx := context.Background()
		box := must(must(New(Options{})).Start(ctx, sandbox.Spec{Workspace: workspace}))
		must(box.Run(ctx, "setsid sleep 600 &"))
		fmt.Println(shimOf(currentSite), currentSite.janitor.Process.Pid, currentSite.cgroups.prefix+"-1")
		must(box.Run(ctx, "sleep 600"))
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newBox(t testing.TB, mounts ...string) *sandboxtest.Box {
	return sandboxtest.New(t, must(New(Options{MountRO: mounts})))
}

func children() []string {
	var pids []string
	for _, path := range must(filepath.Glob("/proc/self/task/*/children")) {
		text, _ := os.ReadFile(path) // the thread may have ended
		pids = append(pids, strings.Fields(string(text))...)
	}
	return pids
}

// shimOf returns the process id of the only shim.
func shimOf(s *site) (pid int) {
	for _, child := range children() {
		if child != fmt.Sprint(s.janitor.Process.Pid) {
			must(fmt.Sscan(child, &pid))
		}
	}
	return pid
}

func TestContract(t *testing.T) {
	backend := must(New(Options{}))
	sandboxtest.Run(t, backend, "")
}

// install copies this test and the shim to a folder that anyone can read.
func install(t *testing.T) string {
	dir := must(os.MkdirTemp("", "tev-test-"))
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	for name, source := range map[string]string{"test": must(os.Executable()), "tev-shim": must(shim.Find(t.Context()))} {
		if err := os.WriteFile(filepath.Join(dir, name), must(os.ReadFile(source)), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Chmod(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	return dir
}

// TestAsOrdinaryUser runs the other tests again without root, and so without
// a cgroup, a home or Go, with the shim beside the executable.
func TestAsOrdinaryUser(t *testing.T) {
	if os.Geteuid() != 0 {
		newBox(t).Expect("tr -s ' ' </proc/self/uid_map", fmt.Sprintf(" 1000 %d 1", os.Geteuid()), 0)
		return
	}
	const user = 54321
	dir := install(t)
	if err := os.Chown(dir, user, user); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), filepath.Join(dir, "test"))
	cmd.Dir, cmd.Env = dir, []string{"PATH=/nowhere", "TMPDIR=" + dir}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: user, Gid: user}}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func TestHostRootIsNeverMapped(t *testing.T) {
	dir := t.TempDir()
	sandboxtest.Write(t, filepath.Join(dir, "private"), "secret")
	if err := os.Chmod(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	b := newBox(t, dir)
	b.Expect("cat /proc/self/[ug]id_map | while read _ host count; do [ $host != 0 ] && echo $count; done", "1\n1", 0)
	if os.Geteuid() == 0 {
		b.Refused("cat "+dir+"/private", "Permission denied")
		b.Expect("id -G", "1000", 0)
	}
}

func TestMountROAndHide(t *testing.T) {
	tools := filepath.Join(t.TempDir(), "tools")
	t.Setenv("TMPDIR", filepath.Join(tools, "tmp"))
	for _, name := range []string{"bin/greet", "dataset/task-7/answer", "tmp/keep"} {
		sandboxtest.Write(t, filepath.Join(tools, name), "#!/bin/sh\necho hello")
	}
	if err := errors.Join(exec.Command("/bin/chmod", "-R", "777", tools).Run(), os.Symlink(tools, tools+"-link")); err != nil {
		t.Fatal(err)
	}
	b := newBox(t, tools, tools+"-link")
	b.Spec.Hide = []string{tools + "-link/dataset/task-7", tools + "-link/dataset", tools + "/absent", b.Spec.Workspace}
	b.Expect("greet", "hello", 0)
	b.Expect("find "+tools+"{,-link}/{dataset,tmp/tev-*} -mindepth 1; grep -c task-7 /proc/self/mountinfo", "0", 1)
	b.Refused("touch "+tools+"/new", "Read-only")
	b.Refused("touch "+tools+"/dataset/new", "Read-only")
}

func TestBadMounts(t *testing.T) {
	for dir, want := range map[string]string{
		"/": "further down", "/tmp": "further down", "/proc/sys": "its own /proc",
		"/no/such/folder": "no such file", must(os.Executable()): "not a folder",
	} {
		if _, err := New(Options{MountRO: []string{dir}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", dir, err, want)
		}
	}
}

func TestRootHoldsOnlyWhatIsListed(t *testing.T) {
	b := newBox(t)
	b.Expect("ls / | grep -vE '^(s?bin|lib.*)$' | xargs; ls /dev | xargs; uname -n",
		"app dev etc home proc tmp usr var\nfd full null random shm stderr stdin stdout urandom zero\nsandbox", 0)
	b.Expect("compgen -e | xargs", "HOME LC_CTYPE PATH PWD SHELL SHLVL TERM USER", 0)
	b.Refused("prlimit --pid 1 --nofile=4", "not permitted")
	b.Refused("ulimit -u 257", "not permitted")
}

func TestInheritedDescriptorsStayOutside(t *testing.T) {
	b := newBox(t)
	dir := must(os.Open(b.Spec.Workspace))
	defer func() { _ = dir.Close() }()
	inheritable := must(syscall.Dup(int(dir.Fd())))
	defer func() { _ = syscall.Close(inheritable) }()
	b.Expect("ls /proc/$$/fd", "0\n1\n2\n253\n255", 0) // the saved session and the starter
}

func TestMemoryOutsideProcessesIsBounded(t *testing.T) {
	b := newBox(t)
	b.Spec.Limits = sandbox.Limits{Memory: 32 << 20, Disk: 1 << 20}
	b.Sandbox()
	want := "not permitted"
	if currentSite.cgroups.prefix != "" {
		want = "(exit_code=137)"
	}
	b.Refused(sandboxtest.Python("import os\nf = os.memfd_create('')\nfor _ in range(800): os.write(f, bytes(1 << 20))"), want)
	b.Expect("echo alive", "alive", 0)
}

func TestCPUTimeIsLimitedWhereACgroupAllows(t *testing.T) {
	b := newBox(t)
	b.Spec.Limits.CPUs = 1
	b.Sandbox()
	cgroups := currentSite.cgroups
	if has := must(HasCgroup()); has != (cgroups.prefix != "") {
		t.Errorf("HasCgroup is %v with the prefix %q", has, cgroups.prefix)
	}
	for _, path := range []string{cgroups.cpuPrefix + "-1/cpu.cfs_quota_us", cgroups.prefix + "-1/cpu.max"} {
		if quota, err := os.ReadFile(path); err == nil {
			members := strings.Fields(string(must(os.ReadFile(filepath.Dir(path) + "/cgroup.procs"))))
			if strings.Fields(string(quota))[0] != "100000" || len(members) != 1 || members[0] != fmt.Sprint(shimOf(currentSite)) {
				t.Errorf("%s is %q for the processes %v", path, quota, members)
			}
			return
		}
	}
	if cgroups.cpuPrefix != "" {
		t.Error("the sandbox has no CPU cgroup")
	}
}

func TestFailedSetUpIsAnError(t *testing.T) {
	b := newBox(t)
	b.Spec.Limits.Disk = 1 << 20
	sandboxtest.Write(t, filepath.Join(b.Spec.Workspace, "output/big"), strings.Repeat("x", 2<<20))
	_, err := must(New(Options{})).Start(t.Context(), b.Spec)
	if err == nil || errors.Is(err, sandbox.ErrDied) || !strings.Contains(err.Error(), "does not fit the disk limit") {
		t.Errorf("got %v", err)
	}
	if currentSite != nil {
		t.Error("the failed start kept its share of the host")
	}
}

// A sandbox is itself a system that refuses user namespaces.
func TestRefusedNamespacesNameTheRemedy(t *testing.T) {
	dir := install(t)
	b := newBox(t, dir)
	b.Spec.Limits.Memory = 1 << 46 // the race detector maps terabytes
	b.Refused(victimVariable+"=/app "+dir+"/test", "user.max_user_namespaces")
	b.Expect("find /tmp -name 'tev-sandbox-*'", "(no output)", 0)
}

func TestKilledShimIsErrDied(t *testing.T) {
	box := newBox(t).Sandbox()
	if err := must(os.FindProcess(shimOf(currentSite))).Kill(); err != nil {
		t.Fatal(err)
	}
	if _, err := box.Run(t.Context(), "true"); !errors.Is(err, sandbox.ErrDied) {
		t.Errorf("got %v, want ErrDied", err)
	}
}

func TestSandboxOutlivesTheThreadThatStartedIt(t *testing.T) {
	b := newBox(t)
	var wg sync.WaitGroup
	wg.Go(func() {
		runtime.LockOSThread() // never unlocked, so the thread ends
		b.Sandbox()
	})
	wg.Wait()
	b.Expect("sleep 0.05; echo alive", "alive", 0)
}

func TestSandboxesShareAStageAndLeaveNothing(t *testing.T) {
	first := newBox(t)
	first.Sandbox() // opens what the back end keeps
	if err := first.Sandbox().Close(); err != nil {
		t.Fatal(err)
	}
	runtime.GC() // closes the shims of earlier tests' back ends
	descriptors := len(must(os.ReadDir("/proc/self/fd")))
	mounts := hostMounts()

	boxes := make([]*sandboxtest.Box, 16)
	var wg sync.WaitGroup
	for i := range boxes {
		boxes[i] = first.Twin()
		wg.Go(func() { boxes[i].Expect("setsid sleep 600 & cat README.md", "read me", 0) })
	}
	wg.Wait()
	site := currentSite
	// A file's fingerprint changes once, when it is two seconds old.
	if stages := len(must(os.ReadDir(site.dir))); stages > 3 {
		t.Errorf("%d copies of one workspace", stages)
	}
	for _, b := range boxes {
		if err := b.Sandbox().Close(); err != nil {
			t.Error(err)
		}
	}

	left := children()
	left = append(left, must(filepath.Glob(site.dir))...)
	for _, prefix := range []string{site.cgroups.prefix, site.cgroups.cpuPrefix} {
		if prefix != "" {
			left = append(left, must(filepath.Glob(prefix+"*"))...)
		}
	}
	if len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	if now := len(must(os.ReadDir("/proc/self/fd"))); now > descriptors {
		t.Errorf("%d descriptors became %d", descriptors, now)
	}
	if now := hostMounts(); !slices.Equal(now, mounts) {
		t.Errorf("the host's mounts changed from\n%v\nto\n%v", mounts, now)
	}
}

// hostMounts leaves out those of a Docker engine, whose containers other packages' tests start meanwhile.
func hostMounts() []string {
	mounts := strings.Split(string(must(os.ReadFile("/proc/self/mountinfo"))), "\n")
	return slices.DeleteFunc(mounts, func(mount string) bool { return strings.Contains(mount, "docker") })
}

func TestKilledParentLeavesNothing(t *testing.T) {
	temp := t.TempDir()
	victim := exec.CommandContext(t.Context(), must(os.Executable()))
	victim.Env = append(os.Environ(), victimVariable+"="+newBox(t).Spec.Workspace, "TMPDIR="+temp)
	victim.Stderr = os.Stderr
	output := bufio.NewReader(must(victim.StdoutPipe()))
	if err := victim.Start(); err != nil {
		t.Fatal(err)
	}
	var shimPID, janitorPID, cgroup string
	must(fmt.Fscan(output, &shimPID, &janitorPID, &cgroup))
	if err := victim.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	_ = victim.Wait()

	leftovers := func() []string {
		left := append(must(filepath.Glob(temp+"/tev-sandbox-*")), must(filepath.Glob(cgroup))...)
		for _, pid := range []string{shimPID, janitorPID} {
			if stat, err := os.ReadFile("/proc/" + pid + "/stat"); err == nil && !strings.Contains(string(stat), ") Z ") {
				left = append(left, string(stat))
			}
		}
		return left
	}
	for deadline := time.Now().Add(time.Minute); len(leftovers()) > 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("left behind: %v", leftovers())
		}
	}
}
