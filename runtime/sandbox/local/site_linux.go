package local

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
)

// A site is what this process keeps on the host while it has any sandbox: a
// private folder of stages, cgroups named after that folder, and a janitor
// that removes both if the process is killed.
type site struct {
	dir     string
	stages  *stages
	cgroups *cgroups
	janitor *exec.Cmd
	users   int
}

var (
	siteMu      sync.Mutex
	currentSite *site
)

// janitorScript takes the folder and the prefixes of the cgroups. A cgroup can
// be removed only once the kernel has ended its processes.
const janitorScript = `trap '' HUP INT TERM
read -r _
rm -rf -- "$1"
[ -n "$2" ] || exit
for cgroup in "$2"-[0-9]* ${3:+"$3"-[0-9]*}; do
	tries=0
	while [ -d "$cgroup" ] && ! rmdir -- "$cgroup" && [ $((tries += 1)) -lt 600 ]; do sleep 0.1; done
done`

func joinSite() (*site, error) {
	siteMu.Lock()
	defer siteMu.Unlock()
	if currentSite == nil {
		s, err := openSite()
		if err != nil {
			return nil, err
		}
		currentSite = s
	}
	currentSite.users++
	return currentSite, nil
}

func openSite() (*site, error) {
	dir, err := filepath.Abs(os.TempDir())
	if err == nil {
		dir, err = os.MkdirTemp(dir, "tev-sandbox-")
	}
	if err != nil {
		return nil, fmt.Errorf("%w: set TMPDIR to a writable folder", err)
	}
	s := &site{dir: dir, stages: &stages{root: dir, live: map[string]*stage{}}, cgroups: findCgroups(filepath.Base(dir))}
	s.janitor = exec.Command("/bin/sh", "-c", janitorScript, "tev-janitor", dir, s.cgroups.prefix, s.cgroups.cpuPrefix)
	s.janitor.Dir, s.janitor.Env = "/", []string{"PATH=/usr/bin:/bin"}
	s.janitor.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of a signal to our group
	// It sets to work when its input ends, which only our death brings about.
	if _, err = s.janitor.StdinPipe(); err == nil {
		err = s.janitor.Start()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting the sandboxes' janitor: %w", err), s.cgroups.close(), os.Remove(dir))
	}
	return s, nil
}

func (s *site) leave() error {
	siteMu.Lock()
	defer siteMu.Unlock()
	if s.users--; s.users > 0 {
		return nil
	}
	currentSite = nil
	_ = s.janitor.Process.Kill()
	_ = s.janitor.Wait()
	return errors.Join(s.cgroups.close(), os.RemoveAll(s.dir))
}
