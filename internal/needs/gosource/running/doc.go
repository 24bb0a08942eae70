// Package running has only tests. They let running programs judge the source analyser: each is
// generated, has its RBAC narrowed by fix, and then runs under that RBAC against a real API server.
//
// Plain go test runs a small set that uses every part of the generator. For more:
//
//	go test ./internal/needs/gosource/running -v -timeout=1h -programs=2000 -seed=1
//
// A seed gives one program, so -programs=1 -seed=N repeats a failure. -keep=DIR keeps every
// program with its install and the RBAC that it ran under. -wide leaves out fix, to test new parts.
package running
