// Package edit carries a plan out on the text of manifests, in YAML or JSON. It replaces only the
// bytes that must change, so comments, layout, line breaks and encoding stay as they were, and
// what it adds is written in the style of its neighbours.
package edit

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"

	"leastwise/internal/diag"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/load"
	"leastwise/internal/snapshot"
	"leastwise/internal/textfile"
)

// File is a stream with a plan carried out.
type File struct {
	// Stream holds the new text, in the encoding of Original.
	load.Stream
	Original []byte

	before, after string
	// edits turn before into after.
	edits []udiff.Edit
	// rbac saves Diff from parsing before again. See rbacSpans.
	rbac map[int][]span
}

// Changed reports whether the plan touched the file.
func (f *File) Changed() bool { return f.before != f.after }

// Apply returns one File for each stream. installNamespace is that of the objects that name none.
// It fails if an object that the plan changes is in none of the streams.
func Apply(plan *narrow.Plan, streams []load.Stream, installNamespace string) ([]*File, error) {
	index := newPlanIndex(plan, installNamespace)
	files := make([]*File, len(streams))
	for i, stream := range streams {
		text, _ := stream.Decoded()
		files[i] = &File{Stream: stream, Original: stream.Text, before: string(text)}
		files[i].after, files[i].Lines = files[i].before, nil
	}
	// Of two definitions of a binding, the one in the first file by name gets the new objects.
	for _, file := range slices.SortedStableFunc(slices.Values(files), func(a, b *File) int { return strings.Compare(a.Name, b.Name) }) {
		if err := file.apply(index.in(file.Namespace)); err != nil {
			return nil, diag.Errorf(diag.Position{File: file.Name}, "cannot edit this text: %w", err)
		}
	}
	return files, index.checkAllFound()
}

func (f *File) apply(index *planIndex) (err error) {
	// Every line is given a break while it is edited, so that the last is like the others.
	text, addedBreak := f.before, ""
	if lineStart(text, len(text)) < len(text) {
		addedBreak = lineBreakAt(text, 0)
		text += addedBreak
	}
	editor := newEditor(index, text)
	f.rbac = rbacSpans(editor.objects)
	// Each round leaves fewer aliases, so this ends.
	for first := editor.expandAliases(editor.roots); len(first) > 0; first = editor.expandAliases(editor.roots) {
		if text, err = udiff.Apply(text, first); err != nil {
			return err
		}
		editor = newEditor(index, text)
	}
	maps.Copy(index.found, editor.found)
	if len(editor.edits) == 0 {
		return nil
	}
	after, err := udiff.Apply(text, editor.edits)
	if err != nil {
		return err
	}
	f.after, f.edits = strings.TrimSuffix(after, addedBreak), editor.edits
	if text != f.before {
		f.edits = udiff.Lines(f.before, f.after)
	}
	_, encode := f.Decoded()
	// UTF-16 that had no byte order mark gains one.
	if !bytes.HasSuffix(encode([]byte(f.before)), f.Original) {
		return errors.New("saving it in its current encoding would change other bytes; convert it to UTF-8")
	}
	f.Text = encode([]byte(f.after))
	if bytes.Count(f.Text, substitute) > bytes.Count(f.Original, substitute) && textfile.WideEncoding(f.Original) == nil {
		return errors.New("its current encoding lacks a character of the new text; convert it to UTF-8")
	}
	return nil
}

// substitute is what an encoding writes for a character that it lacks.
var substitute = []byte{encoding.ASCIISub}

// planIndex finds a plan's changes by object.
type planIndex struct {
	namespace string
	roles     map[identity]narrow.RoleChange
	bindings  map[identity]narrow.BindingChange
	// additions are under the binding that they follow.
	additions map[identity][]narrow.Addition
	// wanted lists the objects that must be found.
	wanted []*snapshot.Meta
	found  map[identity]bool
}

func newPlanIndex(plan *narrow.Plan, installNamespace string) *planIndex {
	index := &planIndex{
		namespace: cmp.Or(installNamespace, "default"), wanted: plan.Concerned(), found: map[identity]bool{},
		roles: map[identity]narrow.RoleChange{}, bindings: map[identity]narrow.BindingChange{}, additions: map[identity][]narrow.Addition{},
	}
	for _, change := range plan.Roles {
		index.roles[identityOf(&change.Role.Meta)] = change
	}
	for _, change := range plan.Bindings {
		index.bindings[identityOf(&change.Binding.Meta)] = change
	}
	for _, addition := range plan.Added {
		id := identityOf(&addition.Origin.Meta)
		index.additions[id] = append(index.additions[id], addition)
	}
	return index
}

// in returns the index for a stream that may have a namespace of its own.
func (p *planIndex) in(namespace string) *planIndex {
	index := *p
	index.namespace = cmp.Or(namespace, p.namespace)
	return &index
}

func (p *planIndex) checkAllFound() error {
	for _, meta := range p.wanted {
		if !p.found[identityOf(meta)] {
			return diag.Errorf(meta.Position, "cannot edit %s as it is written", meta.Title()).
				WithRemedy("give it an exact kind and a metadata.name, and write it in ordinary block or flow style")
		}
	}
	return nil
}

// parseMentioning parses the documents that contain a word. One that is too unusual to follow is left
// without roots, which matters only if it holds an object that must change.
func parseMentioning(text, word string) []*document {
	documents := splitDocuments(text)
	for _, d := range documents {
		if strings.Contains(text[d.start:d.end], word) && d.parse(text) != nil {
			d.roots = nil
		}
	}
	return documents
}
