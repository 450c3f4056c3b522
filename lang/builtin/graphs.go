package builtin

var graphs = []Function{
	total("graph.distances(map<K, list<K>>, K) map<K, int>", "value.Distances",
		"The fewest edges from a node to each that it reaches, given the nodes that each points at. Cycles are allowed, and a node that is no key points at none.",
		`graph.distances({"a": ["b"], "b": ["a", "c"]}, "a") == {"a": 0, "b": 1, "c": 2}`),
}
