// Package choose opens the sandbox back end that the user asked for, or the
// best one that works. It never drops an option to make a back end fit.
package choose

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/runtime/sandbox/docker"
	"github.com/tev/tev/runtime/sandbox/local"
)

// Options say which back end to open, and how.
type Options struct {
	Kind    string   // "auto" (also if empty), "docker" or "local"
	Image   string   // docker: the family's image; default tev-sandbox:latest
	Runtime string   // docker: an OCI runtime such as runsc; rules out local
	Pool    int      // docker: how many containers to keep warm
	MountRO []string // local: host folders to show read-only; rules out docker
}

const maxPool = 4096

// Open returns a back end, whose Name says which it is. For "auto" that is
// docker if an engine has the image, else local. Close it with Close.
func Open(ctx context.Context, options Options) (sandbox.Backend, error) {
	needsDocker := options.Kind == "docker" || options.Runtime != ""
	needsLocal := options.Kind == "local" || len(options.MountRO) > 0
	switch {
	case options.Kind != "" && options.Kind != "auto" && options.Kind != "docker" && options.Kind != "local":
		return nil, fmt.Errorf("there is no sandbox %q: use auto, docker or local", options.Kind)
	case options.Pool < 0 || options.Pool > maxPool:
		return nil, fmt.Errorf("cannot keep %d containers warm: choose from 0 to %d", options.Pool, maxPool)
	case needsDocker && len(options.MountRO) > 0:
		return nil, errors.New("only the local sandbox can mount host folders: for docker, put them in the image")
	case needsDocker && needsLocal:
		return nil, fmt.Errorf("the local sandbox cannot use the runtime %q: use the docker sandbox", options.Runtime)
	case needsLocal:
		return local.New(local.Options{MountRO: options.MountRO})
	}
	backend, dockerErr := docker.New(ctx, docker.Options{Image: options.Image, Runtime: options.Runtime, Pool: options.Pool})
	switch {
	case dockerErr == nil || needsDocker:
		return backend, dockerErr
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	backend, localErr := local.New(local.Options{})
	if localErr == nil {
		_, localErr = Try(ctx, backend, "")
	}
	if localErr != nil {
		return nil, fmt.Errorf("no sandbox works here; mend either one.\ndocker: %w\nlocal: %w", dockerErr, localErr)
	}
	return backend, nil
}

// Try starts an empty sandbox, runs the command unless it is empty, and closes the sandbox.
func Try(ctx context.Context, backend sandbox.Backend, command string) (result sandbox.Result, err error) {
	empty, err := os.MkdirTemp("", "tev-empty-")
	if err != nil {
		return result, fmt.Errorf("%w: set TMPDIR to a writable folder", err)
	}
	defer func() { _ = os.Remove(empty) }()
	box, err := backend.Start(ctx, sandbox.Spec{Workspace: empty})
	if err != nil {
		return result, err
	}
	if command != "" {
		result, err = box.Run(ctx, command)
	}
	return result, errors.Join(err, box.Close())
}

// Close frees what a back end holds, such as its warm containers. Close its
// sandboxes first.
func Close(backend sandbox.Backend) error {
	if closer, ok := backend.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
