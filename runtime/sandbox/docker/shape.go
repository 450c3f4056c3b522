package docker

import (
	"fmt"
	"strings"

	"github.com/docker/docker/api/types/container"

	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/runtime/sandbox/workspace"
	"github.com/tev/tev/runtime/shim/wire"
)

// A shape is all that must be known of a sandbox before its container starts.
// It holds nothing of the task, so a warm container serves any task that fits.
type shape struct {
	image    string
	limits   sandbox.Limits
	room     int64 // bytes beyond the disk limit, for large tasks
	solution bool
}

const page = 4096

func newShape(image string, limits sandbox.Limits, entries []workspace.Entry) (shape, error) {
	s := shape{image: image, limits: limits}
	s.limits.Timeout = 0 // the shim's business
	var fixed, output int64
	for _, e := range entries {
		size := (e.Info.Size()/page + 1) * page
		if strings.HasPrefix(e.Name, "app/output/") {
			output += size
		} else {
			fixed += size
		}
		s.solution = s.solution || e.Name == "solution"
	}
	// Coarse steps let most tasks share a pool, and cost the agent at most one.
	step := limits.Disk / 8
	s.room = fixed / step * step
	if output+fixed > limits.Disk+s.room {
		return s, fmt.Errorf("output/ does not fit the disk limit of %d bytes", limits.Disk)
	}
	return s, nil
}

func (s shape) configure(image preparedImage, runtime, owner string) (*container.Config, *container.HostConfig) {
	tmpfs := func(size int64) string {
		// The shim needs strictatime to notice writes through mmap.
		return fmt.Sprintf("exec,nosuid,nodev,strictatime,mode=755,size=%d,nr_inodes=%d", size, size/page+1024)
	}
	mounts := map[string]string{wire.Own: tmpfs(16 * page)}
	for _, volume := range image.volumes { // or it would be writable, on disk, without a cap
		mounts[volume] = "ro"
	}
	for _, dir := range wire.Writable {
		mounts[dir] = tmpfs(s.limits.Disk)
	}
	mounts["/app"] = tmpfs(s.limits.Disk + s.room)
	if s.solution {
		mounts["/solution"] = mounts["/app"]
	}

	const cpuPeriod = 100_000 // microseconds
	memory, processes := s.limits.Ceiling()+s.room, int64(s.limits.Processes+2*wire.SpareThreads)
	config := &container.Config{
		Image: image.id, Labels: map[string]string{ownerLabel: owner}, Hostname: "sandbox",
		Entrypoint: []string{shimPath}, Env: []string{"GOMAXPROCS=1"}, WorkingDir: "/", User: "0:0",
		Healthcheck: &container.HealthConfig{Test: []string{"NONE"}},
		// When we hang up or die, stdin ends, the shim exits and the container is removed.
		OpenStdin: true, StdinOnce: true, StopTimeout: new(0),
	}
	return config, &container.HostConfig{
		AutoRemove: true, Init: new(false), Runtime: runtime,
		LogConfig:   container.LogConfig{Type: "none"},
		NetworkMode: "none", ExtraHosts: []string{"sandbox:127.0.0.1"}, DNS: []string{"127.0.0.1"}, DNSSearch: []string{"."},
		IpcMode: container.IPCModePrivate, ReadonlyRootfs: true, Tmpfs: mounts,
		// The shim needs these to leave root, and has none by the first command.
		CapDrop: []string{"ALL"}, CapAdd: []string{"CHOWN", "SETUID", "SETGID", "SETPCAP"},
		SecurityOpt: []string{"no-new-privileges"},
		Resources: container.Resources{
			Memory: memory, MemorySwap: memory, PidsLimit: &processes,
			CPUPeriod: cpuPeriod, CPUQuota: int64(s.limits.CPUs) * cpuPeriod,
		},
	}
}
