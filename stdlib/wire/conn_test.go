package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"
)

func TestFramesSurviveShortReads(t *testing.T) {
	var stream bytes.Buffer
	conn := NewConn(iotest.HalfReader(&stream), &stream)
	sent := Request{Grade: &Grade{Task: "t", Files: []File{{Path: "a", Sent: true}}}}
	blobs := [][]byte{[]byte("one"), {}, bytes.Repeat([]byte("xyz"), 1<<17)}
	if err := errors.Join(conn.Send(sent, blobs...), conn.Send(Hello{Version: 7})); err != nil {
		t.Fatal(err)
	}
	var request Request
	if got, err := conn.Receive(&request); err != nil || !reflect.DeepEqual(got, blobs) || !reflect.DeepEqual(request, sent) {
		t.Fatalf("first frame: %+v, %d blobs, %v", request, len(got), err)
	}
	var hello Hello
	if got, err := conn.Receive(&hello); err != nil || len(got) != 0 || hello.Version != 7 {
		t.Fatalf("second frame: %+v, %d blobs, %v", hello, len(got), err)
	}
	if _, err := conn.Receive(&hello); err != io.EOF {
		t.Fatalf("at the end: %v", err)
	}
}

func TestACutFrameIsNotACleanEnd(t *testing.T) {
	var stream bytes.Buffer
	if err := NewConn(nil, &stream).Send(Hello{}, []byte("blob")); err != nil {
		t.Fatal(err)
	}
	for length := 1; length < stream.Len(); length++ {
		if _, err := NewConn(bytes.NewReader(stream.Bytes()[:length]), nil).Receive(&Hello{}); err != io.ErrUnexpectedEOF {
			t.Errorf("cut at %d: %v", length, err)
		}
	}
}

func TestBadFramesAreRefused(t *testing.T) {
	header := func(numbers ...uint32) string {
		data, _ := binary.Append([]byte(magic), binary.LittleEndian, numbers)
		return string(data)
	}
	for stream, want := range map[string]string{
		"Hello, world\n":                `expected a message, but read "Hello, w"`,
		header(0):                       "expected a message",
		header(MaxBlobs + 2):            "too large",
		header(1, MaxMessageBytes+1):    "too large",
		header(3, 2, 1<<30, 1<<30):      "too large",
		header(1, 8) + `{"bad": json.}`: "decoding a message",
	} {
		if _, err := NewConn(strings.NewReader(stream), nil).Receive(&Hello{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v, want %q", stream, err, want)
		}
	}
}

func TestAFramePastTheLimitIsNotWritten(t *testing.T) {
	var stream bytes.Buffer
	blobs, blob := make([][]byte, 2048), make([]byte, 1<<20)
	for i := range blobs {
		blobs[i] = blob
	}
	if err := NewConn(nil, &stream).Send(Hello{}, blobs...); !errors.Is(err, ErrTooLarge) || stream.Len() > 0 {
		t.Errorf("%v after %d bytes", err, stream.Len())
	}
}
