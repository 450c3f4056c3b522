package server

import (
	"cmp"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/tev/tev/runtime/shim/wire"
)

// A keeper is a bash that forks the bash of one command after another, which costs a third of loading
// it anew. It leads their session and lends them its pipes, so it serves on only while they leave no job.
// A command can kill or stop it, and the shim then takes its place as that bash's parent.
type keeper struct {
	pid    int // 0 once it has been reaped
	group  int // and session, which outlast it
	exited int // is readable once it has exited; after that, once the command's bash has

	stdout, stderr, saved pipe
	// Over control a bash is told to begin. It answers with its pid, and at its end the keeper with its status.
	control pipe
	unread  string
	// The shim's copies of the ends that bash has, or -1.
	stdoutEnd, stderrEnd, preludeEnd, orderEnd int

	turns int   // how many it has begun
	turn  *turn // nil between commands
}

// startKeeper gives one whose pipes are yet to be polled.
func startKeeper(bash string, null uintptr) (_ *keeper, err error) {
	k := &keeper{exited: -1, stdoutEnd: -1, stderrEnd: -1, preludeEnd: -1, orderEnd: -1}
	k.stdout = pipe{fd: -1, sink: k.toTurn(func(t *turn, data []byte) { t.stdout.add(data); t.marker.add(data) })}
	k.stderr = pipe{fd: -1, sink: k.toTurn(func(t *turn, data []byte) { t.stderr.add(data) })}
	k.saved = pipe{fd: -1, sink: k.toTurn((*turn).save), lazy: true}
	k.control = pipe{fd: -1, sink: k.toTurn(k.hear)}
	savedEnd, controlEnd := -1, -1
	defer func() {
		if closeFD(&savedEnd, &controlEnd); err != nil {
			k.close()
			closeFD(&k.stdout.fd, &k.stderr.fd, &k.saved.fd)
		}
	}()
	err = cmp.Or(
		openPipe(&k.stdout.fd, &k.stdoutEnd), openPipe(&k.stderr.fd, &k.stderrEnd), openPipe(&k.saved.fd, &savedEnd),
		openPipe(&k.preludeEnd, nil), openPipe(&k.orderEnd, nil), openSocket(&k.control.fd, &controlEnd))
	if err != nil {
		return nil, err
	}
	forking.Store(true)
	defer forking.Store(false)
	k.pid, err = syscall.ForkExec(bash, []string{"bash", "keeper"}, &syscall.ProcAttr{
		Dir: wire.Own, Env: bashEnv, Sys: &syscall.SysProcAttr{Setsid: true, PidFD: &k.exited},
		Files: []uintptr{null, uintptr(k.stdoutEnd), uintptr(k.stderrEnd), uintptr(k.preludeEnd), uintptr(k.orderEnd), uintptr(savedEnd), uintptr(controlEnd)},
	})
	k.group = k.pid
	return k, err
}

func (k *keeper) pipes() []*pipe { return []*pipe{&k.stdout, &k.stderr, &k.saved, &k.control} }

func (k *keeper) toTurn(take func(*turn, []byte)) func([]byte) {
	return func(data []byte) {
		if k.turn != nil {
			take(k.turn, data)
		}
	}
}

// begin starts a turn, whose bash restores the agent's session and waits for a command.
func (k *keeper) begin(prelude []byte) error {
	t := &turn{prelude: script{fd: -1, rest: prelude}, order: script{fd: -1}}
	k.turn, k.turns = t, k.turns+1
	err := cmp.Or(t.prelude.open(k.preludeEnd), t.order.open(k.orderEnd),
		// The last command may have left these non-blocking.
		unix.SetNonblock(k.stdoutEnd, false), unix.SetNonblock(k.stderrEnd, false))
	if err != nil {
		return err
	}
	t.prelude.write()
	return unix.Send(k.control.fd, []byte("\n"), unix.MSG_NOSIGNAL)
}

// hear takes lines such as "pid 7" and "status 0".
func (k *keeper) hear(t *turn, data []byte) {
	lines := strings.Split(k.unread+string(data), "\n")
	k.unread = lines[len(lines)-1]
	k.unread = k.unread[:min(len(k.unread), 32)]
	for _, line := range lines[:len(lines)-1] {
		word, digits, _ := strings.Cut(line, " ")
		switch number, _ := strconv.Atoi(digits); {
		case word == "pid" && number > 1:
			t.pid = number
		case word == "status":
			t.end(int(uint8(number)))
		}
	}
}

// bequeath follows the keeper's death. The turn's bash is now the shim's child, unless it has gone too.
func (k *keeper) bequeath(status int) {
	k.pid = 0
	closeFD(&k.exited)
	switch t := k.turn; {
	case t == nil || t.ended:
	case t.pid == 0:
		killSessions(k.group)
		t.end(status)
	case !isChild(t.pid):
		t.end(status)
		t.untold = true
	default:
		k.exited, _ = unix.PidfdOpen(t.pid, 0) // with none, a patrol notices
	}
}

// endTurn drops whatever bash has not read, and is yet to write.
func (k *keeper) endTurn() {
	if k.turn != nil {
		closeFD(&k.turn.prelude.fd, &k.turn.order.fd)
		k.turn = nil
	}
}

// close kills it, and leaves open only the pipes that jobs may still write to.
func (k *keeper) close() {
	if k.pid != 0 {
		_ = unix.Kill(k.pid, unix.SIGKILL)
	}
	k.endTurn()
	k.saved.lazy = false
	closeFD(&k.exited, &k.control.fd, &k.stdoutEnd, &k.stderrEnd, &k.preludeEnd, &k.orderEnd)
}
