package kustomize

import (
	"cmp"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"

	"leastwise/internal/load"
	"leastwise/internal/load/tree"
)

// outline is where an object, its rules and its subjects stand in a text.
type outline struct {
	kind, namespace, name string
	role                  string
	line                  int
	rules, subjects       []entry
}

type entry struct {
	fields map[string]any
	line   int
}

// tracer finds built objects in the files that they came from.
type tracer struct {
	files  *fileSystem
	parser tree.Parser
	// written holds the outlines of each file that has been asked about.
	written map[string][]outline
}

func newTracer(files *fileSystem) *tracer {
	return &tracer{files: files, written: map[string][]outline{}}
}

func (t *tracer) stream(object *resource.Resource) (load.Stream, error) {
	origin, err := object.GetOrigin()
	if err != nil {
		return load.Stream{}, err
	}
	stream := load.Stream{Name: t.name(origin), Origin: load.FromKustomize, Lines: map[int]int{}}
	if stream.Text, err = withoutOrigin(object); err != nil {
		return load.Stream{}, err
	}
	// Definitions are most of the text of an install, and nothing cites their lines.
	if object.GetKind() != "CustomResourceDefinition" {
		for _, built := range t.outlines(stream.Text) {
			if source, found := original(built, t.outlinesOf(stream.Name)); found {
				stream.Lines[built.line] = source.line
				pair(built.rules, source.rules, stream.Lines, isUnchanged)
				pair(built.subjects, source.subjects, stream.Lines, isUnchanged)
				pair(built.subjects, source.subjects, stream.Lines, isRenamedAccount)
				stream.Shaped = t.files.overlay.mayChangeRBAC() && isPatched(built, source, stream.Lines)
			}
		}
	}
	return stream, nil
}

func withoutOrigin(object *resource.Resource) ([]byte, error) {
	if err := object.SetOrigin(nil); err != nil {
		return nil, err
	}
	return object.AsYAML()
}

// isPatched reports whether a built object has a role, a rule or a subject that the written one has not.
func isPatched(built, written outline, lines map[int]int) bool {
	isNew := func(e entry) bool { return lines[e.line] == 0 }
	isRenamed := strings.Contains(built.role, written.role) && built.name != written.name
	return built.role != written.role && !isRenamed ||
		slices.ContainsFunc(built.rules, isNew) || slices.ContainsFunc(built.subjects, isNew)
}

func (t *tracer) name(origin *resource.Origin) string {
	switch {
	case origin == nil:
		return t.files.path
	case origin.Repo != "":
		return origin.Repo + "//" + filepath.ToSlash(cmp.Or(origin.Path, origin.ConfiguredIn))
	default:
		path := t.files.root.Join(cmp.Or(origin.Path, origin.ConfiguredIn))
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			return t.files.display(resolved)
		}
		return origin.Path
	}
}

func (t *tracer) outlinesOf(name string) []outline {
	if _, known := t.written[name]; !known {
		t.written[name] = t.outlines(t.files.read[name].Text)
	}
	return t.written[name]
}

// outlines returns those before the first document that does not parse, which only costs lines.
func (t *tracer) outlines(text []byte) []outline {
	var outlines []outline
	_ = t.parser.YAML(text, 1, func(document tree.Value) error {
		for _, v := range append(slices.Collect(document.Get("items").Items()), document) {
			outlines = append(outlines, outline{
				kind: v.Get("kind").Text(), namespace: v.Get("metadata", "namespace").Text(), name: v.Get("metadata", "name").Text(),
				role: v.Get("roleRef", "name").Text(), line: v.Line(), rules: entries(v.Get("rules")), subjects: entries(v.Get("subjects")),
			})
		}
		return nil
	})
	return outlines
}

func entries(list tree.Value) []entry {
	var found []entry
	for item := range list.Items() {
		fields, _ := item.Any().(map[string]any)
		found = append(found, entry{fields, item.Line()})
	}
	return found
}

// original finds the one written object that a built one can have come from. Kustomize forgets an
// object's first name, but prefixes and suffixes keep it inside the new one.
func original(built outline, written []outline) (outline, bool) {
	candidates := slices.DeleteFunc(slices.Clone(written), func(w outline) bool { return w.kind != built.kind })
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, func(w outline) bool { return !strings.Contains(built.name, w.name) })
		longest := 0
		for _, w := range candidates {
			longest = max(longest, len(w.name))
		}
		candidates = slices.DeleteFunc(candidates, func(w outline) bool { return len(w.name) < longest })
	}
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, func(w outline) bool { return w.namespace != built.namespace })
	}
	if len(candidates) != 1 {
		return outline{}, false
	}
	return candidates[0], true
}

// pair gives each built entry that has no line yet that of the first unused written one that is
// the same. An entry that a patch added or changed has none.
func pair(built, written []entry, lines map[int]int, same func(built, written entry) bool) {
	used := map[int]bool{}
	for _, b := range built {
		used[lines[b.line]] = true
	}
	for _, b := range built {
		i := slices.IndexFunc(written, func(w entry) bool { return !used[w.line] && same(b, w) })
		if i >= 0 && lines[b.line] == 0 {
			lines[b.line], used[written[i].line] = written[i].line, true
		}
	}
}

func isUnchanged(built, written entry) bool { return reflect.DeepEqual(built.fields, written.fields) }

// isRenamedAccount allows for the prefix, suffix and namespace that a kustomization gives an account.
func isRenamedAccount(built, written entry) bool {
	builtName, _ := built.fields["name"].(string)
	writtenName, _ := written.fields["name"].(string)
	return built.fields["kind"] == "ServiceAccount" && written.fields["kind"] == "ServiceAccount" && strings.Contains(builtName, writtenName)
}
