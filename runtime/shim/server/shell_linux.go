package server

import (
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/tev/tev/runtime/shim/wire"
)

// patrolInterval is how often orphans are reaped and memory is added up,
// while a command or one of its jobs lives.
const patrolInterval = 50 * time.Millisecond

// youth is how long a command's saved session may lie unread in its pipe. Bash
// writes it a line at a time, and waking for each would slow a quick command.
const youth = 20 * time.Millisecond

// A shell runs commands and looks after what they leave running.
type shell struct {
	bash    string
	null    *os.File
	session *session
	timeout time.Duration
	memory  int64

	keeper     *keeper // between commands nil, unless its bash waits for the next
	pipes      []*pipe
	buffer     []byte
	nextPatrol time.Time // zero while nothing of any command lives
	youngUntil time.Time
}

func newShell(config wire.Config) (*shell, error) {
	null, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	for _, bash := range []string{"/bin/bash", "/usr/bin/bash", "/usr/local/bin/bash"} {
		if unix.Access(bash, unix.X_OK) == nil {
			return &shell{
				bash: bash, null: null, session: newSession(config),
				timeout: config.Timeout, memory: config.Memory, buffer: make([]byte, 64<<10),
			}, nil
		}
	}
	return nil, fmt.Errorf("the sandbox has no bash: install it in /bin or /usr/bin")
}

// idle returns when the host has something to say.
func (s *shell) idle(host int) error {
	for {
		watch := []unix.PollFd{{Fd: int32(host), Events: unix.POLLIN}}
		if err := s.poll(watch, time.Hour); err != nil || watch[0].Revents != 0 {
			return err
		}
	}
}

// run runs one command. It returns io.EOF if the host hangs up meanwhile.
func (s *shell) run(command string, host int) (wire.Reply, error) {
	if s.reap(); s.keeper == nil || s.keeper.turn.ended {
		s.retire()
		if err := s.start(); err != nil { // the agent's jobs may have used up what it takes
			return wire.Reply{Output: "bash: cannot start: " + err.Error(), ExitCode: 126}, nil
		}
	}
	k, t := s.keeper, s.keeper.turn
	t.order.rest = orderOf(command)
	timedOut, err := s.await(k, t, host)
	if err != nil {
		return wire.Reply{}, err
	}
	for _, p := range k.pipes() {
		p.drain(s.buffer)
	}
	k.endTurn()
	status, saved := s.session.update(t.saved)
	if saved && t.untold {
		t.status = status
	}
	// A bash that has saved its session has also emptied the pipes that the next one reads.
	if !saved || timedOut || k.turns == keeperTurns || !s.standBy() {
		s.retire()
	}
	reply := wire.Reply{Output: render(&t.stdout, &t.stderr), ExitCode: t.status, TimedOut: timedOut, Submitted: t.marker.submitted()}
	if timedOut {
		reply.ExitCode = 124
	}
	return reply, nil
}

func (s *shell) await(k *keeper, t *turn, host int) (timedOut bool, err error) {
	now := time.Now()
	if s.youngUntil = now.Add(youth); s.nextPatrol.IsZero() {
		s.nextPatrol = now.Add(patrolInterval)
	}
	defer func() { s.youngUntil = time.Time{} }()
	for deadline := now.Add(s.timeout); !t.ended; {
		t.prelude.write()
		order := -1
		if t.pid != 0 { // before that, the command could kill the keeper and never be found
			t.order.write()
			order = t.order.fd
		}
		wait := time.Until(deadline)
		if wait <= 0 {
			timedOut, wait = true, time.Hour
			killSessions(k.group, t.pid) // bash may have become setsid(1)
		}
		watch := []unix.PollFd{
			{Fd: int32(host), Events: unix.POLLIN},
			{Fd: int32(k.exited), Events: unix.POLLIN},
			{Fd: int32(t.prelude.fd), Events: unix.POLLOUT},
			{Fd: int32(order), Events: unix.POLLOUT},
		}
		if err := s.poll(watch, wait); err != nil {
			return false, err
		}
		if watch[0].Revents != 0 {
			return false, io.EOF
		}
		if watch[1].Revents != 0 {
			s.reap()
		}
	}
	return timedOut, nil
}

// standBy has the next command's bash get ready while the agent thinks, unless a job lives that could see or touch it.
func (s *shell) standBy() bool {
	s.reap()
	// Jobs have been left to the shim, so a process that is not its child is that bash.
	rest := slices.DeleteFunc(others(), func(pid int) bool { return pid == s.keeper.pid })
	if s.keeper.pid == 0 || len(rest) > 1 || len(rest) == 1 && isChild(rest[0]) {
		return false
	}
	s.nextPatrol = time.Time{}
	return s.keeper.begin(s.session.prelude()) == nil
}

// start makes a keeper, and begins its first turn.
func (s *shell) start() error {
	if !s.nextPatrol.IsZero() {
		guardForks()
	}
	k, err := startKeeper(s.bash, s.null.Fd())
	if err != nil {
		return err
	}
	s.keeper, s.pipes = k, append(s.pipes, k.pipes()...)
	if err := k.begin(s.session.prelude()); err != nil && err != unix.EPIPE { // a keeper that is dead already ends its turn
		s.retire()
		return err
	}
	return nil
}

// retire ends the keeper, if there is one. The later output of its jobs is dropped.
func (s *shell) retire() {
	if s.keeper != nil {
		s.keeper.close()
		s.keeper, s.nextPatrol = nil, time.Now().Add(patrolInterval)
	}
}

// poll waits once, for at most wait, and fills in the events of watch.
// Meanwhile it serves the pipes and patrols.
func (s *shell) poll(watch []unix.PollFd, wait time.Duration) error {
	if !s.nextPatrol.IsZero() {
		wait = max(0, min(wait, time.Until(s.nextPatrol)))
	}
	s.pipes = slices.DeleteFunc(s.pipes, func(p *pipe) bool { return p.fd < 0 })
	all, young := slices.Clone(watch), time.Until(s.youngUntil)
	for _, p := range s.pipes {
		fd := p.fd
		if p.lazy && young > 0 {
			fd, wait = -1, min(wait, young)
		}
		all = append(all, unix.PollFd{Fd: int32(fd), Events: unix.POLLIN})
	}
	if err := ppoll(all, wait, young > 0 || s.nextPatrol.IsZero()); err != nil && err != unix.EINTR {
		return fmt.Errorf("poll: %w", err)
	}
	copy(watch, all)
	for i, p := range s.pipes {
		if all[len(watch)+i].Revents != 0 {
			p.read(s.buffer)
		}
	}
	if !s.nextPatrol.IsZero() && !time.Now().Before(s.nextPatrol) {
		if s.memory > 0 {
			enforceMemory(s.memory)
		}
		s.nextPatrol = time.Now().Add(patrolInterval)
		s.reap()
	}
	return nil
}

// reap collects the dead, orphans included. A keeper that has been stopped joins them.
func (s *shell) reap() {
	for {
		var status unix.WaitStatus
		pid, err := unix.Wait4(-1, &status, unix.WNOHANG|unix.WALL|unix.WUNTRACED, nil)
		if err == unix.ECHILD {
			s.nextPatrol = time.Time{}
		}
		switch k := s.keeper; {
		case pid <= 0:
			return
		case k == nil:
		case pid == k.pid && status.Stopped():
			_ = unix.Kill(pid, unix.SIGKILL)
		case pid == k.pid:
			k.control.drain(s.buffer)
			k.bequeath(exitCode(status))
		case k.turn != nil && pid == k.turn.pid && !status.Stopped():
			k.turn.end(exitCode(status))
		}
	}
}

// killAll returns once every process but the shim is gone.
func (s *shell) killAll() {
	s.retire()
	_ = unix.Kill(-1, unix.SIGKILL) // no fork can outrun it
	for {
		if _, err := unix.Wait4(-1, nil, unix.WALL, nil); err != nil && err != unix.EINTR {
			break
		}
	}
	s.nextPatrol = time.Time{}
}
