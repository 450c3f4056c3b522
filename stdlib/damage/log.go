package damage

import (
	"sync"

	"github.com/tev/tev/stdlib/table"
	"github.com/tev/tev/stdlib/value"
)

// Log is what one input's corruptions hit: `defects.INPUT`. K is the type of the rows' key, or [NoKey].
// In its methods an empty corruption or path stands for all of them.
type Log[K comparable] struct {
	Hits []*Hits[K]

	indexOnce sync.Once
	views     map[[2]string]*view[K]
}

// NoKey stands for the key of rows that have none, or one of several columns.
type NoKey = value.Optional[bool]

// Hits is what one corruption did to one file.
type Hits[K comparable] struct {
	_          [1]byte
	Path       string
	Corruption string
	Count      int64
	Keys       []K
}

// Describe implements [table.Described].
func (*Hits[K]) Describe() (string, []table.Column) {
	return "hits", []table.Column{{Name: "path"}, {Name: "corruption"}, {Name: "count"}, {Name: "keys"}}
}

// Recorder is a [Log] of any key type.
type Recorder interface {
	Record(*Damaged)
	// State points at what must be sealed.
	State() any
	// CopyFrom fills a new log from one of the same type, as if the named corruption had hit nothing.
	CopyFrom(other Recorder, except string)
}

// State implements [Recorder].
func (l *Log[K]) State() any { return &l.Hits }

// CopyFrom implements [Recorder].
func (l *Log[K]) CopyFrom(other Recorder, except string) {
	l.Hits = value.Map(other.(*Log[K]).Hits, func(hits *Hits[K]) *Hits[K] {
		return value.If(hits.Corruption == except, &Hits[K]{Path: hits.Path, Corruption: except}, hits)
	})
}

// Record implements [Recorder].
func (l *Log[K]) Record(file *Damaged) {
	_, keyless := any(l).(*Log[NoKey])
	l.Hits = append(l.Hits, &Hits[K]{Path: file.Path})
	for _, applied := range file.Applied {
		hits := &Hits[K]{Path: file.Path, Corruption: applied.Name, Count: int64(applied.Count)}
		if rows := file.Parts[applied.Part].Table.Type; !keyless {
			hits.Keys = value.Map(applied.Hit, func(row table.Row) K { return *(*K)(rows.Columns[rows.Keys[0]].Cell(row)) })
		}
		l.Hits = append(l.Hits, hits)
	}
}

// Count is how many rows, or for a corruption of the header how many columns, were hit.
func (l *Log[K]) Count(corruption, path string) (count int64) {
	for _, hits := range l.view(corruption, path).hits {
		count += hits.Count
	}
	return count
}

// Keys lists the keys of the rows that were hit, each once.
func (l *Log[K]) Keys(corruption, path string) []K { return l.view(corruption, path).merged().keys }

// Has reports whether a key is among [Log.Keys].
func (l *Log[K]) Has(corruption, path string, key K) bool {
	_, has := l.view(corruption, path).merged().set[key]
	return has
}

type view[K comparable] struct {
	hits      []*Hits[K]
	mergeOnce sync.Once
	keys      []K
	set       map[K]struct{}
}

func (l *Log[K]) view(corruption, path string) *view[K] {
	l.indexOnce.Do(l.index)
	v := l.views[[2]string{corruption, path}]
	if v == nil && path != "" {
		value.Fail("the input has no file %s", path)
	}
	if v == nil {
		return &view[K]{}
	}
	return v
}

func (l *Log[K]) index() {
	l.views = map[[2]string]*view[K]{}
	for _, hits := range l.Hits {
		for _, name := range [][2]string{{hits.Corruption, hits.Path}, {hits.Corruption, ""}, {"", hits.Path}, {"", ""}} {
			if l.views[name] == nil {
				l.views[name] = &view[K]{}
			}
			l.views[name].hits = append(l.views[name].hits, hits)
		}
	}
}

func (v *view[K]) merged() *view[K] {
	v.mergeOnce.Do(func() {
		v.set = map[K]struct{}{}
		for _, hits := range v.hits {
			for _, key := range hits.Keys {
				if _, seen := v.set[key]; !seen {
					v.set[key], v.keys = struct{}{}, append(v.keys, key)
				}
			}
		}
	})
	return v
}
