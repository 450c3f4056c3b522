//go:build !linux

package dataset

import "os"

func programInMemory(string, []byte) (file *os.File, path string, ok bool) { return nil, "", false }
