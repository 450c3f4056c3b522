package docker

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
)

// ownerLabel is on every container of ours. Its value is HOST/PID/NONCE.
const ownerLabel = "tev.owner"

func newOwner() string { return fmt.Sprintf("%s/%d/%s", thisHost(), os.Getpid(), rand.Text()) }

// thisHost is the same for two processes only if a process id means the same to both.
var thisHost = sync.OnceValue(func() string {
	name, _ := os.Hostname()
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, name, boot, namespace)))
})

// sweep removes the containers of ours that were left. A running container removes
// itself when its stream ends, so this is for those caught halfway.
func (b *backend) sweep(ctx context.Context, left func(container.Summary) bool) {
	ctx, cancel := context.WithTimeout(ctx, b.patience)
	defer cancel()
	// A failure waits for the next sweep.
	all, _ := b.api.ContainerList(ctx, container.ListOptions{All: true, Filters: filters.NewArgs(filters.Arg("label", ownerLabel))})
	for _, c := range all {
		if left(c) {
			_ = b.destroy(ctx, c.ID)
		}
	}
}

func (b *backend) owns(c container.Summary) bool { return c.Labels[ownerLabel] == b.owner }

// orphaned reports whether a container's owner is dead.
func orphaned(c container.Summary) bool {
	owner := strings.Split(c.Labels[ownerLabel], "/")
	if len(owner) != 3 {
		return false
	}
	if pid, err := strconv.Atoi(owner[1]); err == nil && pid > 0 && owner[0] == thisHost() {
		if process, err := os.FindProcess(pid); err == nil {
			defer func() { _ = process.Release() }()
			if errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone) {
				return true
			}
		}
	}
	// A live owner anywhere starts a container within minutes, whatever its clock says.
	idle := c.State == container.StateCreated || c.State == container.StateExited || c.State == container.StateDead
	return idle && time.Since(time.Unix(c.Created, 0)) > 24*time.Hour
}

// remove ends a container of this back end by hanging up on it, and sees it removed. Only a few end at
// a time: when hundreds do, containerd gives up on cleaning after them, and leaves their cgroups.
func (b *backend) remove(id string, hangUp func()) {
	// While the engine is down there is no use in waiting for it. It will find
	// the stream closed, and remove the container itself.
	w := b.current.Load()
	err := b.removals.Acquire(w, 1)
	if hangUp(); err == nil {
		b.awaitRemoval(w, id)
		err = b.destroy(w, id)
		b.removals.Release(1)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if err != nil && w.Err() == nil && b.leftover == nil {
		b.leftover = fmt.Errorf("cannot remove the container %.12s: %w", id, err)
	}
}

// awaitRemoval gives a container the time to remove itself. An engine that is made
// to remove one in the middle of its exit can leave the container's cgroups behind.
func (e *Engine) awaitRemoval(ctx context.Context, id string) {
	ctx, cancel := context.WithTimeout(ctx, e.patience/3)
	defer cancel()
	removed, failed := e.api.ContainerWait(ctx, id, container.WaitConditionRemoved)
	select {
	case <-removed:
	case <-failed: //nolint:errcheck // the caller removes it by force either way
	}
}

// destroy returns once the container is gone.
func (e *Engine) destroy(ctx context.Context, id string) error {
	ctx, cancel := context.WithTimeout(ctx, 4*e.patience)
	defer cancel()
	for {
		err := e.api.ContainerRemove(ctx, id, container.RemoveOptions{Force: true, RemoveVolumes: true})
		switch {
		case err == nil || errdefs.IsNotFound(err):
			return nil
		case !errdefs.IsConflict(err): // a conflict: it is removing itself
			return err
		}
		time.Sleep(10 * time.Millisecond)
	}
}
