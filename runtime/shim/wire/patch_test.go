package wire

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPatchesRebuildEveryFrame(t *testing.T) {
	var stream bytes.Buffer
	sender, receiver := NewConn(nil, &stream), NewConn(&stream, nil)
	pass := func(frame []byte) (cost int) {
		t.Helper()
		if err := sender.SendChanges(Reply{}, frame); err != nil {
			t.Fatal(err)
		}
		cost = stream.Len()
		if err := receiver.Receive(&Reply{}); err != nil {
			t.Fatal(err)
		}
		if got, err := receiver.Frame(len(frame)); err != nil || !bytes.Equal(got, frame) {
			t.Fatalf("a frame of %d bytes arrived changed: %v", len(frame), err)
		}
		return cost
	}
	random, data := rand.New(rand.NewPCG(1, 2)), make([]byte, 3*minPatchBytes)
	pass(data)
	data[blockBytes] = 1
	if cost := pass(data); cost > 2*blockBytes {
		t.Errorf("one changed byte took %d", cost)
	}
	for range 500 {
		for range random.IntN(4) {
			data[random.IntN(len(data))]++
		}
		pass(data[:max(0, random.IntN(len(data)/blockBytes)*blockBytes+random.IntN(3)-1)])
	}
}

func TestBadPatchesAreRefused(t *testing.T) {
	header := binary.BigEndian.AppendUint32(nil, 2*blockBytes|patchFlag)
	for name, c := range map[string]struct {
		rest  []byte
		limit int
	}{
		"on nothing":   {[]byte{0, 0}, 2 * blockBytes},
		"cut short":    {[]byte{1, 1, 'a'}, 2 * blockBytes},
		"over the cap": {bytes.Repeat([]byte{1}, 3*blockBytes), blockBytes},
	} {
		if _, err := NewConn(bytes.NewReader(slices.Concat(header, c.rest)), nil).Frame(c.limit); err == nil {
			t.Errorf("a patch %s was taken", name)
		}
	}
}
