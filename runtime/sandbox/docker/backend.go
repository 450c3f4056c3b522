// Package docker runs each sandbox in a container of its own, and builds their
// image. It is the only package that imports the Docker client.
//
// A container starts before its task is known and gets the task's files over
// the shim's stream, so the engine needs no access to the host's files. A
// fault of the engine is sandbox.ErrBroken, never sandbox.ErrDied.
// docs/sandbox.md lists the safeguards.
package docker

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/runtime/sandbox/workspace"
	"github.com/tev/tev/runtime/shim/wire"
)

// Options configure the back end.
type Options struct {
	Image   string // for a Spec that names none, and the first pool; default DefaultImage
	Runtime string // an OCI runtime that the engine knows, such as runsc
	Pool    int    // how many containers to keep warm, for each image and set of limits in use; not negative
}

// maxStarts bounds starts, and removals. An engine does no more at once, only each more slowly.
var maxStarts = int64(min(2*runtime.NumCPU(), 32))

type backend struct {
	*Engine
	options Options
	owner   string

	life     context.Context // ends when Close begins
	shutDown context.CancelFunc
	calls    context.Context // ends when Close has waited for all work
	hangUp   context.CancelFunc
	work     sync.WaitGroup
	starts   *semaphore.Weighted
	removals *semaphore.Weighted

	mu        sync.Mutex
	pools     map[shape][]*order
	lastBegun chan struct{} // closed once the latest order has its turn
	leftover  error         // the first failure to remove a container

	watchMu sync.Mutex
	current atomic.Pointer[watch]

	imageMu sync.Mutex
	images  map[string]preparedImage
}

// New checks the engine and the image, and begins to fill the pool. The back
// end is also an io.Closer, which removes all its containers.
func New(ctx context.Context, options Options) (sandbox.Backend, error) {
	options.Image = cmp.Or(options.Image, DefaultImage)
	engine, err := Connect(ctx)
	if err != nil {
		return nil, err
	}
	b := &backend{
		Engine: engine, options: options, owner: newOwner(),
		starts: semaphore.NewWeighted(maxStarts), removals: semaphore.NewWeighted(maxStarts),
		pools: map[shape][]*order{}, images: map[string]preparedImage{},
	}
	b.life, b.shutDown = context.WithCancel(context.Background())
	b.calls, b.hangUp = context.WithCancel(context.Background())
	if _, err = b.image(ctx, options.Image); err == nil {
		_, err = b.Check(ctx, options.Runtime)
	}
	if err != nil {
		return nil, errors.Join(err, b.Close())
	}
	b.currentWatch()
	limits, _ := sandbox.Limits{}.Resolve()
	usual, _ := newShape(options.Image, limits, nil)
	b.refill(usual)
	return b, nil
}

func (*backend) Name() string { return "docker" }

func (b *backend) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	limits, err := spec.Limits.Resolve()
	if err != nil {
		return nil, err
	}
	entries, err := workspace.List(spec.Workspace, spec.Solution)
	if err != nil {
		return nil, err
	}
	s, err := newShape(cmp.Or(spec.Image, b.options.Image), limits, entries)
	if err != nil {
		return nil, err
	}
	defer b.refill(s) // only then, or starting the next would slow this one's upload
	c, err := b.take(ctx, s)
	if err != nil {
		return nil, err
	}
	return sandbox.Attach(ctx, c, wire.Config{
		Dir: "/app", Env: c.env, Outputs: spec.Outputs,
		Timeout: limits.Timeout, Memory: limits.Memory, Processes: limits.Processes, Container: true,
	}, entries...)
}

func (b *backend) Recycle(ctx context.Context, used sandbox.Sandbox, spec sandbox.Spec) (sandbox.Sandbox, error) {
	if entries, err := workspace.List(spec.Workspace, spec.Solution); err == nil && sandbox.Renew(ctx, used, entries) == nil {
		return used, nil
	}
	_ = used.Close() // its container is removed in the background
	return b.Start(ctx, spec)
}

// currentWatch begins a new watch if the last has ended, so that the back end
// outlives a restart of the engine.
func (b *backend) currentWatch() *watch {
	last := b.current.Load()
	b.watchMu.Lock()
	defer b.watchMu.Unlock()
	// Those who queued behind one attempt share its fate, and do not each wait anew.
	if b.current.Load() == last && (last == nil || last.Err() != nil) {
		w := b.watch(b.calls, b.owner)
		b.current.Store(w)
		b.work.Go(func() { b.sweep(w, orphaned) })
	}
	return b.current.Load()
}

// Close removes every container, warm or in use, and waits until they are gone.
func (b *backend) Close() error {
	b.mu.Lock()
	b.shutDown()
	b.mu.Unlock()
	b.work.Wait()
	if w := b.current.Load(); w != nil {
		b.sweep(w, b.owns) // those that were let go while the engine was away
	}
	b.hangUp()
	return errors.Join(b.leftover, b.Engine.Close())
}
