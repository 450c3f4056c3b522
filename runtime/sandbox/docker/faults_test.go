package docker

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/docker/docker/api/types/container"

	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/runtime/sandbox/sandboxtest"
)

// A proxy stands between the back end and the real engine, to fail in its place.
type proxy struct {
	flowing sync.RWMutex // locked during a stall

	mu      sync.Mutex
	down    bool
	clients []net.Conn
	streams []net.Conn // the clients that are attached to a container
}

func newProxy(t *testing.T) *proxy {
	dial := connect(t).api.Dialer()
	dir := must(os.MkdirTemp("", "tev-")) // a socket's path must be short
	listener := must(net.Listen("unix", filepath.Join(dir, "proxy")))
	t.Cleanup(func() { check(t, errors.Join(listener.Close(), os.RemoveAll(dir))) })
	t.Setenv("DOCKER_HOST", "unix://"+listener.Addr().String())
	p := &proxy{}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			engine, err := dial(context.Background())
			p.mu.Lock()
			if p.clients = append(p.clients, client); p.down || err != nil {
				_ = client.Close()
			}
			p.mu.Unlock()
			if err == nil {
				go p.carry(engine, client)
				go p.carry(client, engine)
			}
		}
	}()
	return p
}

func (p *proxy) carry(to, from net.Conn) {
	defer func() { _ = to.Close() }()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if strings.Contains(string(buffer[:n]), "/attach?") {
			p.mu.Lock()
			p.streams = append(p.streams, from)
			p.mu.Unlock()
		}
		p.flowing.RLock()
		_, _ = to.Write(buffer[:n])
		p.flowing.RUnlock()
		if err != nil {
			return
		}
	}
}

func (p *proxy) cut(conns *[]net.Conn, down bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.down = down
	for _, conn := range *conns {
		_ = conn.Close()
	}
}

func expectBroken(t *testing.T, err error) {
	t.Helper()
	if !errors.Is(err, sandbox.ErrBroken) || errors.Is(err, sandbox.ErrDied) {
		t.Errorf("got %v, want ErrBroken", err)
	}
}

// runDuring returns the error of a command that is under way when the fault comes.
func runDuring(t *testing.T, box *sandboxtest.Box, fault func()) error {
	box.Sandbox()
	done := make(chan struct{})
	time.AfterFunc(50*time.Millisecond, func() { fault(); close(done) })
	_, err := box.Sandbox().Run(t.Context(), "sleep 600")
	<-done
	return err
}

func TestStoppedEngineIsNotTheAgentsFaultAndMayReturn(t *testing.T) {
	direct := connect(t)
	p := newProxy(t)
	b := open(t, Options{Pool: 1})
	box := sandboxtest.New(t, b)
	box.Sandbox()
	b.awaitPools()
	expectBroken(t, runDuring(t, box, func() { p.cut(&p.clients, true) }))
	_, err := b.Start(t.Context(), box.Spec)
	expectBroken(t, err)
	b.awaitPools()
	eventually(t, "the containers were gone", func() bool { return len(direct.owned(b.owner)) == 0 })

	p.cut(&p.clients, false)
	box.Twin().Expect("echo back", "back", 0)
}

func TestStalledEngineIsNotTheAgentsFault(t *testing.T) {
	p := newProxy(t)
	defer func(usual time.Duration) { patience = usual }(patience)
	patience = 5 * time.Second
	b := open(t, Options{})
	box := sandboxtest.New(t, b)
	err := runDuring(t, box, p.flowing.Lock)
	defer p.flowing.Unlock()
	expectBroken(t, err)
	_, err = b.Start(t.Context(), box.Spec)
	expectBroken(t, err)
	check(t, b.Close())
	if _, err := Connect(t.Context()); err == nil || !strings.Contains(err.Error(), "stalled") {
		t.Errorf("got %v", err)
	}
}

func TestBrokenStreamIsNotTheAgentsFault(t *testing.T) {
	p := newProxy(t)
	expectBroken(t, runDuring(t, sandboxtest.New(t, open(t, Options{})), func() { p.cut(&p.streams, false) }))
}

func TestOperatorsHandIsNotTheAgentsFault(t *testing.T) {
	for _, hand := range []func(b *backend, id string) error{
		func(b *backend, id string) error { return b.api.ContainerKill(t.Context(), id, "KILL") },
		func(b *backend, id string) error { return b.api.ContainerPause(t.Context(), id) },
		func(b *backend, id string) error {
			return b.api.ContainerStop(t.Context(), id, container.StopOptions{})
		},
	} {
		b := open(t, Options{})
		// The back end may remove the container before the engine has answered.
		expectBroken(t, runDuring(t, sandboxtest.New(t, b), func() { _ = hand(b, b.owned(b.owner)[0]) }))
	}
}

func TestShimKilledForMemoryIsErrDied(t *testing.T) {
	box := sandboxtest.New(t, open(t, Options{}))
	box.Spec.Limits = sandbox.Limits{Memory: 32 << 20, Disk: 1 << 20}
	// The hog is smaller than the shim, and fills memory that no process holds.
	var err error
	for tries := 0; err == nil && tries < 20; tries++ {
		_, err = box.Sandbox().Run(t.Context(), "echo 0 >/proc/self/oom_score_adj; exec "+sandboxtest.Python(`import os
os.set_inheritable(f := os.memfd_create(''), True)
os.execlp('sh', 'sh', '-c', f'exec head -c 800M /dev/zero >&{f}')`))
	}
	if !errors.Is(err, sandbox.ErrDied) {
		t.Errorf("got %v, want ErrDied", err)
	}
}

func TestDeadWarmContainerIsPassedOver(t *testing.T) {
	b := open(t, Options{Pool: 1})
	b.awaitPools()
	check(t, b.destroy(t.Context(), b.owned(b.owner)[0]))
	for _, pool := range b.pools {
		<-pool[0].instance.life.Done()
	}
	sandboxtest.New(t, b).Expect("echo fresh", "fresh", 0)
}

func TestNoEngineNamesTheRemedy(t *testing.T) {
	t.Setenv("DOCKER_HOST", "unix://"+t.TempDir()+"/absent")
	if _, err := New(t.Context(), Options{}); err == nil || !strings.Contains(err.Error(), "start one, or set DOCKER_HOST") {
		t.Errorf("got %v", err)
	}
}
