package local

import "testing"

func TestMemoryCgroup(t *testing.T) {
	const (
		v1     = "40 36 0:36 / /cg/memory rw - cgroup cgroup rw,memory\n41 36 0:37 / /cg/pids rw - cgroup cgroup rw,pids\n"
		v2     = "46 36 0:42 / /cg rw shared:4 - cgroup2 cgroup2 rw\n"
		nested = "40 36 0:36 /docker/1 /cg/memory rw - cgroup cgroup rw,cpu,memory\n"
	)
	for _, test := range []struct {
		membership, mounts, dir string
		v2                      bool
	}{
		{"0::/user.slice/a\n", v2, "/cg/user.slice/a", true},
		{"8:pids:/p\n4:memory:/m\n0::/u\n", v2 + v1, "/cg/memory/m", false},
		{"4:cpu,memory:/docker/1/job\n", nested, "/cg/memory/job", false},
		{"4:cpu,memory:/docker/12\n", nested, "", false},
		{"0::/../outside\n", v2, "", false},
		{"", v1, "", false},
	} {
		if dir, v2 := ownCgroup("memory", test.membership, test.mounts); dir != test.dir || v2 != test.v2 {
			t.Errorf("%q: got %q, %v; want %q, %v", test.membership, dir, v2, test.dir, test.v2)
		}
	}
}
