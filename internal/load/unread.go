package load

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"leastwise/internal/diag"
	"leastwise/internal/load/tree"
	"leastwise/internal/snapshot"
)

// This file decides whether something that is not read could grant a permission.

// unfollowedKinds install objects from somewhere else, in a way that no Follower knows.
var unfollowedKinds = map[string][]string{
	"addons.cluster.x-k8s.io":         {"ClusterResourceSet", "HelmChartProxy"},
	"apps.open-cluster-management.io": {"Subscription"},
	"core.oam.dev":                    {"Application"},
	"config.projectsveltos.io":        {"ClusterProfile", "Profile"},
	"configsync.gke.io":               {"RootSync", "RepoSync"},
	"fleet.cattle.io":                 {"GitRepo", "Bundle", "HelmOp"},
	"fluxcd.controlplane.io":          {"FluxInstance", "ResourceSet"},
	"helm.cattle.io":                  {"HelmChart"},
	"helm.crossplane.io":              {"Release"},
	"helm.fluxcd.io":                  {"HelmRelease"},
	"helm.k0sproject.io":              {"Chart"},
	"helm.m.crossplane.io":            {"Release"},
	"kappctrl.k14s.io":                {"App"},
	"olm.operatorframework.io":        {"ClusterExtension"},
	"operators.coreos.com":            {"Subscription"},
	"packaging.carvel.dev":            {"PackageInstall"},
	"pkg.crossplane.io":               {"Provider", "Configuration"},
	"resources.gardener.cloud":        {"ManagedResource"},
}

// checkOtherKind notes an object whose controller may create RBAC.
func (d *decoder) checkOtherKind(o object, kind groupKind) {
	isBuiltIn := !strings.Contains(kind.group, ".") || strings.HasSuffix(kind.group, ".k8s.io")
	// A Gatekeeper constraint's parameters only say what to refuse.
	if isBuiltIn || kind.group == "constraints.gatekeeper.sh" || slices.Contains(followedKinds, kind) {
		return
	}
	gaps := &d.unreadObjects
	if d.isExported(o) {
		gaps = &d.exportedGaps
	}
	if slices.Contains(unfollowedKinds[kind.group], kind.kind) {
		*gaps = append(*gaps, diag.GapNotFollowed.New(d.at(o.Value), "what %s %s installs was not read", o.kind, o.name()))
	} else if meant, found := misspeltInstaller(kind); found {
		*gaps = append(*gaps, diag.GapNotFollowed.New(d.at(o.Value), "%s has the unknown kind %q in %q, so what it installs was not read", o.name(), o.kind, kind.group).
			WithRemedy("write "+meant.kind+" in "+meant.group))
	} else if at, holds := find(o.Value, holdsRBAC); holds {
		*gaps = append(*gaps, diag.GapWrappedObjects.New(d.at(at), "%s %s contains RBAC or an install; what it grants was not read", o.kind, o.name()))
	}
}

// misspeltInstaller returns the followed kind that the writer probably meant.
func misspeltInstaller(kind groupKind) (groupKind, bool) {
	resembles := func(written, meant string) bool {
		return diag.Closest(norm.NFKC.String(written), slices.Values([]string{meant})) != ""
	}
	for _, followed := range followedKinds {
		if resembles(kind.group, followed.group) && resembles(kind.kind, followed.kind) {
			return followed, true
		}
	}
	return kind, false
}

// checkOtherData notes bindings and charts in another tool's file, such as a playbook or a helmfile.
func (d *decoder) checkOtherData(o object) {
	for release := range o.Get("releases").Items() {
		if !release.Get("name").Is("") && (!release.Get("chart").Is("") || !release.Get("namespace").Is("") || release.Get("inherit").Len() > 0) {
			d.Gaps = append(d.Gaps, diag.GapNotFollowed.New(d.at(release), "the charts that this helmfile installs were not read").
				WithRemedy("run helmfile template and give its output with -f, or leave the file out with --exclude"))
			return
		}
	}
	if at, holds := find(o.Value, func(_, v tree.Value) bool { return isBinding(v) }); holds {
		d.Gaps = append(d.Gaps, diag.GapWrappedObjects.New(d.at(at), "this file is not a manifest, but it contains a binding, which was not read").
			WithRemedy("give the binding as a manifest, or leave the file out with --exclude"))
	}
}

// mayAffectAccess looks at all the fields of objects that have run together.
func mayAffectAccess(joined tree.Value) bool {
	for key, value := range joined.Fields() {
		kind := value.Text()
		installs := slices.ContainsFunc(followedKinds, func(followed groupKind) bool { return followed.kind == kind })
		if key.Is("items") || key.Is("apiVersion") && unfollowedKinds[path.Dir(kind)] != nil ||
			key.Is("kind") && (installs || snapshot.IsRBACKind(kind) || slices.Contains(identityKinds, kind)) {
			return true
		}
	}
	_, holds := find(joined, holdsRBAC)
	return holds
}

// conditionKeys hold what a policy compares objects with, not what it creates.
var conditionKeys = []string{"match", "exclude", "validate", "preconditions", "assert", "error", "status", "metadata"}

// find returns the first value in a map or below it that the test accepts. The key is absent for a list's item.
func find(v tree.Value, test func(key, v tree.Value) bool) (tree.Value, bool) {
	visit := func(key, child tree.Value) (tree.Value, bool) {
		if test(key, child) {
			return child, true
		}
		return find(child, test)
	}
	for key, child := range v.Fields() {
		if !slices.ContainsFunc(conditionKeys, key.Is) {
			if at, found := visit(key, child); found {
				return at, true
			}
		}
	}
	for item := range v.Items() {
		if at, found := visit(tree.Value{}, item); found {
			return at, true
		}
	}
	return v, false
}

// roleKey matches the names of fields that refer to a role. A plain "role" is too often something else.
var roleKey = regexp.MustCompile(`^(?i:\w*cluster_?role(ref|name)?s?|roleRefs?|roleTemplateName|globalRoleName|\w*roleBindings)$`)

func holdsRBAC(key, v tree.Value) bool {
	switch v.Kind() {
	case tree.Null, tree.Bool, tree.Number:
		return false
	case tree.String:
		return v.Size() > 0 && (roleKey.Match(key.Bytes()) || mentionsBinding(v.Bytes()))
	case tree.List:
		return v.Len() > 0 && roleKey.Match(key.Bytes())
	default:
		// A cloud's IAM objects have a roleRef too, but no subjects, and no kind of Kubernetes' in it.
		isRoleRef := roleKey.Match(key.Bytes()) && (snapshot.IsRBACKind(v.Get("kind").Text()) || !key.Is("roleRef") && v.Get("name").Kind() == tree.String)
		isRule := v.Get("verbs").Len() > 0 && v.Get("resources").Kind() != tree.Null && v.Get("level").Kind() == tree.Null
		clonesBinding := v.Get("clone").Kind() == tree.Map && snapshot.IsRBACKind(v.Get("kind").Text())
		return isRoleRef || isRule || clonesBinding || isBinding(v) || isInstaller(v) || v.Get("roleRef").Kind() != tree.Null && v.Get("subjects").Len() > 0
	}
}

// isInstaller reports whether a map is a whole object that installs others.
func isInstaller(v tree.Value) bool {
	if v.Get("spec").Kind() != tree.Map {
		return false
	}
	kind := typeOf(v).groupKind()
	return slices.Contains(followedKinds, kind) || slices.Contains(unfollowedKinds[kind.group], kind.kind)
}

func isBinding(v tree.Value) bool {
	return bytes.HasSuffix(v.Get("kind").Bytes(), []byte(snapshot.KindRoleBinding)) && v.Get("roleRef").Kind() != tree.Null
}

// mentionsBinding reports whether a text that cannot be parsed might define a binding.
func mentionsBinding(text []byte) bool {
	return bytes.Contains(text, []byte("roleRef")) || bytes.Contains(text, []byte("role_ref")) || bindingKind.Match(text)
}

var bindingKind = regexp.MustCompile(`kind["']?\s*[:=]\s*["']?(Cluster)?RoleBinding["']?,?\s*\n`)

// mentionsRBAC reports whether a text that cannot be parsed might define a role, a binding or a GitOps object.
func mentionsRBAC(text []byte) bool { return mentionsBinding(text) || roleOrInstallerKind.Match(text) }

var roleOrInstallerKind = regexp.MustCompile(`(?m)(^|")kind"?:.*(\b(Cluster)?Role|\bHelmRelease|\bApplication|\{\{)|apiVersion"?:.*(rbac\.authorization|\.fluxcd\.io)|\bkind: *Application`)

// encryptedValue starts a value that SOPS has encrypted.
const encryptedValue = "ENC["

// placeholder matches the variables of Flux, of the shell and of Kustomize.
var placeholder = regexp.MustCompile(`\$\{\{?\w+|\$\([A-Z][A-Z0-9_]*\)|^\$[A-Z][A-Z0-9_]+$`)

// checkResolved notes a role or binding with a value that some other tool is still to fill in.
func (d *decoder) checkResolved(o object) {
	if d.isExported(o) {
		return
	}
	isOpen := func(_, v tree.Value) bool {
		text := v.Bytes()
		return v.Kind() == tree.String && (bytes.HasPrefix(text, []byte(encryptedValue)) || bytes.IndexByte(text, '$') >= 0 && placeholder.Match(text))
	}
	parts := []tree.Value{o.Get("roleRef"), o.Get("subjects"), o.Get("rules"), o.Get("aggregationRule"), o.metadata.Get("namespace")}
	for key, value := range o.metadata.Get("labels").Fields() {
		if bytes.Contains(key.Bytes(), []byte("aggregate")) {
			parts = append(parts, value)
		}
	}
	for _, part := range parts {
		at, found := find(part, isOpen)
		if !found && !isOpen(part, part) {
			continue
		}
		what := "an encrypted value"
		if name := placeholder.Find(at.Bytes()); name != nil {
			what = "the variable " + strings.Trim(string(name), "${()")
		}
		d.unreadObjects = append(d.unreadObjects, diag.GapUnresolvedVariable.New(d.at(at), "%s %s contains %s, so what it grants is unknown", o.kind, o.name(), what))
		return
	}
}
