// Package wire is the protocol between the host and tev-shim, over one held
// byte stream.
//
// A frame is a big-endian 32-bit length and that many bytes. A message is a
// frame of JSON. The host speaks first, and then they take turns:
//
//	Config, its entries         →  Ready
//	Request, a frame of command →  Reply, a frame for each file that has data
//	Request to renew, entries   →  Ready
//	Request to halt
//
// The frame of a large file that has changed comes as a patch; see patch.go.
//
// The shim exits when the stream ends. Every read takes a cap, because the
// agent may have taken over the other end.
package wire

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"hash/maphash"
	"io"
	"io/fs"
	"time"
)

// Version is what `tev-shim version` prints. Change it with the protocol, or
// with behaviour that the host relies on.
const Version = "tev-shim protocol 5"

// SubmitMarker ends an episode when it is a line of a command's stdout.
const SubmitMarker = "COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"

// Caps, in bytes.
const (
	MaxCommand = 8 << 20
	MaxMessage = 4 << 20
	MaxOutput  = 41_000 // 10,000 characters and the note of what was cut
	MaxProblem = 1024
)

// SpareThreads is what the shim needs beyond Config.Processes.
const SpareThreads = 32

// Config opens the conversation.
type Config struct {
	Dir     string   // where commands start, and the root of Outputs
	Env     []string // the exported variables of the first command
	Outputs []string
	Timeout time.Duration
	// Zero leaves these two limits to whoever started the shim.
	Memory    int64
	Processes int
	Jail      *Jail // if set, the shim is in new namespaces and must furnish them
	// Container says that the shim is root in a container, and must write the
	// entries that follow and then leave root.
	Container bool
	Entries   int
}

// An Entry is a file, folder or link for a container. Size bytes follow it,
// unframed. Names are bytes because they need not be UTF-8.
type Entry struct {
	Path, Link []byte
	Mode       fs.FileMode
	Size       int64
}

// FileTime is the time of a task's files, in Unix seconds: the start of 2020,
// since zip files cannot hold 1970.
const FileTime = 1577836800

// Own is the folder where the shim writes its scripts for bash, and in a container passwd and group.
const Own = "/.tev/etc"

// Jail describes the file system of a local sandbox. Paths are the host's.
type Jail struct {
	Stage      string // a folder that holds StageFiles and StageEmpty
	Mounts     []Mount
	Masks      []string // paths inside to cover with an empty folder
	Disk       int64
	BecomeUser bool // the shim starts as the host's root, unmapped, and must leave it
	Cgroup     bool // a cgroup caps the memory
}

// The folders of a stage. StageFiles holds "app" and perhaps "solution".
const (
	StageFiles = "files"
	StageEmpty = "empty"
)

// Writable lists the folders in which commands may write.
var Writable = []string{"/app", "/tmp", "/var/tmp", "/dev/shm", "/home/agent"}

// JailID is the user and group of everything inside a jail.
const JailID = 1000

// Mount shows a host file or folder read-only.
type Mount struct{ Source, Target string }

// Ready answers Config, and a Request to renew.
type Ready struct {
	Version string
	Error   string // set-up failed, and the shim exits
}

// Request runs the command that follows it, or else asks for every output.
type Request struct {
	Snapshot bool
	// Renew, if not 0, has a container's shim start afresh with so many entries, which follow in place of a command.
	Renew int `json:",omitempty"`
	// Halt has the shim kill every job. Nothing follows it, and it has no reply.
	Halt bool `json:",omitempty"`
}

// Reply answers a Request.
type Reply struct {
	Output    string // stdout, then stderr, cut to length
	ExitCode  int
	TimedOut  bool
	Submitted bool
	Files     []File
}

// File announces the state of one output. Unless it is missing or has a
// problem, a frame of data follows the Reply.
type File struct {
	Index   int // into Config.Outputs, ascending within a Reply
	Problem string
	Missing bool
}

// HasData reports whether a frame follows for the file.
func (f File) HasData() bool { return !f.Missing && f.Problem == "" }

// Conn is one end of the stream.
type Conn struct {
	r *bufio.Reader
	w *bufio.Writer

	// Of the last patched frame each way: the hashes of its blocks, and the frame itself.
	seed     maphash.Seed
	sent     []uint64
	received []byte
}

// NewConn buffers a stream.
func NewConn(r io.Reader, w io.Writer) *Conn {
	return &Conn{r: bufio.NewReader(r), w: bufio.NewWriter(w), seed: maphash.MakeSeed()}
}

// Send writes a message and the frames that follow it.
func (c *Conn) Send(message any, frames ...[]byte) error {
	return c.send(message, frames, c.writeFrame)
}

func (c *Conn) send(message any, frames [][]byte, write func(frame []byte)) error {
	text, err := json.Marshal(message)
	if err != nil {
		return err
	}
	c.writeFrame(text)
	for _, frame := range frames {
		write(frame)
	}
	return c.w.Flush() // which reports the first error of any write
}

func (c *Conn) writeFrame(frame []byte) {
	_, _ = c.w.Write(binary.BigEndian.AppendUint32(nil, uint32(len(frame))))
	_, _ = c.w.Write(frame)
}

// SendEntry writes a file's entry and its contents.
func (c *Conn) SendEntry(entry Entry, contents io.Reader) error {
	if err := c.Send(entry); err != nil {
		return err
	}
	if _, err := io.CopyN(c.w, contents, entry.Size); err != nil {
		return err
	}
	return c.w.Flush()
}

// Contents returns the bytes that follow an entry. Read them all.
func (c *Conn) Contents(entry Entry) io.Reader { return io.LimitReader(c.r, entry.Size) }

// Receive reads a message. It returns io.EOF if the stream ended before one.
func (c *Conn) Receive(message any) error {
	text, err := c.Frame(MaxMessage)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, message)
}

// Frame reads a frame of at most limit bytes. It must not be changed, since a later one may be built on it.
func (c *Conn) Frame(limit int) ([]byte, error) {
	var header [4]byte
	if _, err := io.ReadFull(c.r, header[:]); err != nil {
		return nil, err
	}
	word := binary.BigEndian.Uint32(header[:])
	size := word &^ patchFlag
	if int64(size) > int64(limit) {
		return nil, fmt.Errorf("a frame of %d bytes is over the cap of %d", size, limit)
	}
	frame := make([]byte, size)
	if word&patchFlag != 0 {
		return frame, c.readPatch(frame)
	}
	_, err := io.ReadFull(c.r, frame)
	return frame, err
}

// Pending reports whether bytes have been read ahead from the stream.
func (c *Conn) Pending() bool { return c.r.Buffered() > 0 }
