package sandbox

import (
	"errors"
	"io"
	"net"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tev/tev/runtime/shim/wire"
)

// attachToLiar attaches to a shim that greets with ready, and answers the
// first request with raw bytes and then silence.
func attachToLiar(t *testing.T, ready wire.Ready, answer string) (Sandbox, error) {
	ours, theirs := net.Pipe()
	t.Cleanup(func() { _ = ours.Close() })
	go func() {
		conn := wire.NewConn(theirs, theirs)
		_ = conn.Receive(new(wire.Config))
		_ = conn.Send(ready)
		_ = conn.Receive(new(wire.Request))
		_, _ = conn.Frame(wire.MaxCommand)
		_, _ = io.WriteString(theirs, answer)
	}()
	return Attach(t.Context(), ours, wire.Config{Outputs: []string{"a", "b"}})
}

func frame(text string) string {
	n := len(text)
	return string([]byte{byte(n >> 24), byte(n >> 16), byte(n >> 8), byte(n)}) + text
}

var greeting = wire.Ready{Version: wire.Version}

func TestNonsenseIsErrDied(t *testing.T) {
	for answer, want := range map[string]string{
		"\xff\xff\xff\xff":         "over the cap",
		frame("{"):                 "JSON",
		frame(`{"ExitCode": 256}`): "exit code",
		frame(`{"Output": "` + strings.Repeat("x", 50_000) + `"}`):             "output of",
		frame(`{"Files": [{"Index": 2}]}`):                                     "not watched",
		frame(`{"Files": [{"Index": -1}]}`):                                    "not watched",
		frame(`{"Files": [{"Missing": true}, {"Missing": true}]}`):             "repeated",
		frame(`{"Files": [{"Missing": true, "Problem": "is odd"}]}`):           "malformed",
		frame(`{"Files": [{"Problem": "` + strings.Repeat("x", 2000) + `"}]}`): "malformed",
		frame(`{"Files": [{}]}`) + "\x10\x00\x00\x01":                          "over the cap",
	} {
		box, err := attachToLiar(t, greeting, answer)
		if err != nil {
			t.Fatal(err)
		}
		_, err = box.Run(t.Context(), "true")
		if !errors.Is(err, ErrDied) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", answer, err, want)
		}
		if _, later := box.Snapshot(t.Context()); later != err {
			t.Errorf("%.60q: a later call gave %v", answer, later)
		}
	}
}

func TestShortSnapshotIsErrDied(t *testing.T) {
	box, err := attachToLiar(t, greeting, frame(`{"Files": [{"Missing": true}]}`))
	if err == nil {
		_, err = box.Snapshot(t.Context())
	}
	if !errors.Is(err, ErrDied) {
		t.Errorf("got %v", err)
	}
}

func TestSilenceIsErrDied(t *testing.T) {
	box, err := attachToLiar(t, greeting, frame(`{"Files": [{}]}`)+"\x00\x00\x00\x09half")
	if err != nil {
		t.Fatal(err)
	}
	defer func(usual time.Duration) { grace = usual }(grace)
	grace = 20 * time.Millisecond
	if _, err := box.Run(t.Context(), "true"); !errors.Is(err, ErrDied) || !strings.Contains(err.Error(), "no answer") {
		t.Errorf("got %v", err)
	}
}

func TestObservationIsValidWhateverTheShimSends(t *testing.T) {
	box, err := attachToLiar(t, greeting, frame("{\"Output\": \"\xff\\ud800\"}"))
	if err != nil {
		t.Fatal(err)
	}
	if result, err := box.Run(t.Context(), "true"); err != nil || !utf8.ValidString(result.Observation) {
		t.Errorf("got %q, %v", result.Observation, err)
	}
}

func TestFailedStartIsNotErrDied(t *testing.T) {
	for want, ready := range map[string]wire.Ready{
		"install tev and tev-shim together": {Version: "tev-shim protocol 0"},
		"no bash":                           {Version: wire.Version, Error: "no bash"},
		"did not start":                     {Version: strings.Repeat("x", wire.MaxMessage)},
	} {
		if _, err := attachToLiar(t, ready, ""); err == nil || errors.Is(err, ErrDied) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
