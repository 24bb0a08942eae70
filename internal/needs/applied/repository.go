package applied

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/load"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Repository is an input with Flux objects in it.
type Repository struct {
	Snapshot *snapshot.Snapshot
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
func (r *Repository) Evidence(wanted func(rbac.Subject) bool) (needs.Profile, error) {
	var all needs.Profile
	for _, object := range r.Snapshot.Customs {
		for _, account := range lists.Filter(r.AccountsOf(object), wanted) {
			profile, err := r.Install(object, account)
			if err != nil {
				return needs.Profile{}, err
			}
			all.Installs, all.Gaps = append(all.Installs, profile.Installs...), append(all.Gaps, profile.Gaps...)
		}
	}
	for i := range all.Installs {
		all.Installs[i].Automatic = true
	}
	return all, nil
}

// OtherUses returns a gap for each sign that one of the accounts does more than apply what Flux gives it.
// Nobody has said that it does nothing else, so any doubt counts. Workloads are left to the caller.
func (r *Repository) OtherUses(accounts []rbac.Subject) ([]diag.Gap, error) {
	var gaps []diag.Gap
	for _, account := range accounts {
		gaps = append(gaps, r.doubtsAbout(account)...)
	}
	if r.Files == nil || len(accounts) == 0 {
		return gaps, nil
	}
	// Flux's other kinds name an account for its cloud identity or its pull secrets, which RBAC does not govern.
	isUnknown := func(m manifest) bool {
		return !strings.HasSuffix(m.group, "."+fluxDomain) && !r.Snapshot.Catalog.IsBuiltInGroup(m.group)
	}
	rendered := func(s load.Stream) bool { return s.Origin == load.FromHelm }
	for _, part := range append([]load.Install{{Streams: slices.DeleteFunc(slices.Clone(r.Files.Streams), rendered)}}, r.Files.Installs...) {
		found, err := findMentions(part.Streams, cmp.Or(part.Namespace, defaultNamespace), accounts, isUnknown)
		if err != nil {
			return nil, err
		}
		gaps = append(gaps, found...)
	}
	return gaps, nil
}

func (r *Repository) doubtsAbout(account rbac.Subject) []diag.Gap {
	var gaps []diag.Gap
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
	if i := slices.IndexFunc(r.Snapshot.Gaps, func(gap diag.Gap) bool { return gap.Unreadable }); i >= 0 {
		gaps = append(gaps, otherUse(account, r.Snapshot.Gaps[i].Position, "some input could not be read, and it might use the account too").
			WithRemedy("close the other gaps, or say what the account applies with --applies"))
	}
	return gaps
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
		return r.Install(objects[i], subject)
	}
	err := diag.Usagef("--applies: %s is neither a file nor a Flux object of the input", reference)
	if near := diag.Closest(reference, slices.Values(lists.Map(objects, Reference))); near != "" {
		return needs.Profile{}, err.WithRemedy("did you mean %s?", near)
	}
	return needs.Profile{}, err
}

// Reference is how --applies names a Flux object of the input.
func Reference(object *snapshot.Custom) string { return object.Kind + "/" + object.Ref().String() }
