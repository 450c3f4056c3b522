package jsonl

import (
	"bufio"
	"encoding/json/v2"
	"fmt"
	"io"
	"os"
	"sync"
)

const maxFileBytes = 256 << 20

var buffers = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, 64<<10) }}

// ReadFile gives read a file's text, from UTF-8 or whatever a byte order mark says. An error names the file.
func ReadFile(path string, read func(io.Reader) error) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	} else if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return fmt.Errorf("%s is not a plain file of at most %d MiB", path, maxFileBytes>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	buffer := buffers.Get().(*bufio.Reader)
	defer buffers.Put(buffer)
	buffer.Reset(file)
	if err := read(asUTF8(buffer)); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// DecodeFile is [Decode] for a whole file.
func DecodeFile(path string, value any) error {
	return ReadFile(path, func(text io.Reader) error { return explain(json.UnmarshalRead(text, value, lenient)) })
}
