package answer

import (
	"context"

	"leastwise/internal/load"
)

// AppliedReader reads the manifests at a path. It also returns the namespace that the user chose for them, or "".
type AppliedReader func(ctx context.Context, path string, progress func(string)) (*load.Input, string, error)
