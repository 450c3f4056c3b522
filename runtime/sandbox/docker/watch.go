package docker

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/docker/docker/api/types/events"
	"github.com/docker/docker/api/types/filters"
)

// A watch follows the engine's events and pulse, which tell an agent's doing
// from the engine's. Its context ends when the engine stops or stalls, and
// takes with it every call and container that was started under it.
type watch struct {
	context.Context
	containers sync.Map // of id to *instance
}

func (e *Engine) watch(ctx context.Context, owner string) *watch {
	ctx, end := context.WithCancelCause(ctx)
	w := &watch{Context: ctx}
	go func() { end(e.takePulse(ctx)) }()
	messages, failure := e.api.Events(ctx, events.ListOptions{Filters: filters.NewArgs(
		filters.Arg("type", "container"), filters.Arg("label", ownerLabel+"="+owner),
		filters.Arg("event", "kill"), filters.Arg("event", "pause"), filters.Arg("event", "die"),
	)})
	go func() {
		for {
			select {
			case message := <-messages:
				if c, ok := w.containers.Load(message.Actor.ID); ok {
					c.(*instance).end(blame(message))
				}
			case err := <-failure:
				end(fmt.Errorf("the Docker engine has stopped: %s", err.Error()))
				return
			}
		}
	}()
	return w
}

// takePulse returns when the engine no longer answers.
func (e *Engine) takePulse(ctx context.Context) error {
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(e.patience / 6):
		}
		bounded, cancel := context.WithTimeout(ctx, e.patience)
		_, err := e.api.Ping(bounded)
		stalled := bounded.Err() != nil
		cancel()
		if err != nil && stalled { // the events tell of a stop
			return fmt.Errorf("the Docker engine has not answered for %v", e.patience)
		}
	}
}

// errExited is the only end of a container that its agent can bring about.
var errExited = errors.New("the shim exited")

// blame explains the first event of a container's end. The engine announces
// a kill of its own, as when it shuts down, before the death that follows.
func blame(event events.Message) error {
	switch status := event.Actor.Attributes["exitCode"]; {
	case event.Action != events.ActionDie:
		return fmt.Errorf("the Docker engine was told to %s the container", event.Action)
	case status == "0":
		return errors.New("the stream to the container broke")
	case status == "255":
		return errors.New("the Docker engine lost track of the container")
	default:
		return fmt.Errorf("%w with status %s", errExited, status)
	}
}
