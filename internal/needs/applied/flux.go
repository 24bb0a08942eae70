package applied

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

const fluxDomain = "toolkit.fluxcd.io"

// IsFluxObject reports whether an object is a Kustomization or a HelmRelease.
func IsFluxObject(object *snapshot.Custom) bool { return fluxTool(object.Group, object.Kind) != "" }

func fluxTool(group, kind string) needs.Tool {
	switch {
	case group == "kustomize."+fluxDomain && kind == "Kustomization":
		return needs.KustomizeController
	case group == "helm."+fluxDomain && kind == "HelmRelease":
		return needs.HelmController
	default:
		return ""
	}
}

// fields is a decoded object, or a part of one.
type fields map[string]any

func (f fields) at(path ...string) any {
	var value any = map[string]any(f)
	for _, key := range path {
		parent, _ := value.(map[string]any)
		value = parent[key]
	}
	return value
}

func (f fields) text(path ...string) string {
	text, _ := f.at(path...).(string)
	return text
}

func (f fields) isTrue(path ...string) bool { return f.at(path...) == true }

// Install describes what a Kustomization or HelmRelease installs, with the subject as its account.
func (r *Repository) Install(object *snapshot.Custom, subject rbac.Subject) needs.Profile {
	install := needs.Install{Subject: subject, Name: object.Title(), Position: object.Position, Tool: fluxTool(object.Group, object.Kind)}
	rendered := r.renderingsOf(object)
	var profile needs.Profile
	if len(rendered) == 0 {
		rendered = []load.Install{{Incomplete: true}}
	}
	for _, rendering := range rendered {
		install := install
		install.Namespace = cmp.Or(rendering.Namespace, object.Namespace)
		var unread []string
		if install.Tool == needs.KustomizeController {
			unread = addKustomization(&install, rendering)
			install.Settings.RolesFirst = r.appliesRolesFirst(object)
		} else {
			unread = addHelmRelease(&install, rendering, object.Namespace)
		}
		install.Incomplete = rendering.Incomplete || len(unread) > 0
		if install.Incomplete {
			profile.Gaps = append(profile.Gaps, diag.GapIncompleteInstall.New(object.Position, "not all that %s installs is known", install.Name).
				About(subject, "").Concerning(rbac.Everything().Slice()...))
		}
		profile.Installs = append(profile.Installs, install)
	}
	return profile
}

func addKustomization(install *needs.Install, rendering load.Install) (unread []string) {
	const prefix = "kustomize." + fluxDomain + "/"
	spec := fields(rendering.Spec)
	install.Settings.Waits = spec.isTrue("wait")
	removes := spec.isTrue("prune") || slices.Contains([]string{"Delete", "WaitForTermination"}, spec.text("deletionPolicy"))
	unread = eachManifest(rendering.Streams, func(m manifest) {
		marked := func(key, value string) bool {
			return m.marked(prefix+key, value) ||
				strings.EqualFold(cmp.Or(spec.text("commonMetadata", "annotations", prefix+key), spec.text("commonMetadata", "labels", prefix+key)), value)
		}
		o := describe(m, install.Namespace)
		o.Stays, o.Replaced = !removes || marked("prune", "disabled"), spec.isTrue("force") || marked("force", "enabled")
		if marked("reconcile", "disabled") || marked("ssa", "ignore") {
			o = needs.InstalledObject{Group: o.Group, Kind: o.Kind, Namespace: o.Namespace, Name: o.Name, Position: o.Position, Use: needs.AsIgnored}
		}
		install.Objects = append(install.Objects, o)
	})
	if checks, _ := spec.at("healthChecks").([]any); !install.Settings.Waits {
		for _, item := range checks {
			entry, _ := item.(map[string]any)
			if check := fields(entry); check.text("kind") != "" {
				install.Objects = append(install.Objects, needs.InstalledObject{
					// Flux takes an entry with no apiVersion for a workload.
					Group: groupOf(cmp.Or(check.text("apiVersion"), "apps/v1")), Kind: check.text("kind"),
					Namespace: check.text("namespace"), Name: check.text("name"), Position: install.Position, Use: needs.AsHealthCheck,
				})
			}
		}
	}
	return unread
}

// addHelmRelease takes the HelmRelease's own namespace.
func addHelmRelease(install *needs.Install, rendering load.Install, namespace string) (unread []string) {
	spec := fields(rendering.Spec)
	unread = addChart(install, rendering)
	install.Settings = needs.InstallSettings{
		StorageNamespace: cmp.Or(spec.text("storageNamespace"), namespace),
		Waits:            !spec.isTrue("install", "disableWait") || !spec.isTrue("upgrade", "disableWait"),
		LegacyWait:       spec.text("waitStrategy", "name") == "legacy",
		CreatesNamespace: spec.isTrue("install", "createNamespace") && spec.text("targetNamespace") != "",
	}
	policies := []string{spec.text("install", "crds"), cmp.Or(spec.text("upgrade", "crds"), "Skip")}
	skipsCRDs := policies[0] == "Skip" && policies[1] == "Skip"
	var kept []needs.InstalledObject
	for _, o := range install.Objects {
		switch o.Use {
		case needs.AsChartCRD:
			o.Replaced = slices.Contains(policies, "CreateReplace")
			if skipsCRDs {
				continue
			}
		case needs.AsHook:
			o.Hook.Events = slices.DeleteFunc(o.Hook.Events, func(event string) bool { return !runsHooks(spec, event) })
			if len(o.Hook.Events) == 0 {
				continue
			}
		case "":
			o.Replaced = spec.isTrue("upgrade", "force") || spec.isTrue("rollback", "force")
		}
		kept = append(kept, o)
	}
	install.Objects = kept
	return unread
}

func runsHooks(spec fields, event string) bool {
	if event == "test" {
		return spec.isTrue("test", "enable")
	}
	_, action, _ := strings.Cut(event, "-")
	return !spec.isTrue(strings.Replace(action, "delete", "uninstall", 1), "disableHooks")
}
