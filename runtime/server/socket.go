package server

import (
	"context"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"github.com/tev/tev/runtime/jsonl"
)

// maxMessageBytes is well above the longest command that a sandbox runs.
const maxMessageBytes = 16 << 20

var errGone = errors.New("the client has gone")

// serveSocket answers a connection's requests in order, until either side ends it.
func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	s.clients.Add(1) // before the upgrade, while the HTTP server still waits for this request
	defer s.clients.Done()
	conn, err := websocket.Accept(w, r, nil)
	if err != nil {
		return // Accept has answered
	}
	s.metrics.connections.Inc()
	defer s.metrics.connections.Dec()
	defer context.AfterFunc(s.open, func() { _ = conn.CloseNow() })()

	ctx, leave := context.WithCancelCause(s.episodes)
	requests, served := make(chan []byte, 1), make(chan struct{})
	// Reading goes on during a command, since that is what answers pings and notices a client that has left.
	go func() {
		defer close(requests)
		defer leave(errGone)
		readRequests(conn, requests, served)
	}()
	c := client{server: s, session: s.env.NewSession()}
	c.converse(ctx, conn, requests)
	close(served)
	c.session.Close(ctx)
	_ = conn.Close(websocket.StatusNormalClosure, "") // it may be closed already
}

// readRequests gives nil for a message that is too large.
func readRequests(conn *websocket.Conn, requests chan<- []byte, served <-chan struct{}) {
	conn.SetReadLimit(-1) // the library's limit would hang up, and so cost the episode
	for {
		_, message, err := conn.Reader(context.Background())
		if err != nil {
			return
		}
		text, err := io.ReadAll(io.LimitReader(message, maxMessageBytes+1))
		if err == nil && len(text) > maxMessageBytes {
			text = nil
			_, err = io.Copy(io.Discard, message)
		}
		if err != nil {
			return
		}
		select {
		case requests <- text:
		case <-served:
			return
		}
	}
}

func (c *client) converse(ctx context.Context, conn *websocket.Conn, requests <-chan []byte) {
	s := c.server
	idle, stopped := time.NewTimer(s.options.Idle), ctx.Done()
	defer idle.Stop()
	// A client that does not read its reply is idle too.
	deaf := time.AfterFunc(s.options.Idle, func() { _ = conn.CloseNow() })
	defer deaf.Stop()
	for {
		deaf.Stop()
		select {
		case <-stopped:
			c.session.Close(ctx)
			stopped = nil
		case <-idle.C:
			if c.session.Running() {
				s.metrics.expiries.Inc()
				c.log().Warn("episode expired", "idle", s.options.Idle.String())
				c.session.Close(ctx)
			}
		case request, open := <-requests:
			if !open {
				return
			}
			reply := c.answer(ctx, request)
			if reply.Type == "" {
				return
			}
			text, err := jsonl.Encode(reply)
			deaf.Reset(s.options.Idle)
			if err != nil || conn.Write(context.Background(), websocket.MessageText, text) != nil {
				return
			}
			idle.Reset(s.options.Idle)
		}
	}
}
