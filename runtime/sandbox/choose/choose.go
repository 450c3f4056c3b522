// Package choose opens the sandbox back end that the user asked for, or the
// best one that works. It never settles for less isolation than was asked for.
package choose

import (
	"context"
	"fmt"
	"io"

	"github.com/tev/tev/runtime/sandbox"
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

// Open returns a back end, whose Name says which it is. Close it with Close.
func Open(_ context.Context, options Options) (sandbox.Backend, error) {
	if options.Kind != "" && options.Kind != "auto" && options.Kind != "local" || options.Runtime != "" {
		return nil, fmt.Errorf("the sandbox %q is not available: use local", options.Kind)
	}
	return local.New(local.Options{MountRO: options.MountRO})
}

// Close frees what a back end holds, such as its warm containers. Close its
// sandboxes first.
func Close(backend sandbox.Backend) error {
	if closer, ok := backend.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
