package docker

import (
	"archive/tar"
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/docker/docker/api/types/build"
)

const (
	// DefaultImage is the image of a family that names none.
	DefaultImage = "tev-sandbox:latest"
	// DefaultBase is what DefaultImage is usually built on.
	DefaultBase = "debian:bookworm-slim"
)

//go:embed Dockerfile
var dockerfile []byte

// BuildOptions describe an image to build.
type BuildOptions struct {
	Tag     string
	Base    string // pulled if the engine lacks it
	Network string // for installing packages; empty for the engine's default
	Log     io.Writer
}

// Build adds to a base image the usual tools that it lacks, and returns the new image's id.
func (e *Engine) Build(ctx context.Context, options BuildOptions) (string, error) {
	files, err := archive(&tar.Header{Name: "Dockerfile", Mode: 0o644}, dockerfile)
	if err != nil {
		return "", err
	}
	response, err := e.api.ImageBuild(ctx, bytes.NewReader(files), build.ImageBuildOptions{
		Tags: []string{options.Tag}, BuildArgs: map[string]*string{"BASE": &options.Base},
		NetworkMode: options.Network, Remove: true, ForceRemove: true,
	})
	if err == nil {
		err = errors.Join(follow(response.Body, options.Log), response.Body.Close())
	}
	if err != nil {
		return "", fmt.Errorf("cannot build %s on %s: %w\nThe engine must have the base or reach its registry, and reach apt's mirrors for any tool that the base lacks",
			options.Tag, options.Base, err)
	}
	return e.CheckImage(ctx, options.Tag)
}

// follow copies a build's log, and returns the error that it ends with.
func follow(messages io.Reader, log io.Writer) error {
	for decoder := json.NewDecoder(messages); ; {
		var message struct {
			Stream      string
			ErrorDetail *struct{ Message string }
		}
		if err := decoder.Decode(&message); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		if message.ErrorDetail != nil {
			return errors.New(message.ErrorDetail.Message)
		}
		if _, err := io.WriteString(log, message.Stream); err != nil {
			return err
		}
	}
}
