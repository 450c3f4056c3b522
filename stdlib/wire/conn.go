package wire

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// The limits on one frame. They are checked before anything is allocated.
const (
	MaxMessageBytes = 64 << 20
	MaxBlobs        = 1 << 20
	MaxFrameBytes   = 2<<30 - 1
)

// magic opens each frame, so that stray output is not taken for a length.
const magic = "tev\x00"

// Conn exchanges frames, each a JSON message and any number of blobs. It is not safe for concurrent use.
//
// A frame is the magic, the number of sections, each section's length, then the
// sections: the message first. Numbers are little-endian uint32s.
type Conn struct {
	in  *bufio.Reader
	out *bufio.Writer
}

// BufferBytes is the size of a [Conn]'s buffers. A longer write is of the sender's own memory.
const BufferBytes = 64 << 10

// NewConn frames a stream. Small frames take one write, and large blobs bypass the buffers.
func NewConn(in io.Reader, out io.Writer) *Conn {
	return &Conn{bufio.NewReaderSize(in, BufferBytes), bufio.NewWriterSize(out, BufferBytes)}
}

// ErrTooLarge marks a frame past the limits. When Send returns it, nothing was written.
var ErrTooLarge = errors.New("the message is too large")

// Send writes one frame.
func (c *Conn) Send(message any, blobs ...[]byte) error {
	text, err := json.Marshal(message)
	if err != nil {
		return err
	}
	sections := append([][]byte{text}, blobs...)
	header := binary.LittleEndian.AppendUint32([]byte(magic), uint32(len(sections)))
	var total int64
	for _, section := range sections {
		header = binary.LittleEndian.AppendUint32(header, uint32(len(section)))
		total += int64(len(section))
	}
	if err := checkLimits(int64(len(text)), int64(len(blobs)), total); err != nil {
		return err
	}
	_, _ = c.out.Write(header) // Flush reports the first error
	for _, section := range sections {
		_, _ = c.out.Write(section)
	}
	return c.out.Flush()
}

// Receive reads one frame into message. Each blob is non-nil and the caller's to keep.
// The error is io.EOF only when the stream ends between frames.
func (c *Conn) Receive(message any) ([][]byte, error) {
	if _, err := c.in.Peek(1); err != nil {
		return nil, err
	}
	lengths, err := c.readHeader()
	if err != nil {
		return nil, err
	}
	sections := make([][]byte, len(lengths))
	for i, length := range lengths {
		if sections[i], err = c.read(length); err != nil {
			return nil, err
		}
	}
	if err := json.Unmarshal(sections[0], message); err != nil {
		return nil, fmt.Errorf("decoding a message: %w", err)
	}
	return sections[1:], nil
}

func (c *Conn) readHeader() (lengths []int64, err error) {
	start, err := c.read(int64(len(magic)) + 4)
	if err != nil {
		return nil, err
	}
	count := int64(binary.LittleEndian.Uint32(start[len(magic):]))
	if string(start[:len(magic)]) != magic || count == 0 {
		return nil, fmt.Errorf("expected a message, but read %q", start)
	}
	if err := checkLimits(0, count-1, 0); err != nil {
		return nil, err
	}
	encoded, err := c.read(4 * count)
	if err != nil {
		return nil, err
	}
	var total int64
	for ; len(encoded) > 0; encoded = encoded[4:] {
		length := int64(binary.LittleEndian.Uint32(encoded))
		lengths, total = append(lengths, length), total+length
	}
	return lengths, checkLimits(lengths[0], count-1, total)
}

func (c *Conn) read(length int64) ([]byte, error) {
	data := make([]byte, length)
	_, err := io.ReadFull(c.in, data)
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	return data, err
}

func checkLimits(message, blobs, total int64) error {
	switch {
	case message > MaxMessageBytes:
		return fmt.Errorf("%w: %d bytes of JSON, and the limit is %d", ErrTooLarge, message, MaxMessageBytes)
	case blobs > MaxBlobs:
		return fmt.Errorf("%w: %d files, and the limit is %d", ErrTooLarge, blobs, MaxBlobs)
	case total > MaxFrameBytes:
		return fmt.Errorf("%w: %d bytes in all, and the limit is %d", ErrTooLarge, total, MaxFrameBytes)
	}
	return nil
}
