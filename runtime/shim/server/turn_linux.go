package server

import "golang.org/x/sys/unix"

// A turn is one bash, what it has yet to read, and what it has written.
type turn struct {
	prelude, order script
	pid            int // 0 until it has started
	ended          bool
	status         int
	untold         bool // the keeper took its status and died, so that is the keeper's own

	stdout, stderr clip
	marker         markerSearch
	saved          []byte
}

func (t *turn) save(data []byte) {
	t.saved = append(t.saved, data[:min(len(data), maxSavedBytes-len(t.saved))]...)
}

func (t *turn) end(status int) {
	if !t.ended {
		t.ended, t.status = true, status
	}
}

// exitCode gives a status as a shell does.
func exitCode(status unix.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
