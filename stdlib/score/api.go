// Package score gives partial credit, for nodes.
package score

import "github.com/tev/tev/stdlib/table"

type Notes struct{}
type Result struct{ Precision, Recall, F1 float64 }

func Match(n *Notes, got, want *table.Table) Result { panic("not written yet") }
func MatchBy[R any](n *Notes, got, want *table.Table, columns []int, test func(g, w *R) bool) Result {
	panic("not written yet")
}
func MatchRecord(n *Notes, got, want *table.Table) Result { panic("not written yet") }
func Share[T any](n *Notes, of *table.Table, items []T, test func(T) bool) float64 {
	panic("not written yet")
}
func Valid(t *table.Table) *table.Table              { panic("not written yet") }
func Readable(n *Notes, parts ...*table.Table) bool  { panic("not written yet") }
func Schema(n *Notes, parts ...*table.Table) float64 { panic("not written yet") }
