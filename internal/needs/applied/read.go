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
func FromPath(subject rbac.Subject, path string, input *load.Input, namespace string) (needs.Profile, error) {
	var profile needs.Profile
	for _, gap := range input.Objects.Gaps {
		if gap.Unreadable {
			profile.Gaps = append(profile.Gaps, diag.GapUnreadManifests.New(gap.Position, "%s", gap.Message).WithRemedy(gap.Remedy).About(subject, ""))
		}
	}
	base := needs.Install{Subject: subject, Name: textfile.Name(path), Tool: needs.Kubectl, Namespace: cmp.Or(namespace, defaultNamespace), NamespaceAssumed: namespace == "",
		Incomplete: len(profile.Gaps) > 0}
	for _, chart := range input.Installs {
		if chart.By != nil || chart.Release == nil {
			continue
		}
		install := base
		install.Tool = needs.Helm
		if len(input.Installs) > 1 {
			install.Name += " (" + chart.Release.Name + ")"
		}
		if err := addChart(&install, chart); err != nil {
			return needs.Profile{}, err
		}
		profile.Installs = append(profile.Installs, install)
	}
	err := eachManifest(lists.Filter(input.Streams, func(s load.Stream) bool { return s.Origin != load.FromHelm }), func(m manifest) {
		o := describe(m, base.Namespace)
		o.Sorted = m.stream.Origin == load.FromKustomize
		base.Objects = append(base.Objects, o)
	})
	if err != nil {
		return needs.Profile{}, err
	}
	if len(base.Objects) > 0 || len(profile.Installs) == 0 {
		profile.Installs = append(profile.Installs, base)
	}
	mentions, err := findMentions(input.Streams, base.Namespace, []rbac.Subject{subject}, func(manifest) bool { return true })
	profile.Gaps = append(profile.Gaps, mentions...)
	return profile, err
}

func addChart(install *needs.Install, chart load.Install) error {
	install.Settings.StorageNamespace = install.Namespace
	if chart.Release != nil {
		install.Settings.StorageNamespace = cmp.Or(chart.Release.StorageNamespace, install.Namespace)
		install.Objects = lists.Map(chart.Release.Lookups, describeLookup)
	}
	return eachManifest(chart.Streams, func(m manifest) { install.Objects = append(install.Objects, describeInChart(m, install.Namespace)) })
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
