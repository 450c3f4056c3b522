// Tev-shim is PID 1 of a sandbox. Install it beside tev, which starts it.
package main

import (
	"os"

	"github.com/tev/tev/runtime/shim/server"
)

func main() { os.Exit(server.Main(os.Args[1:])) }
