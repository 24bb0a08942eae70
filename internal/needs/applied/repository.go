package applied

import (
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/load"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Repository is an input with Flux objects in it.
type Repository struct {
	*access.Authorizer
	// Files is nil for a live cluster alone.
	Files *load.Input
	// Controllers are those that act on each object, as far as the input has them.
	Controllers map[*snapshot.Custom][]Controller
}

// Controller is a running kustomize-controller or helm-controller.
type Controller struct {
	Workload       *snapshot.Workload
	DefaultAccount string
}

// AccountsOf returns the service accounts of this cluster that a Flux object is applied as. That is none if
// the controller uses its own.
func (r *Repository) AccountsOf(object *snapshot.Custom) []rbac.Subject {
	spec := fields(object.Fields)
	names := []string{spec.text("spec", "serviceAccountName")}
	switch {
	case !IsFluxObject(object), isRemote(object):
		return nil
	case names[0] == "":
		names = lists.Map(r.Controllers[object], func(c Controller) string { return c.DefaultAccount })
	}
	slices.Sort(names)
	return lists.Map(lists.Filter(slices.Compact(names), func(name string) bool { return name != "" }),
		func(name string) rbac.Subject { return rbac.ServiceAccount(object.Namespace, name) })
}

func isRemote(object *snapshot.Custom) bool {
	config := func(ref string) string { return fields(object.Fields).text("spec", "kubeConfig", ref, "name") }
	return config("secretRef")+config("configMapRef") != ""
}

// Evidence describes what Flux installs as each account that is wanted.
func (r *Repository) Evidence(wanted func(rbac.Subject) bool) needs.Profile {
	var all needs.Profile
	for _, object := range r.Snapshot.Customs {
		for _, account := range lists.Filter(r.AccountsOf(object), wanted) {
			profile := r.Install(object, account)
			all.Installs, all.Gaps = append(all.Installs, profile.Installs...), append(all.Gaps, profile.Gaps...)
			for _, c := range r.Controllers[object] {
				r.addImpersonation(&all, c.Workload.Subject(), account, profile.Installs[0], wanted)
			}
		}
	}
	for i := range all.Installs {
		all.Installs[i].Automatic = true
	}
	return all
}

// IsDefinedElsewhere reports whether the files neither define nor bind an account. Its roles are then
// unknown, as those of Flux's controllers are in a repository without Flux's own manifests.
func (r *Repository) IsDefinedElsewhere(account rbac.Subject) bool {
	return r.Snapshot.Cluster == nil && account.Name != "default" && r.Snapshot.ServiceAccount(account) == nil && len(r.AttachedTo(account)) == 0
}

// addImpersonation adds a controller that cannot act as the account. That is all that is known of its needs.
func (r *Repository) addImpersonation(profile *needs.Profile, controller, account rbac.Subject, install needs.Install, wanted func(rbac.Subject) bool) {
	impersonate := rbac.Permission{Verb: "impersonate", Resource: "serviceaccounts", Scope: rbac.InNamespace(account.Namespace), Name: account.Name}
	constrained := rbac.Permission{Verb: "impersonate:serviceaccount", Group: "authentication.k8s.io", Resource: "serviceaccounts", Scope: impersonate.Scope, Name: account.Name}
	// With no binding at all, the controller's RBAC is more likely to be left out of the input.
	if !wanted(controller) || len(r.AttachedTo(controller)) == 0 || r.Allowed(controller.User(), impersonate.Request()) || r.Allowed(controller.User(), constrained.Request()) {
		return
	}
	install.Subject, install.Objects, install.Incomplete = controller, nil, true
	profile.Installs = append(profile.Installs, install)
	profile.Needs = append(profile.Needs, needs.Need{Permission: impersonate, Subject: controller, Applied: true,
		Evidence: []needs.Evidence{{Kind: needs.FromManifest, Position: install.Position, Reason: "applies " + install.Name + " as that account"}}})
}

// OtherUses returns a gap for each sign that one of the accounts does more than apply what Flux gives it.
// Nobody has said that it does nothing else, so any doubt counts. Workloads are left to the caller.
func (r *Repository) OtherUses(accounts []rbac.Subject) []diag.Gap {
	var gaps []diag.Gap
	for _, account := range accounts {
		gaps = append(gaps, r.doubtsAbout(account)...)
	}
	if r.Files == nil || len(accounts) == 0 {
		return gaps
	}
	// Flux's other kinds name an account for its cloud identity or its pull secrets, which RBAC does not govern.
	isUnknown := func(m manifest) bool {
		return !strings.HasSuffix(m.group, "."+fluxDomain) && !r.Snapshot.Catalog.IsBuiltInGroup(m.group)
	}
	return append(gaps, findMentions(r.Files.Streams, defaultNamespace, accounts, isUnknown)...)
}

func (r *Repository) doubtsAbout(account rbac.Subject) []diag.Gap {
	var gaps []diag.Gap
	if account.Name == string(needs.KustomizeController) || account.Name == string(needs.HelmController) {
		gaps = append(gaps, otherUse(account, diag.Position{}, "%s is the account of one of Flux's controllers", account))
	}
	for _, secret := range snapshot.InNamespace(r.Snapshot.TokenSecrets, account.Namespace) {
		if secret.ServiceAccount == account.Name {
			gaps = append(gaps, otherUse(account, secret.Position, "%s holds a token of the account, which anything might use", secret.Title()))
		}
	}
	for _, object := range snapshot.InNamespace(r.Snapshot.Customs, account.Namespace) {
		if IsFluxObject(object) && !isRemote(object) && len(r.AccountsOf(object)) == 0 && len(r.Controllers[object]) == 0 {
			gaps = append(gaps, otherUse(account, object.Position, "%s names no service account, and its controller is not in the input, so this account might be the default", object.Title()).
				WithRemedy("add Flux's own manifests with -f, or set spec.serviceAccountName"))
			break
		}
	}
	if i := slices.IndexFunc(r.Snapshot.Gaps, func(gap diag.Gap) bool { return gap.Unreadable && r.mayHideUseIn(gap, account.Namespace) }); i >= 0 {
		gaps = append(gaps, otherUse(account, r.Snapshot.Gaps[i].Position, "some input could not be read, and it might use the account too").
			WithRemedy("close the other gaps, or say what the account applies with --applies"))
	}
	return gaps
}

// mayHideUseIn is false for a gap in what other tenants install, since they cannot write to the namespace.
func (r *Repository) mayHideUseIn(gap diag.Gap, namespace string) bool {
	writesThere := func(account rbac.Subject) bool {
		return slices.ContainsFunc(r.Permissions(account.User()).Slice(), func(p rbac.Permission) bool {
			return p.URL == "" && p.Scope.Covers(rbac.InNamespace(namespace)) && !slices.Contains(rbac.ReadVerbs, p.Verb) && !needs.IsPublic(p)
		})
	}
	places := append(lists.Map(gap.Details, func(detail diag.Warning) diag.Position { return detail.Position }), gap.Position)
	return slices.ContainsFunc(places, func(at diag.Position) bool {
		objects := lists.Filter(r.Snapshot.Customs, func(object *snapshot.Custom) bool { return at.Line > 0 && object.Position == at })
		return len(objects) == 0 || slices.ContainsFunc(objects, func(object *snapshot.Custom) bool {
			accounts := r.AccountsOf(object)
			return len(accounts) == 0 || slices.ContainsFunc(accounts, writesThere)
		})
	})
}

// SizeOf returns the bytes of manifests that an object installs, and whether those are all of them.
func (r *Repository) SizeOf(object *snapshot.Custom) (size int, complete bool) {
	renderings := r.renderingsOf(object)
	for _, rendering := range renderings {
		for _, stream := range rendering.Streams {
			size += len(stream.Text)
		}
	}
	return size, len(renderings) > 0 && !slices.ContainsFunc(renderings, func(i load.Install) bool { return i.Incomplete })
}

// renderingsOf returns more than one install if the input defines the object more than once.
func (r *Repository) renderingsOf(object *snapshot.Custom) []load.Install {
	if r.Files == nil {
		return nil
	}
	return lists.Filter(r.Files.Installs, func(i load.Install) bool {
		return i.By != nil && i.By.Group == object.Group && i.By.Kind == object.Kind && i.By.Namespace == object.Namespace && i.By.Name == object.Name
	})
}

func (r *Repository) appliesRolesFirst(object *snapshot.Custom) bool {
	stagesRoles := func(flag needs.Flag) bool {
		return flag.Name == "custom-apply-stage-kinds" &&
			slices.Contains(strings.Split(strings.ReplaceAll(flag.Value, " ", ""), ","), rbac.APIGroup+"/"+snapshot.KindRole)
	}
	return slices.ContainsFunc(r.Controllers[object], func(c Controller) bool {
		return slices.ContainsFunc(c.Workload.Pod.Containers, func(container snapshot.Container) bool {
			return slices.ContainsFunc(needs.ParseFlags(slices.Concat(container.Command, container.Args)), stagesRoles)
		})
	})
}

// IsReference reports whether a text has the form of a Reference.
func IsReference(text string) bool {
	parts := strings.Split(strings.ToLower(text), "/")
	return len(parts) == 3 && (parts[0] == "kustomization" || parts[0] == "helmrelease")
}

// Named describes what the Flux object with this Reference installs, as if the subject were its account.
func (r *Repository) Named(reference string, subject rbac.Subject) (needs.Profile, error) {
	objects := lists.Filter(r.Snapshot.Customs, IsFluxObject)
	i := slices.IndexFunc(objects, func(object *snapshot.Custom) bool { return strings.EqualFold(reference, Reference(object)) })
	if i >= 0 {
		return r.Install(objects[i], subject), nil
	}
	err := diag.Usagef("--applies: %s is neither a file nor a Flux object of the input", reference)
	if near := diag.Closest(reference, slices.Values(lists.Map(objects, Reference))); near != "" {
		return needs.Profile{}, err.WithRemedy("did you mean %s?", near)
	}
	return needs.Profile{}, err
}

// Reference is how --applies names a Flux object of the input.
func Reference(object *snapshot.Custom) string { return object.Kind + "/" + object.Ref().String() }
