package record

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/tev/tev/runtime/jsonl"
)

// Writer appends to a file. Many goroutines may share one, and many processes one file.
type Writer struct {
	mu   sync.Mutex
	file *os.File
	lost error // the first failure
}

// opening is how every line begins.
var opening = []byte(`{"format":`)

// Open makes the file if it is absent, and refuses one that holds something else.
func Open(path string) (*Writer, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return nil, fmt.Errorf("cannot record episodes: %w", err)
	}
	head := make([]byte, len(opening))
	n, _ := file.ReadAt(head, 0) // a short file may be a first line that was cut
	first, _, _ := bytes.Cut(head[:n], []byte("\n"))
	ours := n == 0 || len(first) > 0 && bytes.HasPrefix(opening, first)
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() || !ours {
		return nil, errors.Join(fmt.Errorf("%s is not a file of episode records: name a new file, or one that holds them", path), file.Close())
	}
	return &Writer{file: file}, nil
}

// Append sets the entry's format and writes it. Once it has returned, the line outlives a kill.
func (w *Writer) Append(entry Entry) error {
	entry.Format = Format
	size := 64 << 10
	for _, output := range entry.Outputs {
		size += base64.StdEncoding.EncodedLen(len(output.Data))
	}
	text := bytes.NewBuffer(append(make([]byte, 0, size+size/2), '\n')) // the encoder moves to another once it nears the end
	err := jsonl.EncodeTo(text, entry)
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil {
		err = w.append(append(text.Bytes(), '\n'))
	}
	if err != nil {
		err = fmt.Errorf("episode %s was not recorded: %w", entry.EpisodeID, err)
	}
	w.lost = cmp.Or(w.lost, err)
	return err
}

// append takes a line with an end before it too, which is written only where the file lacks one.
func (w *Writer) append(line []byte) error {
	// A file system without locks still appends each write whole, which is enough but for a kill.
	fd := int(w.file.Fd())
	for unix.Flock(fd, unix.LOCK_EX) == unix.EINTR {
	}
	defer func() { _ = unix.Flock(fd, unix.LOCK_UN) }()

	info, err := w.file.Stat()
	if err != nil {
		return err
	}
	last := []byte{'\n'}
	if info.Size() > 0 {
		if _, err := w.file.ReadAt(last, info.Size()-1); err != nil {
			return err
		}
	}
	if last[0] == '\n' { // unless a writer was killed, or ran out of disk
		line = line[1:]
	}
	_, err = w.file.Write(line)
	return err
}

// Close puts the file on disk, and reports the first episode that was not recorded.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return errors.Join(w.lost, w.file.Sync(), w.file.Close())
}
