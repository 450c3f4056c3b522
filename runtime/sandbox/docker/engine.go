package docker

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/docker/docker/client"
)

// patience is how long the engine may take over anything before it counts as
// stalled. It is well under the time that a shim may be late, so that a
// stalled engine is found out before an agent is blamed.
var patience = 30 * time.Second

// An Engine is a connection to the Docker engine that DOCKER_HOST names.
type Engine struct {
	api      *client.Client
	patience time.Duration
}

// Connect greets the engine. It fails at once if there is none.
func Connect(ctx context.Context) (*Engine, error) {
	api, err := client.NewClientWithOpts(client.FromEnv, client.WithAPIVersionNegotiation())
	if err != nil {
		return nil, fmt.Errorf("cannot use Docker: %w; check DOCKER_HOST and DOCKER_CERT_PATH", err)
	}
	ctx, cancel := context.WithTimeout(ctx, patience/3)
	defer cancel()
	ping, err := api.Ping(ctx)
	if err != nil {
		remedy := "start one, or set DOCKER_HOST"
		switch {
		case strings.Contains(err.Error(), "permission denied"):
			remedy = "join the group that owns its socket, usually docker"
		case ctx.Err() != nil:
			remedy = "it has stalled, so restart it"
		case !client.IsErrConnectionFailed(err):
			remedy = err.Error() + "; " + remedy
		}
		return nil, errors.Join(fmt.Errorf("no Docker engine answers at %s: %s", api.DaemonHost(), remedy), api.Close())
	}
	api.NegotiateAPIVersionPing(ping)
	return &Engine{api, patience}, nil
}

// Close drops the connection.
func (e *Engine) Close() error { return e.api.Close() }

// Check describes the engine, and refuses one that lacks the OCI runtime, if
// one is named, or that would ignore a limit.
func (e *Engine) Check(ctx context.Context, runtime string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, e.patience)
	defer cancel()
	info, err := e.api.Info(ctx)
	if err != nil {
		return "", fmt.Errorf("asking the Docker engine what it supports: %w", err)
	}
	_, hasRuntime := info.Runtimes[runtime]
	switch {
	case info.OSType != "linux":
		err = fmt.Errorf("the Docker engine runs %s containers: switch it to Linux ones", info.OSType)
	case !info.MemoryLimit || !info.PidsLimit || !info.CPUCfsQuota:
		err = errors.New("the Docker engine cannot limit memory, processes and CPU: give it the memory, pids and cpu cgroup controllers")
	case !slices.ContainsFunc(info.SecurityOptions, filtersCalls):
		err = errors.New("the Docker engine filters no system calls: run it with seccomp and its default profile")
	case runtime != "" && !hasRuntime:
		err = fmt.Errorf(`the Docker engine has no runtime %q: install it and add it to "runtimes" in daemon.json`, runtime)
	}
	return fmt.Sprintf("Docker %s at %s", info.ServerVersion, e.api.DaemonHost()), err
}

func filtersCalls(option string) bool {
	return strings.HasPrefix(option, "name=seccomp") && !strings.Contains(option, "unconfined")
}
