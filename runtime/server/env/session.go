package env

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/tev/tev/runtime/episode"
	"github.com/tev/tev/runtime/record"
)

const maxNameBytes = 255

// Session plays one episode at a time, and serves one call at a time.
// A running episode holds a sandbox, so call [Session.Close] in any case.
type Session struct {
	env     *Env
	episode *episode.Episode // nil unless one is running
	entry   record.Entry
	atEnd   bool    // whether the whole return is paid with the last step
	paid    float64 // what the latest turn was paid, which the verdict may revise
	final   State
	untold  bool // the episode has ended, and its last step has not been given out
}

// NewSession holds nothing until its first Reset.
func (e *Env) NewSession() *Session { return &Session{env: e} }

// Reset starts an episode. One that is running is first verified as abandoned, unless the request is invalid.
func (s *Session) Reset(ctx context.Context, request Reset) (Prompt, error) {
	options := s.env.options
	options.Reward = cmp.Or(request.Reward, options.Reward)
	if max(len(request.EpisodeID), len(request.TaskID)) > maxNameBytes {
		return Prompt{}, fmt.Errorf("%w: an id has at most %d bytes", ErrInvalid, maxNameBytes)
	}
	sealed, err := s.env.pick(request)
	if err = cmp.Or(err, options.Validate()); err != nil {
		return Prompt{}, fmt.Errorf("%w: %w", ErrInvalid, err)
	}
	s.Close(ctx)
	*s = Session{env: s.env, atEnd: options.Reward == PayAtEnd}
	if err := s.env.admit(); err != nil {
		return Prompt{}, err
	}
	instruction, err := s.start(ctx, sealed.ID, request.EpisodeID)
	if err != nil {
		s.env.release()
		return Prompt{}, err
	}
	return Prompt{episode.SystemPrompt, instruction}, nil
}

func (s *Session) start(ctx context.Context, taskID, episodeID string) (instruction string, err error) {
	rules := s.env.options.Episode
	task, err := s.env.runner.Task(taskID)
	if err != nil {
		return "", err
	}
	s.entry = record.NewEntry(task, s.env.backend.Name(), rules.Lambda)
	s.entry.EpisodeID = cmp.Or(episodeID, s.entry.EpisodeID)
	if instruction, err = task.Instruction(); err == nil {
		s.episode, err = episode.Start(ctx, s.env.backend, task, rules)
	}
	return instruction, err
}

// Running reports whether an episode has started and not ended.
func (s *Session) Running() bool { return s.episode != nil }

// IDs are those of the latest episode and its task.
func (s *Session) IDs() (episodeID, taskID string) { return s.entry.EpisodeID, s.entry.TaskID }

// Step runs a command as a turn. With last, the episode then ends even if the command did not submit.
func (s *Session) Step(ctx context.Context, command string, last bool) (Step, error) {
	if s.episode == nil {
		return s.lastStep("(the episode had ended, so the command was not run)")
	}
	turn, _ := s.episode.Step(ctx, command) // the record has the error
	if s.paid = 0; last || s.episode.Ended() {
		s.Close(ctx)
		return s.lastStep(turn.Observation)
	}
	if !s.atEnd {
		s.paid = turn.Reward
	}
	return Step{Output: turn.Observation, Reward: s.paid}, nil
}

// Finish ends the episode without a turn. Its reward is what the verdict adds to those already paid.
func (s *Session) Finish(ctx context.Context) (Step, error) {
	s.Close(ctx)
	return s.lastStep("(the episode has ended)")
}

// lastStep pays what is still owed, once.
func (s *Session) lastStep(output string) (Step, error) {
	if !s.untold {
		return Step{}, fmt.Errorf("%w: reset to start one", ErrNoEpisode)
	}
	s.untold = false
	final := s.final
	if final.Return == nil {
		return Step{}, errors.New(final.Error)
	}
	step := Step{Output: output, Reward: *final.Return, End: final.End}
	if !s.atEnd && final.StepCount > 0 {
		step.Reward = final.Rewards[final.StepCount-1] - s.paid
	}
	return step, nil
}

// Close verifies and records a running episode, and frees its sandbox. The
// next Step or Finish still gets the last reward, and Reset may follow.
func (s *Session) Close(ctx context.Context) {
	if s.episode == nil {
		return
	}
	defer s.env.release()
	options := s.env.options
	entry := s.entry.Finish(ctx, s.episode, options.RecordOutputs)
	var err error
	if options.Records != nil {
		err = options.Records.Append(entry)
	}
	s.final, s.episode, s.untold = stateOf(entry.EpisodeID, s.episode), nil, true
	if options.OnEnd != nil {
		options.OnEnd(s.final, err)
	}
}

// State is that of the latest episode, also after its end.
func (s *Session) State() State {
	if s.episode == nil {
		return s.final
	}
	return stateOf(s.entry.EpisodeID, s.episode)
}
