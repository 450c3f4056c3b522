package docker

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/image"

	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/runtime/sandbox/sandboxtest"
)

// victimVariable makes the test binary an owner of containers that waits to be killed.
const victimVariable = "TEV_TEST_VICTIM"

func TestMain(m *testing.M) {
	if workspace := os.Getenv(victimVariable); workspace != "" {
		ctx := context.Background()
		b := must(New(ctx, Options{Pool: 1})).(*backend)
		box := must(b.Start(ctx, sandbox.Spec{Workspace: workspace}))
		b.awaitPools()
		fmt.Println(b.owner)
		must(box.Run(ctx, "setsid sleep 600 & sleep 600"))
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// connect uses only an engine that was named, never one that happens to be running.
func connect(t testing.TB) *Engine {
	if os.Getenv("DOCKER_HOST") == "" {
		t.Skip(`needs a Docker engine: eval "$(.ci/docker)"`)
	}
	engine, err := Connect(t.Context())
	check(t, err)
	t.Cleanup(func() { check(t, engine.Close()) })
	return engine
}

func open(t testing.TB, options Options) *backend {
	connect(t)
	opened, err := New(t.Context(), options)
	check(t, err)
	t.Cleanup(func() { check(t, opened.(io.Closer).Close()) })
	return opened.(*backend)
}

func (b *backend) awaitPools() {
	var orders []*order
	b.mu.Lock()
	for _, pool := range b.pools {
		orders = append(orders, pool...)
	}
	b.mu.Unlock()
	for _, o := range orders {
		<-o.done
	}
}

func (e *Engine) owned(owner string) (ids []string) {
	label := filters.NewArgs(filters.Arg("label", ownerLabel+"="+owner))
	for _, c := range must(e.api.ContainerList(context.Background(), container.ListOptions{All: true, Filters: label})) {
		ids = append(ids, c.ID)
	}
	return ids
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// derive commits an image that differs from the default by Dockerfile instructions.
func (e *Engine) derive(t testing.TB, changes ...string) string {
	ctx, name := context.Background(), "tev-test:"+strings.ReplaceAll(newOwner(), "/", "-")
	created := must(e.api.ContainerCreate(ctx, &container.Config{Image: DefaultImage, Cmd: []string{"true"}}, nil, nil, nil, ""))
	must(e.api.ContainerCommit(ctx, created.ID, container.CommitOptions{Reference: name, Changes: changes}))
	check(t, e.destroy(ctx, created.ID))
	e.removeLater(t, name)
	return name
}

func (e *Engine) removeLater(t testing.TB, name string) {
	t.Cleanup(func() { _, _ = e.api.ImageRemove(context.Background(), name, image.RemoveOptions{PruneChildren: true}) })
}

func TestContract(t *testing.T) { sandboxtest.Run(t, open(t, Options{}), "") }

func TestWarmContainersServeOneTaskEachAndLeaveNothing(t *testing.T) {
	b := open(t, Options{Pool: 2})
	b.awaitPools()
	warm := b.owned(b.owner)
	if len(warm) != 2 {
		t.Fatalf("%d warm containers", len(warm))
	}
	first := sandboxtest.New(t, b)
	if mounts := first.Run("cat /proc/self/mountinfo").Observation; !strings.Contains(mounts, warm[0]) && !strings.Contains(mounts, warm[1]) {
		t.Error("the first sandbox did not come from the pool")
	}
	var (
		wg    sync.WaitGroup
		users sync.Map
	)
	for i := range 4 {
		box := sandboxtest.New(t, b)
		sandboxtest.Write(t, box.Spec.Workspace+"/README.md", fmt.Sprint(i))
		wg.Go(func() {
			box.Expect("mkdir /tmp/used && cat README.md", fmt.Sprint(i), 0)
			if _, taken := users.LoadOrStore(box.Run("id -u").Observation, true); taken {
				t.Error("two sandboxes share a user, and so its limits")
			}
		})
	}
	wg.Wait()
	engine := connect(t)
	check(t, b.Close())
	if left := engine.owned(b.owner); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	if _, err := b.Start(t.Context(), first.Spec); !errors.Is(err, sandbox.ErrClosed) {
		t.Errorf("a start after Close gave %v", err)
	}
}

func TestEngineEnforcesTheLimitsAndMountsNothingOfTheHost(t *testing.T) {
	b := open(t, Options{})
	box := sandboxtest.New(t, b)
	box.Spec.Limits = sandbox.Limits{Memory: 64 << 20, Disk: 4 << 20, Processes: 20, CPUs: 1}
	box.Expect("cd /sys/fs/cgroup; cat cpu/cpu.cfs_quota_us pids/pids.max cpu.max pids.max 2>&- | cut -d' ' -f1; whoami", "100000\n84\nagent", 0)
	got := must(b.api.ContainerInspect(t.Context(), b.owned(b.owner)[0]))
	if host := got.HostConfig; host.Memory != box.Spec.Limits.Ceiling() || len(got.Mounts) > 0 || got.LogPath != "" {
		t.Errorf("memory %d, mounts %v, log %q", host.Memory, got.Mounts, got.LogPath)
	}
}

func TestImageLendsItsVariablesButNotItsHabits(t *testing.T) {
	engine := connect(t)
	name := engine.derive(t, "ENV PATH=/opt/bin:/usr/bin HOME=/root", "USER ghost", "VOLUME /data /tmp", `ENTRYPOINT ["false"]`, "WORKDIR /usr")
	b := open(t, Options{})
	engine.removeLater(t, must(b.image(t.Context(), name)).id)
	t.Cleanup(func() { check(t, b.Close()) }) // before its image goes
	box := sandboxtest.New(t, b)
	box.Spec.Image = name
	box.Expect("echo $PATH $HOME $PWD; touch /tmp/x", "/opt/bin:/usr/bin /home/agent /app", 0)
	box.Refused("touch /data/x", "Read-only")
}

func TestBadOptionsNameTheRemedy(t *testing.T) {
	connect(t)
	for want, options := range map[string]Options{
		"pull or build it": {Image: "tev-test:absent"}, "daemon.json": {Runtime: "absent"},
	} {
		if _, err := New(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", options, err, want)
		}
	}
}

func TestAbandonedStartLeavesNothing(t *testing.T) {
	b := open(t, Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := b.Start(ctx, sandboxtest.New(t, b).Spec); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	sandboxtest.New(t, b).Sandbox()
	eventually(t, "one container was left", func() bool { return len(b.owned(b.owner)) == 1 })
}

func TestKilledOwnersContainersGoAndNoOthers(t *testing.T) {
	live := open(t, Options{})
	survivor := sandboxtest.New(t, live)
	survivor.Sandbox()

	victim := exec.CommandContext(t.Context(), must(os.Executable()))
	victim.Env, victim.Stderr = append(os.Environ(), victimVariable+"="+survivor.Spec.Workspace), os.Stderr
	output := must(victim.StdoutPipe())
	check(t, victim.Start())
	var owner string
	must(fmt.Fscan(output, &owner))
	if ids := live.owned(owner); len(ids) != 2 {
		t.Errorf("the victim has the containers %v", ids)
	}
	check(t, victim.Process.Kill())
	_ = victim.Wait()
	eventually(t, "its running containers were gone", func() bool { return len(live.owned(owner)) == 0 })

	// These were caught between creation and start.
	create := func(labels map[string]string) string {
		id := must(live.api.ContainerCreate(t.Context(), &container.Config{Image: DefaultImage, Cmd: []string{"true"}, Labels: labels}, nil, nil, nil, "")).ID
		t.Cleanup(func() { check(t, live.destroy(context.Background(), id)) })
		return id
	}
	create(map[string]string{ownerLabel: owner})
	kept := []string{
		create(nil), create(map[string]string{ownerLabel: live.owner}),
		create(map[string]string{ownerLabel: strings.Replace(owner, thisHost(), "elsewhere", 1)}),
	}
	check(t, open(t, Options{}).Close())
	if left := live.owned(owner); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
	for _, id := range kept {
		if _, err := live.api.ContainerInspect(t.Context(), id); err != nil {
			t.Error(err)
		}
	}
	survivor.Expect("echo alive", "alive", 0)
}

func TestBuildSkipsWhatTheBaseHas(t *testing.T) {
	engine := connect(t)
	var log strings.Builder
	options := BuildOptions{Tag: engine.derive(t) + "-built", Network: "none", Log: &log}
	options.Base = strings.TrimSuffix(options.Tag, "-built")
	engine.removeLater(t, options.Tag)
	if id, err := engine.Build(t.Context(), options); err != nil || id == "" || !strings.Contains(log.String(), "\nThe base has every tool") {
		t.Errorf("got %q, %v\n%s", id, err, &log)
	}
	options.Base = engine.derive(t, "ENV PATH=/nowhere")
	if _, err := engine.Build(t.Context(), options); err == nil || !strings.Contains(log.String(), "The base lacks bash python3") {
		t.Errorf("got %v\n%s", err, &log)
	}
}

func TestJobsEndBeforeTheirContainerHasItsTurn(t *testing.T) {
	b := open(t, Options{})
	box := must(b.Start(t.Context(), sandbox.Spec{Workspace: t.TempDir()}))
	must(box.Run(t.Context(), "sleep 600 &"))
	check(t, b.removals.Acquire(t.Context(), maxStarts))
	defer b.removals.Release(maxStarts)
	check(t, box.Close())
	eventually(t, "only the shim is left", func() bool {
		return len(must(b.api.ContainerTop(t.Context(), b.owned(b.owner)[0], nil)).Processes) == 1
	})
}
