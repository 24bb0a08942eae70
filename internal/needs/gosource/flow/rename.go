package flow

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// This file is for the stores that change the kind or the identity of an object whose content is in a
// library's memory. Which object that is was lost, so they count for all such objects.

// identityFields are the paths of keys to them in an unstructured object.
var identityFields = []string{"apiVersion", "kind", "metadata/name", "metadata/namespace"}

func (m *Machine) rename(field string) {
	m.add(m.part(m.renamed, path.Base(field)), m.unexpected(m.unknown))
}

// setNested notes a store into an unstructured object's content that may change its kind or identity.
func (r *run) setNested(paths Set) {
	for _, keys := range r.join(paths) {
		known := keys.Kind == Const
		if !known && strings.Contains(keys.Prefix(), "/") && !strings.HasPrefix(keys.Prefix(), "metadata/") {
			continue
		}
		for _, field := range identityFields {
			if !known || strings.HasPrefix(field+"/", keys.Text+"/") {
				r.rename(field)
			}
		}
	}
}

// Renamed returns what the program may write to one of those fields of any unstructured object.
func (m *Machine) Renamed(field string) Set { return m.read(m.part(m.renamed, field)) }

// noteRenaming looks at a store into a map that may be a part of an unstructured object.
func (r *run) noteRenaming(site *ssa.MapUpdate, maps, keys Set) {
	if !isAny(site.Value.Type()) || !slices.ContainsFunc(maps, isLibraryMemory) {
		return
	}
	for _, key := range keys {
		for _, field := range identityFields {
			if key.Kind == Const && slices.Contains(strings.Split(field, "/"), key.Text) || key.Kind != Const && isUnstructuredContent(site.Map) {
				r.rename(field)
			}
		}
	}
}

func isUnstructuredContent(v ssa.Value) bool {
	load, ok := v.(*ssa.UnOp)
	if !ok {
		return false
	}
	address, ok := load.X.(*ssa.FieldAddr)
	return ok && IsNamed(address.X.Type(), "Unstructured")
}

// renameApplied looks at a store into a field of an apply configuration.
func (m *Machine) renameApplied(field string) {
	for _, name := range []string{"Name", "Namespace"} {
		if field == name || field == "ObjectMetaApplyConfiguration" {
			m.rename(strings.ToLower(name))
		}
	}
	if field == "OwnerReferences" || field == "ObjectMetaApplyConfiguration" {
		m.add(m.owned, m.unknown)
	}
}
