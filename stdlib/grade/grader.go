package grade

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/tev/tev/stdlib/grade/lru"
	"github.com/tev/tev/stdlib/renumber"
	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/wire"
)

// Cache keeps parsed outputs, and the outcomes of nodes and checks, for any number of graders.
type Cache struct {
	tables   *lru.Cache[cacheKey, [][]*table.Table]
	outcomes *lru.Cache[cacheKey, outcome]
}

// cacheKey names a unit, node or check of one task, with everything that its result depends on.
type cacheKey struct {
	grader *Grader
	id     int
	inputs string
}

// NewCache makes a cache of about so many bytes. Outcomes have their own share, so large tables never push them out.
func NewCache(bytes int64) *Cache {
	return &Cache{lru.New[cacheKey, [][]*table.Table](bytes - bytes/32), lru.New[cacheKey, outcome](bytes / 32)}
}

// Grader grades the files of one task. It is safe for concurrent use.
type Grader struct {
	judge  *Judge
	cache  *Cache
	units  [][]int // files that are read, renumbered and cached together
	unitOf []int

	mu       sync.Mutex
	versions map[int][]string // for each unit, the contents that may be cached, least recently used first
}

// New prepares a task for grading, and indexes its expected tables.
func New(r *Rubric, cache *Cache) (*Grader, error) {
	judge, err := NewJudge(r)
	if err != nil {
		return nil, err
	}
	files := make([][]renumber.Part, len(r.Outputs))
	for i, output := range r.Outputs {
		for _, part := range output.Parts {
			files[i] = append(files[i], renumber.Part{Name: part.Name, Want: part.Table})
			if len(part.Table.Type.Keys) > 0 {
				part.Table.Index()
			}
		}
	}
	g := &Grader{judge: judge, cache: cache, units: renumber.Units(files), unitOf: make([]int, len(files)), versions: map[int][]string{}}
	for unit, files := range g.units {
		for _, file := range files {
			g.unitOf[file] = unit
		}
	}
	return g, nil
}

// maxVersions is how many versions of one unit stay parsed: enough for a group of rollouts.
// Older ones have mostly been overwritten, and would only grow the heap.
const maxVersions = 16

// use notes that a version of a unit is cached and wanted, and drops one that this makes too old.
func (g *Grader) use(unit int, contents string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	versions := append(slices.DeleteFunc(g.versions[unit], func(v string) bool { return v == contents }), contents)
	if len(versions) > maxVersions {
		g.cache.tables.Delete(cacheKey{g, unit, versions[0]})
		versions = versions[1:]
	}
	g.versions[unit] = versions
}

// Release drops from the cache all that belongs to this grader.
func (g *Grader) Release() {
	mine := func(key cacheKey) bool { return key.grader == g }
	g.cache.tables.DeleteFunc(mine)
	g.cache.outcomes.DeleteFunc(mine)
}

// File is a file of the workspace. Data counts only if Sent. A file with no Hash is never cached.
type File struct {
	wire.File
	Data []byte
}

// Grade gives a reply with a verdict, or with the paths of files that were neither sent nor cached.
// Outputs that are not among the files are missing. Reading each may take readLimit.
func (g *Grader) Grade(files []File, strict bool, readLimit time.Duration) wire.Reply {
	r := newReading(g, files, readLimit)
	if unsent := r.recall(); unsent != nil {
		return wire.Reply{Resend: &wire.Resend{Paths: unsent}}
	}
	late := r.readRest()
	verdict := (&judgement{Judge: g.judge, tables: r.tables, recall: r.recallOutcome}).verdict(strict)
	return wire.Reply{Verdict: &verdict, Late: late}
}

// recallOutcome computes an outcome only if its files, or the scores that it needs, are new.
func (r *reading) recallOutcome(id int, s *sources, scores []wire.NodeScore, compute func() outcome) outcome {
	var inputs []byte
	for _, file := range s.files {
		contents := r.contents[r.unitOf[file]]
		if contents == "" {
			return compute()
		}
		inputs = append(inputs, contents...)
	}
	for _, node := range s.nodes {
		inputs = binary.LittleEndian.AppendUint64(inputs, math.Float64bits(scores[node].Gated))
	}
	key := cacheKey{r.Grader, id, string(inputs)}
	o, ok := r.cache.outcomes.Get(key)
	if !ok {
		o = compute()
		r.cache.outcomes.Put(key, o, entryBytes+int64(len(inputs)+len(o.reason)))
	}
	return o
}
