package docker

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"

	"github.com/containerd/errdefs"
	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/image"

	"github.com/tev/tev/runtime/sandbox"
	"github.com/tev/tev/runtime/shim"
	"github.com/tev/tev/runtime/shim/wire"
)

const (
	shimPath           = "/.tev/tev-shim"
	preparedRepository = "tev-prepared"
)

// A preparedImage is a family's image with the shim added. The engine keeps
// it, so that no start has to copy the shim or mount a file of the host.
type preparedImage struct {
	id      string
	env     []string // of the first command
	volumes []string
}

// image prepares an image once, so that every episode runs on the same one
// even if its name is given to another meanwhile.
func (b *backend) image(ctx context.Context, name string) (preparedImage, error) {
	b.imageMu.Lock()
	defer b.imageMu.Unlock()
	if known, ok := b.images[name]; ok {
		return known, nil
	}
	base, err := b.inspect(ctx, name)
	if err != nil {
		return preparedImage{}, err
	}
	prepared := preparedImage{env: sandbox.Env("/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin")}
	if base.Config != nil {
		prepared.volumes = slices.Collect(maps.Keys(base.Config.Volumes))
		// The image knows best where its tools are, but not who runs them.
		prepared.env = slices.Concat(prepared.env, base.Config.Env, []string{"HOME=/home/agent", "USER=agent"})
	}
	if prepared.id, err = b.addShim(ctx, base.ID); err != nil {
		return preparedImage{}, fmt.Errorf("adding the shim to the image %s: %w", name, err)
	}
	b.images[name] = prepared
	return prepared, nil
}

func (b *backend) forgetImage(name string) {
	b.imageMu.Lock()
	defer b.imageMu.Unlock()
	delete(b.images, name)
}

// CheckImage returns the id of an image, if the engine has it and it suits the shim.
func (e *Engine) CheckImage(ctx context.Context, name string) (string, error) {
	found, err := e.inspect(ctx, name)
	return found.ID, err
}

func (e *Engine) inspect(ctx context.Context, name string) (image.InspectResponse, error) {
	ctx, cancel := context.WithTimeout(ctx, e.patience)
	defer cancel()
	found, err := e.api.ImageInspect(ctx, name)
	switch {
	case errdefs.IsNotFound(err) && name == DefaultImage:
		err = fmt.Errorf("the Docker engine has no image %s: build it with `tev image`", name)
	case errdefs.IsNotFound(err):
		err = fmt.Errorf("the Docker engine has no image %s: pull or build it", name)
	case err != nil:
		err = fmt.Errorf("looking up the image %q: %w", name, err)
	case found.Architecture != runtime.GOARCH:
		err = fmt.Errorf("the image %s is for %s and this tev is for %s: use an image and a tev that match", name, found.Architecture, runtime.GOARCH)
	}
	return found, err
}

func (b *backend) addShim(ctx context.Context, base string) (string, error) {
	layer, err := shimLayer(ctx)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, 4*b.patience)
	defer cancel()
	name := fmt.Sprintf("%s:%.8x-%.8x", preparedRepository, sha256.Sum256([]byte(base)), sha256.Sum256(layer))
	if found, err := b.api.ImageInspect(ctx, name); !errdefs.IsNotFound(err) {
		return found.ID, err
	}
	created, err := b.api.ContainerCreate(ctx, &container.Config{
		Image: base, Entrypoint: []string{shimPath}, Labels: map[string]string{ownerLabel: b.owner},
	}, &container.HostConfig{NetworkMode: "none"}, nil, nil, "")
	if err != nil {
		return "", err
	}
	var committed container.CommitResponse
	if err = b.api.CopyToContainer(ctx, created.ID, "/", bytes.NewReader(layer), container.CopyToContainerOptions{}); err == nil {
		committed, err = b.api.ContainerCommit(ctx, created.ID, container.CommitOptions{
			Reference: name, Config: &container.Config{Labels: map[string]string{ownerLabel: ""}},
		})
	}
	return committed.ID, errors.Join(err, b.destroy(context.WithoutCancel(ctx), created.ID))
}

// shimLayer holds the shim, and links to the accounts that it will write.
func shimLayer(ctx context.Context) ([]byte, error) {
	path, err := shim.Find(ctx)
	if err != nil {
		return nil, err
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return archive(&tar.Header{Name: shimPath[1:], Mode: 0o500}, program,
		&tar.Header{Name: ".tev/", Typeflag: tar.TypeDir, Mode: 0o755},
		&tar.Header{Name: "etc/passwd", Typeflag: tar.TypeSymlink, Linkname: wire.Own + "/passwd"},
		&tar.Header{Name: "etc/group", Typeflag: tar.TypeSymlink, Linkname: wire.Own + "/group"})
}

// archive returns a tar archive of one file, after some entries with no contents.
func archive(file *tar.Header, contents []byte, first ...*tar.Header) ([]byte, error) {
	var buffer bytes.Buffer
	w := tar.NewWriter(&buffer)
	file.Size = int64(len(contents))
	for _, header := range append(first, file) {
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
	}
	_, err := w.Write(contents)
	err = errors.Join(err, w.Close())
	return buffer.Bytes(), err
}
