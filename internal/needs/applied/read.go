// Package applied works out what it takes to install, upgrade, wait for and remove manifests.
// Reading turns manifests into needs.Installs, and Resolve turns those into needs.
package applied

import (
	"cmp"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/load"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/textfile"
)

const defaultNamespace = "default"

// FromPath describes what was read from a path of --applies: Helm installs each chart, and kubectl
// applies the rest. namespace is for objects that name none, and may be "".
func FromPath(subject rbac.Subject, path string, input *load.Input, namespace string) needs.Profile {
	var profile needs.Profile
	base := needs.Install{Subject: subject, Name: textfile.Name(path), Tool: needs.Kubectl, Namespace: cmp.Or(namespace, defaultNamespace), NamespaceAssumed: namespace == ""}
	for _, gap := range input.Objects.Gaps {
		// These are about what others do with the objects, or about files that are not applied.
		if slices.Contains([]diag.GapKind{diag.GapWrappedObjects, diag.GapNotFollowed, diag.GapLeftOut}, gap.Kind) {
			continue
		}
		base.Incomplete = base.Incomplete || gap.Unreadable || gap.Accepted != ""
		if gap.Unreadable {
			profile.Gaps = append(profile.Gaps, diag.GapUnreadManifests.New(gap.Position, "%s", gap.Message).WithRemedy(gap.Remedy).About(subject, ""))
		}
	}
	var unread []string
	for _, chart := range lists.Filter(input.Installs, func(i load.Install) bool { return i.By == nil && i.Release != nil }) {
		install := base
		install.Tool, install.Incomplete = needs.Helm, base.Incomplete || chart.Incomplete
		if len(input.Installs) > 1 {
			install.Name += " (" + chart.Release.Name + ")"
		}
		unread = append(unread, addChart(&install, chart)...)
		profile.Installs = append(profile.Installs, install)
	}
	unread = append(unread, eachManifest(slices.DeleteFunc(slices.Clone(input.Streams), isFromChart), func(m manifest) {
		o := describe(m, base.Namespace)
		o.Sorted = m.stream.Origin == load.FromKustomize
		base.Objects = append(base.Objects, o)
	})...)
	if len(base.Objects) > 0 || len(profile.Installs) == 0 {
		profile.Installs = append(profile.Installs, base)
	}
	for _, name := range unread {
		profile.Gaps = append(profile.Gaps, diag.GapUnreadManifests.New(diag.Position{File: name}, "an object in this file has no kind or no apiVersion, or is not valid").
			WithRemedy("correct the object").About(subject, ""))
	}
	profile.Gaps = append(profile.Gaps, findMentions(input.Streams, base.Namespace, []rbac.Subject{subject}, func(manifest) bool { return true })...)
	return profile
}

func isFromChart(stream load.Stream) bool { return stream.Origin == load.FromHelm }

func addChart(install *needs.Install, chart load.Install) (unread []string) {
	install.Settings.StorageNamespace = install.Namespace
	unread = eachManifest(chart.Streams, func(m manifest) { install.Objects = append(install.Objects, describeInChart(m, install.Namespace)) })
	if chart.Release != nil {
		install.Objects = slices.Concat(install.Objects, lists.Map(chart.Release.Lookups, describeLookup), describeUnrendered(chart.Release.Conditionals, install.Objects))
	}
	return unread
}

// Warnings points out needs that are in "default" only because nothing names another namespace, and
// subjects for which no role is narrow.
func Warnings(profile needs.Profile) []diag.Warning {
	var warnings []diag.Warning
	for _, n := range profile.Needs {
		if n.Applied && n.Permission == rbac.AllResources && len(n.Evidence) > 0 {
			warnings = append(warnings, diag.Warnf(n.Evidence[0].Position, "%s needs every permission, because it applies this object, which grants them all", n.Subject))
		}
	}
	for _, install := range profile.Installs {
		namesIt := func(o needs.InstalledObject) bool { return o.Namespace == defaultNamespace }
		isThere := func(n needs.Need) bool {
			return n.Applied && n.Subject == install.Subject && n.Permission.Scope == rbac.InNamespace(defaultNamespace)
		}
		if install.NamespaceAssumed && !slices.ContainsFunc(install.Objects, namesIt) && slices.ContainsFunc(profile.Needs, isThere) {
			warnings = append(warnings, diag.Warnf(diag.Position{File: install.Name},
				"Leastwise assumes that this is installed into the namespace %q; choose another with --install-namespace", defaultNamespace))
		}
	}
	return warnings
}
