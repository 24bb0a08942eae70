package infer

import (
	"cmp"
	"go/constant"
	"go/types"
	"os"
	"regexp"
	"slices"
	"strings"

	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/needs/gosource/program"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Resolver knows the resources that a cluster serves. A *snapshot.Catalog is one.
type Resolver interface {
	ForKind(group, kind string) (snapshot.APIResource, bool)
	Lookup(group, resource string) (snapshot.APIResource, bool)
	Called(name string) []snapshot.APIResource
	IsBuiltInGroup(group string) bool
}

// kinds maps kinds to resources: by the resolver, else by the markers on the program's API types,
// else by the usual plural.
type kinds struct {
	*flow.Machine
	resolver Resolver
	// declared holds the program's API types by group, and groups their groups.
	declared map[string][]*types.TypeName
	groups   map[*types.TypeName]string
	marked   map[*types.TypeName]target
	sources  map[string]string
	markers  markers
}

// markers find what generators read in comments and write in stripped bodies.
type markers struct {
	group, path, generated, clusterScoped, appliedVersion *regexp.Regexp
}

func newKinds(m *flow.Machine, resolver Resolver) *kinds {
	k := &kinds{
		Machine: m, resolver: resolver, declared: map[string][]*types.TypeName{}, groups: map[*types.TypeName]string{},
		marked: map[*types.TypeName]target{}, sources: map[string]string{},
		markers: markers{
			group:          regexp.MustCompile(`\+groupName=(\S*)`),
			path:           regexp.MustCompile(`\+(?:kubebuilder:resource:(?:\S*,)?path|resourceName)="?([a-z0-9-]+)`),
			generated:      regexp.MustCompile(`\+genclient|\+kubebuilder:(?:object:root|resource|subresource)`),
			clusterScoped:  regexp.MustCompile(`\+genclient:nonNamespaced|\+kubebuilder:resource:\S*scope="?Cluster`),
			appliedVersion: regexp.MustCompile(`WithAPIVersion\("(?:([^"/]*)/)?[^"]*"\)`),
		},
	}
	for _, p := range m.Packages {
		if !p.Read || p.Types == nil || flow.InMachinery(p.Types) {
			continue
		}
		for _, name := range p.Types.Scope().Names() {
			declared, ok := p.Types.Scope().Lookup(name).(*types.TypeName)
			if !ok || declared.IsAlias() || !flow.IsObject(declared.Type()) {
				continue
			}
			if group, known := k.groupOf(p, declared); known {
				k.groups[declared], k.declared[group] = group, append(k.declared[group], declared)
			}
		}
	}
	return k
}

// groupOf finds a type's group from its registration with a scheme, or else from its package.
func (k *kinds) groupOf(p *program.Package, declared *types.TypeName) (group string, known bool) {
	groups := k.Field(k.GroupVersions(declared), "Group")
	if i := slices.IndexFunc(groups, func(x flow.Member) bool { return x.Kind == flow.Const }); i >= 0 {
		return groups[i].Text, true
	}
	if name, ok := p.Types.Scope().Lookup("GroupName").(*types.Const); ok && name.Val().Kind() == constant.String {
		return constant.StringVal(name.Val()), true
	}
	for _, file := range p.Files {
		if marker := k.markers.group.FindStringSubmatch(k.source(file)); marker != nil {
			return marker[1], true
		}
	}
	return "", false
}

// source returns a file that has been parsed already, for its comments and stripped bodies.
func (k *kinds) source(file string) string {
	text, ok := k.sources[file]
	if !ok {
		data, _ := os.ReadFile(file) // without it, names are guessed
		text = strings.ReplaceAll(string(data), "\r", "")
		k.sources[file] = text
	}
	return text
}

func (k *kinds) sourceOf(declared types.Object) string {
	return k.source(k.Workspace.Fset.File(declared.Pos()).Name())
}

// ofType returns the resource that a Go type is for, or nil unless the type alone decides that.
func (k *kinds) ofType(t types.Type) []target {
	if subject := flow.SubjectOf(t); subject != nil {
		t = subject
	}
	declared := flow.Named(t)
	if declared == nil || flow.InMachinery(declared.Pkg()) {
		return nil
	}
	if kind, ok := strings.CutSuffix(declared.Name(), "ApplyConfiguration"); ok {
		if version := k.markers.appliedVersion.FindStringSubmatch(k.sourceOf(declared)); version != nil {
			return []target{k.byKind(version[1], kind)}
		}
	}
	if group, ok := k.groups[declared]; ok {
		return []target{k.byKind(group, declared.Name())}
	}
	if !flow.IsObject(t) {
		return nil
	}
	return k.inLikelyGroup(rbac.Wildcard, declared.Name(), k.byKind)
}

// ofConstructor returns the resource of a generated function such as NewFilteredPodInformer.
func (k *kinds) ofConstructor(constructor *types.Func) []target {
	scope, best := constructor.Pkg().Scope(), ""
	for _, name := range scope.Names() {
		if strings.Contains(constructor.Name(), name) && len(name) > len(best) && flow.SubjectOf(scope.Lookup(name).Type()) != nil {
			best = name
		}
	}
	if best == "" {
		return []target{unknownTarget(flow.Member{})}
	}
	return k.ofType(scope.Lookup(best).Type())
}

// groupOfClient returns the group of the generated client that a method belongs to.
func (k *kinds) groupOfClient(method *types.Func) string {
	scope := method.Pkg().Scope()
	for _, name := range scope.Names() {
		if group, ok := k.groups[flow.Named(flow.SubjectOf(scope.Lookup(name).Type()))]; ok {
			return group
		}
	}
	return rbac.Wildcard
}

func (k *kinds) byKind(group, kind string) target {
	if kind == rbac.Wildcard {
		return target{group: group, resource: rbac.Wildcard}
	}
	// A kind may itself end in "List".
	candidates := []string{cmp.Or(strings.TrimSuffix(kind, "List"), kind), kind}
	for _, candidate := range candidates {
		if served, ok := k.resolver.ForKind(group, candidate); ok {
			return target{group: group, resource: served.Name, scope: scopeOf(served)}
		}
		for _, declared := range k.declared[group] {
			if declared.Name() == candidate {
				return k.byMarkers(declared)
			}
		}
	}
	return target{group: group, resource: plural(candidates[0]), guessedPlural: true}
}

func (k *kinds) byResource(group, resource string) target {
	resource = strings.ToLower(resource) // as client-go does
	t := target{group: group, resource: resource}
	if served, ok := k.resolver.Lookup(group, resource); ok {
		t.scope = scopeOf(served)
	} else if declared := k.declaredAs(group, resource); declared != nil {
		t.scope = k.byMarkers(declared).scope
	}
	return t
}

func (k *kinds) exists(t target) bool {
	_, served := k.resolver.Lookup(t.group, t.resource)
	return served || k.declaredAs(t.group, t.resource) != nil
}

func (k *kinds) declaredAs(group, resource string) *types.TypeName {
	for _, declared := range k.declared[group] {
		if k.byMarkers(declared).resource == resource {
			return declared
		}
	}
	return nil
}

func (k *kinds) groupsWith(name string) []string {
	var groups []string
	for _, served := range k.resolver.Called(name) {
		if !served.Unserved && (served.Kind == name || served.Name == name) {
			groups = append(groups, served.Group)
		}
	}
	for declared, group := range k.groups {
		if k.Workspace.PackageOf(declared.Pkg()).Module.Path != "k8s.io/api" && (declared.Name() == name || plural(declared.Name()) == name) {
			groups = append(groups, group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// byMarkers reads the comments above a type, as controller-gen and client-gen do.
func (k *kinds) byMarkers(declared *types.TypeName) target {
	t, known := k.marked[declared]
	if known {
		return t
	}
	above, _, found := strings.Cut(k.sourceOf(declared), "\ntype "+declared.Name()+" ")
	lines, start := strings.Split(above, "\n"), 0
	for i, line := range lines {
		if !found || line != "" && !strings.HasPrefix(line, "//") {
			start = i + 1
		}
	}
	comments := strings.Join(lines[start:], "\n")
	t = target{group: k.groups[declared], resource: plural(declared.Name()), guessedPlural: true}
	switch {
	case k.markers.clusterScoped.MatchString(comments):
		t.scope = clusterScoped
	case k.markers.generated.MatchString(comments):
		t.scope = namespaced
	}
	if marker := k.markers.path.FindStringSubmatch(comments); marker != nil {
		t.resource, t.guessedPlural = marker[1], false
	}
	k.marked[declared] = t
	return t
}

// plural returns the resource that the generators name for a kind when nothing says otherwise.
func plural(kind string) string {
	word := strings.ToLower(kind)
	hasSuffix := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(word, suffix) })
	}
	switch {
	case hasSuffix("ss", "us", "x", "z", "ch", "sh"):
		return word + "es"
	case hasSuffix("s"):
		return word
	case hasSuffix("y") && !hasSuffix("ay", "ey", "oy", "uy"):
		return strings.TrimSuffix(word, "y") + "ies"
	default:
		return word + "s"
	}
}
