package wire

import (
	"encoding/binary"
	"errors"
	"hash/maphash"
	"io"
)

// A container engine relays a stream slowly, and a command often changes little of a large file. So such
// a frame goes as a patch on the last one that did: its length with patchFlag, a byte for each block that
// says whether the block follows, and those blocks. The others are as they were.
const (
	patchFlag     = 1 << 31
	blockBytes    = 4096
	minPatchBytes = 16 * blockBytes
)

// SendChanges is [Conn.Send] for frames that may be much like earlier ones.
func (c *Conn) SendChanges(message any, frames ...[]byte) error {
	return c.send(message, frames, func(frame []byte) {
		if len(frame) < minPatchBytes {
			c.writeFrame(frame)
		} else {
			c.writePatch(frame)
		}
	})
}

// writePatch keeps only hashes, so that an idle shim holds no copy. No command can learn their seed.
func (c *Conn) writePatch(frame []byte) {
	follows := make([]byte, blocksIn(frame))
	hashes := make([]uint64, len(follows))
	for i := range hashes {
		if hashes[i] = maphash.Bytes(c.seed, blocks(frame, i, i+1)); i >= len(c.sent) || hashes[i] != c.sent[i] {
			follows[i] = 1
		}
	}
	c.sent = hashes
	_, _ = c.w.Write(binary.BigEndian.AppendUint32(nil, uint32(len(frame))|patchFlag))
	_, _ = c.w.Write(follows)
	for from, to := 0, 0; from < len(follows); from = to {
		if to = endOfRun(follows, from); follows[from] != 0 {
			_, _ = c.w.Write(blocks(frame, from, to))
		}
	}
}

func (c *Conn) readPatch(frame []byte) error {
	follows := make([]byte, blocksIn(frame))
	if _, err := io.ReadFull(c.r, follows); err != nil {
		return err
	}
	for from, to := 0, 0; from < len(follows); from = to {
		to = endOfRun(follows, from)
		if run := blocks(frame, from, to); follows[from] != 0 {
			if _, err := io.ReadFull(c.r, run); err != nil {
				return err
			}
		} else if copy(run, blocks(c.received, from, to)) < len(run) {
			return errors.New("a patch on data that was never sent")
		}
	}
	c.received = frame
	return nil
}

func blocksIn(data []byte) int { return (len(data) + blockBytes - 1) / blockBytes }

func blocks(data []byte, from, to int) []byte {
	return data[min(from*blockBytes, len(data)):min(to*blockBytes, len(data))]
}

func endOfRun(marks []byte, from int) int {
	to := from + 1
	for to < len(marks) && marks[to] == marks[from] {
		to++
	}
	return to
}
