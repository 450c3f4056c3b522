// Package conformance holds only tests. They prove the expression language by
// the product's own path: a .tev source is checked, lowered to Go, built and run.
//
// The results are compared with the CEL conformance suite, with cel-go on
// random expressions, and with cases written in the language itself.
package conformance
