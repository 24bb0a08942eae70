// Package limit states how large an input may be. Each limit lies well above what real clusters
// hold, so that only a broken or hostile input meets it.
package limit

import (
	"errors"
	"fmt"
	"time"

	"leastwise/internal/diag"
)

// MiB is the unit that sizes are stated in.
const MiB = 1 << 20

// The limits.
const (
	// ObjectBytes bounds the text of one object. A List as a whole has no bound.
	ObjectBytes = 16 * MiB
	// ObjectValues bounds the keys and values in one object.
	ObjectValues = 1_000_000
	// Nesting bounds how deep lists and maps go.
	Nesting = 500
	// AliasValues bounds what the YAML aliases of one document expand to.
	AliasValues = 250_000
	// RolePermissions bounds the combinations of verb, group, resource and name in one role's rules.
	RolePermissions = 2_000_000
	// ChartBytes bounds a chart's unpacked size, its dependencies included.
	ChartBytes = 100 * MiB
	// RenderBytes and RenderTime bound the rendering of one chart or kustomization.
	RenderBytes = 320 * MiB
	RenderTime  = 30 * time.Second
	// RenderBytesPerByte is added to RenderBytes for each byte of a kustomization's manifests.
	RenderBytesPerByte = 100
	// Installs bounds the GitOps objects that are followed, and InstallDepth how deep they install each other.
	Installs     = 10_000
	InstallDepth = 16
	// ListPages and ListObjects bound one list from a server.
	ListPages   = 5_000
	ListObjects = 1_000_000
)

// ErrExceeded is in the chain of every error about a limit.
var ErrExceeded = errors.New("limit")

// Exceeded returns an error such as "exceeds the nesting limit of 500 levels".
func Exceeded(at diag.Position, name, amount string) *diag.Error {
	return diag.Errorf(at, "exceeds the %s %w of %s", name, ErrExceeded, amount)
}

// Size writes a number of bytes as the limits are stated.
func Size(bytes int) string { return fmt.Sprintf("%d MiB", bytes/MiB) }

// ObjectSize is the error for an object that starts at a line and is past ObjectBytes or ObjectValues.
func ObjectSize(line int) *diag.Error {
	return Exceeded(diag.Position{Line: line}, "object size", fmt.Sprintf("%s or %d values", Size(ObjectBytes), ObjectValues)).
		WithRemedy("no API server accepts an object this large; a List may be any size as JSON or as block-style YAML")
}

// RoleSize is the error for a rule at a line that takes a role past RolePermissions.
func RoleSize(line int, role string) *diag.Error {
	return Exceeded(diag.Position{Line: line}, "role size", fmt.Sprintf("%d permissions in %s", RolePermissions, role)).
		WithRemedy("a rule grants every combination of its verbs, groups, resources and names; give each group a rule of its own")
}

// RenderMemory is the error for a chart or kustomization that is past RenderBytes.
func RenderMemory(at diag.Position) *diag.Error {
	return Exceeded(at, "rendering memory", Size(RenderBytes)).
		WithRemedy("if it really is that large, render it with its own tool and pipe the result to -f -")
}

// TooDeep is the error for a value at a line that is past Nesting.
func TooDeep(line int) *diag.Error {
	return Exceeded(diag.Position{Line: line}, "nesting", fmt.Sprintf("%d levels", Nesting))
}

// AliasExpansion is the error for an alias at a line that takes its document past AliasValues or ObjectBytes.
func AliasExpansion(line int) *diag.Error {
	return Exceeded(diag.Position{Line: line}, "YAML alias expansion", fmt.Sprintf("%d values or %s", AliasValues, Size(ObjectBytes)))
}
