package server

import (
	"context"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/jsonl"
	"github.com/tev/tev/runtime/server/env"
)

// A client is the other end of one connection.
type client struct {
	server  *Server
	session *env.Session
}

type reply struct {
	Type string `json:"type"` // empty for no reply, and the end of the connection
	Data any    `json:"data"`
}

type observation struct {
	Observation any      `json:"observation"` // all of it may go into the prompt
	Reward      *float64 `json:"reward"`
	Done        bool     `json:"done"`
	Metadata    struct {
		EpisodeID string      `json:"episode_id"`
		TaskID    string      `json:"task_id"`
		End       episode.End `json:"end,omitzero"`
	} `json:"metadata"`
}

type output struct {
	Output string `json:"output"`
}

type failure struct {
	Message string `json:"message"`
	Code    string `json:"code"`
}

var (
	errTooLarge    = fmt.Errorf("the message is larger than %d MiB", maxMessageBytes>>20)
	errUnknownType = errors.New(`"type" must be reset, step, state or close`)
)

// codeOf gives OpenEnv's code where it has one. Only INFRA_ERROR costs a rollout its reward.
func codeOf(err error) string {
	switch {
	case errors.Is(err, jsonl.ErrSyntax):
		return "INVALID_JSON"
	case errors.Is(err, errUnknownType):
		return "UNKNOWN_TYPE"
	case errors.Is(err, env.ErrInvalid):
		return "VALIDATION_ERROR"
	case errors.Is(err, env.ErrNoEpisode):
		return "SESSION_ERROR"
	case errors.Is(err, env.ErrFull), errors.Is(err, env.ErrDraining):
		return "CAPACITY_REACHED"
	}
	return "INFRA_ERROR"
}

func invalid(err error, form string) error {
	return fmt.Errorf("%w: %w; send %s", env.ErrInvalid, err, form)
}

func (c *client) answer(ctx context.Context, text []byte) reply {
	result, err := c.dispatch(ctx, text)
	if err == nil {
		return result
	}
	if errors.Is(err, context.Canceled) && errors.Is(context.Cause(ctx), errGone) {
		return reply{} // it left during its reset, which is no fault to count
	}
	code := codeOf(err)
	c.server.metrics.errors.WithLabelValues(code).Inc()
	c.log().Warn("request failed", "code", code, "error", err)
	return reply{"error", failure{err.Error(), code}}
}

func (c *client) dispatch(ctx context.Context, text []byte) (reply, error) {
	if text == nil {
		return reply{}, invalid(errTooLarge, "a shorter one")
	}
	request := struct {
		Type string         `json:"type"`
		Data jsontext.Value `json:"data"`
	}{Data: jsontext.Value("null")}
	if err := jsonl.Decode(text, &request); err != nil {
		return reply{}, invalid(err, `{"type": "step", "data": {…}}`)
	}
	switch request.Type {
	case "reset":
		return c.reset(ctx, request.Data)
	case "step":
		return c.step(ctx, request.Data)
	case "state":
		return reply{"state", c.session.State()}, nil
	case "close":
		return reply{}, nil
	}
	return reply{}, fmt.Errorf("%w, not %.40q", errUnknownType, request.Type)
}

// reset refuses unknown fields, since a misspelt task_id would train on another task.
func (c *client) reset(ctx context.Context, data []byte) (reply, error) {
	var request struct {
		env.Reset
		// A row's env_config has these too. The dataset decides them.
		EnvName jsontext.Value `json:"env_name"`
		Image   jsontext.Value `json:"image"`
	}
	if err := jsonl.DecodeStrictly(data, &request); err != nil {
		return reply{}, invalid(err, "an object with any of task_id, seed (0 or more), split, episode_id and reward")
	}
	start := time.Now()
	prompt, err := c.session.Reset(ctx, request.Reset)
	if err != nil {
		return reply{}, err
	}
	c.server.metrics.resets.Observe(time.Since(start).Seconds())
	id, _ := c.session.IDs()
	c.server.recent.start(id)
	return c.observe(prompt, nil, ""), nil
}

// step passes over unknown fields, which a model may add to its tool call.
func (c *client) step(ctx context.Context, data []byte) (reply, error) {
	var action struct {
		Command *string `json:"command"`
		End     bool    `json:"end"`
	}
	err := jsonl.Decode(data, &action)
	if err == nil && action.Command == nil && !action.End {
		err = errors.New(`there is no "command"`)
	}
	if err != nil {
		return reply{}, invalid(err, `{"command": "ls"}, or {"end": true} to end the episode`)
	}
	var step env.Step
	start, running := time.Now(), c.session.Running()
	if action.End && (action.Command == nil || *action.Command == "") {
		step, err = c.session.Finish(ctx)
	} else {
		step, err = c.session.Step(ctx, *action.Command, action.End)
	}
	if err != nil {
		return reply{}, err
	}
	c.server.metrics.steps.Observe(time.Since(start).Seconds())
	if running && errors.Is(context.Cause(ctx), errGone) {
		c.log().Warn("client left during a step; if it timed out, raise its message timeout or lower --command-timeout", "waited", time.Since(start).String())
	}
	return c.observe(output{step.Output}, &step.Reward, step.End), nil
}

func (c *client) observe(shown any, reward *float64, end episode.End) reply {
	o := observation{Observation: shown, Reward: reward, Done: end != ""}
	o.Metadata.EpisodeID, o.Metadata.TaskID = c.session.IDs()
	o.Metadata.End = end
	return reply{"observation", o}
}

func (c *client) log() *slog.Logger {
	episodeID, taskID := c.session.IDs()
	if episodeID == "" {
		return c.server.options.Log
	}
	return c.server.options.Log.With("episode_id", episodeID, "task_id", taskID)
}
