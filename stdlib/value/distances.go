package value

// Distances gives the fewest edges from start to each node that it reaches, itself included.
// A node that is no key of edges has none. The work grows with what is reached, not with the graph.
func Distances[K comparable](edges map[K][]K, start K) map[K]int64 {
	distances := map[K]int64{start: 0}
	for queue := []K{start}; len(queue) > 0; queue = queue[1:] {
		for _, next := range edges[queue[0]] {
			if _, seen := distances[next]; !seen {
				distances[next] = distances[queue[0]] + 1
				queue = append(queue, next)
			}
		}
	}
	return distances
}
