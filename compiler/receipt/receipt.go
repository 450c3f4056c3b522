// Package receipt remembers, in the user's cache, what this build of tev made.
//
// A compile reuses a file only if it matches a receipt. A dataset's own
// manifest cannot vouch for it, since whoever changed the file could have
// changed that too. Losing receipts costs time and nothing else, so no
// function here fails.
package receipt

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/tev/tev/runtime/gobuild"
)

const maxIdle = 30 * 24 * time.Hour

// Book holds the receipts on one subject. Any number of goroutines and processes may share it.
type Book[T any] struct {
	path  string // "" without a cache
	lines map[string]json.RawMessage
}

type line struct {
	Key   string          `json:"key"`
	Value json.RawMessage `json:"value"`
}

// Open reads the book of a subject, which must spell out all else that its receipts depend on.
func Open[T any](subject string) *Book[T] {
	book := &Book[T]{lines: map[string]json.RawMessage{}}
	dir, err := folder()
	if err != nil {
		return book
	}
	book.path = filepath.Join(dir, fmt.Sprintf("%x", sha256.Sum256([]byte(thisBuild()+subject))))
	_ = os.Chtimes(book.path, time.Now(), time.Now())
	text, _ := os.ReadFile(book.path)
	for text := range bytes.Lines(text) {
		var l line
		if json.Unmarshal(text, &l) == nil { // a kill may have torn a line
			book.lines[l.Key] = l.Value
		}
	}
	return book
}

// Get finds a receipt that was in the book when it was opened.
func (b *Book[T]) Get(key string) (value T, ok bool) {
	err := json.Unmarshal(b.lines[key], &value)
	return value, err == nil
}

// Put adds a receipt, for whoever opens the book next.
func (b *Book[T]) Put(key string, value T) {
	encoded, err := json.Marshal(value)
	if err != nil || bytes.Equal(encoded, b.lines[key]) {
		return
	}
	text, _ := json.Marshal(line{key, encoded})
	if file, err := os.OpenFile(b.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.Write(append([]byte("\n"), text...))
		_ = file.Close()
	}
}

// folder also forgets the books that have long gone unused.
func folder() (string, error) {
	dir, err := gobuild.CacheDir("receipts")
	if err != nil {
		return "", err
	}
	swept.Do(func() {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > maxIdle {
				_ = os.Remove(filepath.Join(dir, entry.Name()))
			}
		}
	})
	return dir, nil
}

var swept sync.Once

// thisBuild tells builds of tev apart, since a version number stays the same while gates change.
var thisBuild = sync.OnceValue(func() string {
	path := "/proc/self/exe" // still there if tev was installed again meanwhile
	if runtime.GOOS != "linux" {
		path, _ = os.Executable()
	}
	file, err := os.Open(path)
	if err != nil {
		return rand.Text()
	}
	defer func() { _ = file.Close() }()
	// The linker puts the build ID, a hash of the whole program, within its first pages.
	head := crc32.NewIEEE()
	if _, err := io.CopyN(head, file, 1<<20); err != nil {
		return rand.Text()
	}
	size, _ := file.Seek(0, io.SeekEnd)
	return fmt.Sprint(head.Sum32(), " ", size, " ")
})
