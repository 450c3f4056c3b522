package worker

import (
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// useHugePages asks for huge pages under the next so many bytes of the heap, on systems that give them only
// when asked. Grading fills fresh memory and reads it in no order, so small pages cost it a fault for each
// 4 KiB and a page walk for most rows. The advice outlives the slice, whose place the heap reuses first.
func useHugePages(bytes int) {
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_DATA, &limit) != nil || limit.Cur < 2*uint64(bytes) {
		return // under an inherited limit, even memory that is never touched counts
	}
	_ = unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) // small pages are only slower
	debug.FreeOSMemory()
}
