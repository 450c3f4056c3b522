package gobuild

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

const (
	maxCacheBytes = 1 << 30
	maxIdle       = 30 * 24 * time.Hour
	minIdle       = time.Hour // a path that Build returned stays good this long
)

type cache struct {
	root     string
	programs string
}

// CacheDir returns a folder of the given name beside the cached programs, and
// makes it if need be. What goes in it is the caller's to evict.
func CacheDir(name string) (string, error) {
	c, err := openCache()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(c.root, name)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", cacheError(err)
	}
	return dir, nil
}

func openCache() (cache, error) {
	if root := os.Getenv("TEV_CACHE"); root != "" {
		return cacheAt(root)
	}
	if home, err := os.UserCacheDir(); err == nil {
		if c, err := cacheAt(filepath.Join(home, "tev")); err == nil {
			return c, nil
		}
	}
	// Anyone could have made this folder, and we run what is in it.
	root := filepath.Join(os.TempDir(), fmt.Sprint("tev-cache-", os.Geteuid()))
	_ = os.Mkdir(root, 0o700)
	info, err := os.Lstat(root)
	if err != nil {
		return cache{}, cacheError(err)
	}
	if !info.IsDir() || info.Mode()&0o077 != 0 || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
		return cache{}, cacheError(fmt.Errorf("%s is not a private folder of this user", root))
	}
	return cacheAt(root)
}

func cacheAt(root string) (cache, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return cache{}, cacheError(err)
	}
	c := cache{root: root, programs: filepath.Join(root, "programs")}
	if err := os.MkdirAll(c.programs, 0o700); err != nil {
		return cache{}, cacheError(err)
	}
	return c, nil
}

func cacheError(err error) error {
	return fmt.Errorf("cannot use the build cache: %w; set TEV_CACHE to a writable folder", err)
}

// markUsed reports whether the program exists, and postpones its eviction.
func markUsed(program string) bool {
	now := time.Now()
	_ = os.Chtimes(program, now, now) // a read-only cache still serves hits
	info, err := os.Stat(program)
	return err == nil && info.Size() > 0
}

// evict removes what killed builds left, programs long unused, and the least
// recently used ones beyond the budget. Failures wait for the next build.
func (c cache) evict(budget int64) {
	entries, _ := os.ReadDir(c.programs)
	var infos []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			infos = append(infos, info)
		}
	}
	slices.SortFunc(infos, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, info := range infos {
		budget -= info.Size()
		idle := time.Since(info.ModTime())
		if idle > maxIdle || idle > minIdle && (budget < 0 || info.IsDir()) {
			_ = os.RemoveAll(filepath.Join(c.programs, info.Name()))
		}
	}
}
