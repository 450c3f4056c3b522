// Package local runs sandboxes in Linux namespaces, on the host's own /usr.
// It needs no daemon, image or privilege. A set-up step that fails is an
// error, never a weaker sandbox. docs/sandbox.md lists the safeguards.
package local

// Options configure the back end.
type Options struct {
	// MountRO lists further host folders to show read-only at the same paths.
	// Their bin folders come first on PATH.
	MountRO []string
}
