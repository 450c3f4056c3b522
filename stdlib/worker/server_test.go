package worker

import (
	"bytes"
	"errors"
	"reflect"
	"testing"

	"github.com/tev/tev/stdlib/grade"
	"github.com/tev/tev/stdlib/value"
	"github.com/tev/tev/stdlib/wire"
)

func TestServe(t *testing.T) {
	program := Program{
		Generate: func(wire.Generate, func(wire.Run, []byte) []byte) (*wire.Task, [][]byte, *wire.Failure) {
			return nil, nil, &wire.Failure{Message: "a tie", Unlucky: true}
		},
		Load: func(state []byte) (*grade.Rubric, error) {
			switch string(state) {
			case "cut":
				return nil, errors.New("the state is cut short")
			case "failing":
				value.Fail("overflow")
			}
			return &grade.Rubric{}, nil
		},
	}
	graded := wire.Reply{Verdict: &wire.Verdict{Nodes: map[string]wire.NodeScore{}, Checks: map[string]wire.CheckResult{}}}
	resend := wire.Reply{Resend: &wire.Resend{State: true}}
	ask := func(task string, sendState bool) wire.Request {
		return wire.Request{Grade: &wire.Grade{Task: task, SendState: sendState}}
	}
	steps := []struct {
		request wire.Request
		blob    string
		want    wire.Reply
	}{
		{ask("a", false), "", resend},
		{ask("a", true), "good", graded},
		{ask("a", false), "", graded},
		{ask("b", true), "cut", failure(errors.New("the state is cut short"))},
		{ask("b", true), "failing", failure(errors.New("overflow"))},
		{ask("b", true), "", failure(errors.New("the request announces 1 blobs and has 0"))},
		{ask("b", true), "good", graded},
		{ask("a", false), "", resend}, // there is room for one task
		{wire.Request{Generate: &wire.Generate{}}, "", wire.Reply{Failure: &wire.Failure{Message: "a tie", Unlucky: true}}},
		{wire.Request{}, "", failure(errors.New("the request is of a kind that this program does not know"))},
	}
	var requests, replies bytes.Buffer
	host := wire.NewConn(&replies, &requests)
	for _, step := range steps {
		if err := host.Send(step.request, bytes.Fields([]byte(step.blob))...); err != nil {
			t.Fatal(err)
		}
	}
	if err := newServer(program, 1, 1).serve(wire.NewConn(&requests, &replies)); err != nil {
		t.Fatal(err)
	}
	for i, step := range steps {
		var reply wire.Reply
		if _, err := host.Receive(&reply); err != nil || !reflect.DeepEqual(reply, step.want) {
			t.Errorf("step %d: %+v, %v", i, reply, err)
		}
	}
}
