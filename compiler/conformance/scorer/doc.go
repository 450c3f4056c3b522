// Package scorer holds only tests and a benchmark. They run a generated
// row-by-row scorer beside the same test in cel-go and in plain Go.
package scorer
