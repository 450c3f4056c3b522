// Package server is the inside of a sandbox: PID 1, which runs the commands
// that arrive on its standard input and answers on its standard output.
//
// One goroutine does all the work around one poll call. That keeps a turn
// cheap, and needs no new thread when a fork bomb has taken them all.
package server

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/tev/tev/runtime/shim/isolate"
	"github.com/tev/tev/runtime/shim/wire"
	"github.com/tev/tev/runtime/snapshot"
)

// Main is the program tev-shim. It returns the exit status.
func Main(args []string) int {
	switch {
	case slices.Equal(args, []string{"version"}):
		fmt.Println(wire.Version)
		return 0
	case slices.Equal(args, []string{"launch"}):
		if err := isolate.Launch(); err != nil {
			fmt.Fprint(os.Stderr, err)
			return 1
		}
		return 0
	case len(args) > 0 || os.Getpid() != 1:
		fmt.Fprintln(os.Stderr, "tev-shim runs only as PID 1 of a sandbox: keep it beside tev, which starts it")
		return 2
	}
	// Status 0 tells a back end that the stream ended first, so no agent is to blame.
	err := serve(wire.NewConn(os.Stdin, os.Stdout))
	if !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, unix.EPIPE) {
		fmt.Fprintln(os.Stderr, "tev-shim:", err)
		return 1
	}
	return 0
}

type server struct {
	conn    *wire.Conn
	config  wire.Config
	shell   *shell
	watcher *snapshot.Watcher
	// container is nil in a jail.
	container *isolate.Container
}

func serve(conn *wire.Conn) error {
	// Commands inherit from the thread that starts them, so it must be the
	// one that was set up.
	runtime.LockOSThread()
	s := &server{conn: conn}
	if err := conn.Receive(&s.config); err != nil {
		return err
	}
	err := s.report(s.setUp())
	for err == nil {
		err = s.answer()
	}
	return err
}

// report tells the host that the sandbox is ready, or why it is not.
func (s *server) report(err error) error {
	ready := wire.Ready{Version: wire.Version}
	if err != nil {
		ready.Error = err.Error()
	}
	return errors.Join(err, s.conn.Send(ready))
}

func (s *server) setUp() (err error) {
	if s.config.Jail != nil {
		if err := isolate.Enter(s.config, scriptsFor(s.config)); err != nil {
			return err
		}
	}
	if s.config.Container {
		if s.container, err = isolate.Settle(s.config, scriptsFor(s.config), s.conn); err != nil {
			return err
		}
	}
	if err := isolate.Shield(); err != nil {
		return err
	}
	s.watcher = snapshot.NewWatcher(s.config.Dir, s.config.Outputs)
	s.shell, err = newShell(s.config)
	return err
}

// renew leaves no process, file or variable of the commands so far.
func (s *server) renew(entries int) error {
	if s.container == nil {
		return errors.New("only a container can be renewed")
	}
	s.shell.killAll()
	s.shell.session, s.watcher = newSession(s.config), snapshot.NewWatcher(s.config.Dir, s.config.Outputs)
	return s.container.Renew(s.conn, entries)
}

func (s *server) answer() error {
	if !s.conn.Pending() {
		if err := s.shell.idle(unix.Stdin); err != nil {
			return err
		}
	}
	var request wire.Request
	if err := s.conn.Receive(&request); err != nil {
		return err
	}
	if request.Halt {
		s.shell.killAll()
		return nil
	}
	if request.Renew > 0 {
		return s.report(s.renew(request.Renew))
	}
	command, err := s.conn.Frame(wire.MaxCommand)
	if err != nil {
		return err
	}
	if request.Snapshot {
		return s.send(s.conn.Send, wire.Reply{}, s.watcher.All())
	}
	reply, err := s.shell.run(string(command), unix.Stdin)
	if err != nil {
		return err
	}
	return s.send(s.conn.SendChanges, reply, s.watcher.Changed())
}

func (s *server) send(write func(any, ...[]byte) error, reply wire.Reply, files []snapshot.File) error {
	var frames [][]byte
	index, size := 0, 0
	for _, file := range files {
		index += slices.Index(s.config.Outputs[index:], file.Path)
		entry := wire.File{Index: index, Problem: file.Problem, Missing: file.Missing}
		reply.Files = append(reply.Files, entry)
		if entry.HasData() {
			frames = append(frames, file.Data)
			size += len(file.Data)
		}
		index++
	}
	err := write(reply, frames...)
	if size > 4<<20 { // hundreds of idle shims must not each hold a copy
		debug.FreeOSMemory()
	}
	return err
}
