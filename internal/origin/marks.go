package origin

import (
	"cmp"
	"regexp"

	"leastwise/internal/snapshot"
)

const labelPrefix = "app.kubernetes.io/"

// mark is the name of an install, as one object gives it.
type mark struct {
	name string
	// packaged is set where Helm or the install's authors gave the name. A GitOps controller also marks the owner's objects.
	packaged bool
}

var chartVersion = regexp.MustCompile(`-v?\d+\.\d+.*$`)

func markOf(m *snapshot.Meta) mark {
	labels, installer := m.Labels, m.Installer
	if len(labels)+len(m.Annotations) == 0 && installer == nil {
		return mark{}
	}
	instance := labels[labelPrefix+"instance"]
	if name := cmp.Or(HelmRelease(m), labels[labelPrefix+"part-of"]); name != "" {
		return mark{name, true}
	}
	// People write a name by hand too, but seldom an instance or a version with it.
	if application := labels[labelPrefix+"name"]; application != "" {
		return mark{cmp.Or(instance, application), instance+labels[labelPrefix+"version"] != "" || known().byName[application] != nil}
	}
	if installer != nil {
		return mark{name: installer.Name}
	}
	return mark{name: cmp.Or(instance, labels["kustomize.toolkit.fluxcd.io/name"])}
}

// HelmRelease names the release that an object belongs to, or returns "".
func HelmRelease(m *snapshot.Meta) string {
	if m.Installer != nil && m.Installer.Kind == "HelmRelease" {
		return m.Installer.Name
	}
	labels := m.Labels
	name := cmp.Or(labels["helm.toolkit.fluxcd.io/name"], m.Annotations[snapshot.AnnotationHelmRelease])
	if chart := labels["helm.sh/chart"]; name == "" && (chart != "" || labels[labelPrefix+"managed-by"] == "Helm" || labels["heritage"] == "Helm") {
		return cmp.Or(labels[labelPrefix+"instance"], labels["release"], labels[labelPrefix+"part-of"], chartVersion.ReplaceAllString(chart, ""))
	}
	return name
}

// olderName returns the value of the labels that installs used before app.kubernetes.io.
func olderName(m *snapshot.Meta) string { return cmp.Or(m.Labels["k8s-app"], m.Labels["app"]) }
