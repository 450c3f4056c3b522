//go:build !linux

package snapshot

const noAccessTime = 0

// writesWillShow has no way to rule out a writable mapping here, so the
// watcher compares contents every time.
func writesWillShow(int) bool { return false }
