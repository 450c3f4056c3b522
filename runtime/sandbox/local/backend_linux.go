package local

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/runtime/sandbox/workspace"
	"github.com/tev/tev/runtime/shim"
	"github.com/tev/tev/runtime/shim/wire"
)

// New checks the options and the kernel's version. Whether the system allows
// the namespaces shows at the first Start.
func New(options Options) (sandbox.Backend, error) {
	if err := checkKernel(); err != nil {
		return nil, err
	}
	view, err := newView(options.MountRO)
	if err != nil {
		return nil, err
	}
	return &backend{view: view}, nil
}

type backend struct {
	view view

	mu   sync.Mutex
	shim *os.File // held open, so that a cleaned cache or an upgrade cannot take it away
}

func (*backend) Name() string { return "local" }

func (b *backend) Start(ctx context.Context, spec sandbox.Spec) (sandbox.Sandbox, error) {
	limits, err := spec.Limits.Resolve()
	if err != nil {
		return nil, err
	}
	program, err := b.program(ctx)
	if err != nil {
		return nil, err
	}
	p := &process{}
	jail, err := b.prepare(p, spec, limits)
	if err == nil {
		err = p.start(program)
	}
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	box, err := sandbox.Attach(ctx, p, wire.Config{
		Dir:       "/app",
		Env:       sandbox.Env(b.view.path),
		Outputs:   spec.Outputs,
		Timeout:   limits.Timeout,
		Memory:    limits.Memory,
		Processes: limits.Processes,
		Jail:      jail,
	})
	if err != nil && ctx.Err() == nil {
		return nil, setUpError(err)
	}
	return box, err
}

// prepare gives p its share of the host.
func (b *backend) prepare(p *process, spec sandbox.Spec, limits sandbox.Limits) (jail *wire.Jail, err error) {
	entries, err := workspace.List(spec.Workspace, spec.Solution)
	if err != nil {
		return nil, err
	}
	if p.site, err = joinSite(); err != nil {
		return nil, err
	}
	if p.stage, err = p.site.stages.acquire(entries); err != nil {
		return nil, err
	}
	if p.cgroup, err = p.site.cgroups.create(limits.Ceiling(), limits.CPUs); err != nil {
		return nil, err
	}
	masks, err := b.view.masks(append([]string{p.site.dir}, spec.Hide...))
	return &wire.Jail{
		Stage: p.stage.dir, Mounts: b.view.mounts, Masks: masks, Disk: limits.Disk,
		BecomeUser: os.Geteuid() == 0, Cgroup: p.cgroup != nil,
	}, err
}

func (b *backend) program(ctx context.Context) (*os.File, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.shim != nil {
		return b.shim, nil
	}
	path, err := shim.Find(ctx)
	if err == nil {
		b.shim, err = os.Open(path)
	}
	return b.shim, err
}

// checkKernel refuses kernels that count a user's processes across all sandboxes.
func checkKernel() error {
	var name unix.Utsname
	if err := unix.Uname(&name); err != nil {
		return err
	}
	release := unix.ByteSliceToString(name.Release[:])
	var major, minor int
	if _, err := fmt.Sscanf(release, "%d.%d", &major, &minor); err != nil || major < 5 || major == 5 && minor < 14 {
		return fmt.Errorf("the local sandbox needs Linux 5.14 or later, and this is %s: upgrade the kernel, or use Docker", release)
	}
	return nil
}

func setUpError(err error) error {
	return fmt.Errorf(`cannot set up the local sandbox: %w
If the system refused a step, allow user namespaces: set the sysctls user.max_user_namespaces=15000,
kernel.unprivileged_userns_clone=1 (Debian) and kernel.apparmor_restrict_unprivileged_userns=0 (Ubuntu).
A container needs --security-opt seccomp=unconfined, apparmor=unconfined and systempaths=unconfined`, err)
}
