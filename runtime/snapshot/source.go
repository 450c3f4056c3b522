package snapshot

import "embed"

// Source is this package's code, from which the shim can be built with no checkout.
//
//go:embed read.go folder.go watch.go writers_linux.go
var Source embed.FS
