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
	if installer != nil && installer.Kind == "HelmRelease" {
		return mark{installer.Name, true}
	}
	if len(labels)+len(m.Annotations) == 0 && installer == nil {
		return mark{}
	}
	instance := labels[labelPrefix+"instance"]
	name := cmp.Or(labels["helm.toolkit.fluxcd.io/name"], m.Annotations[snapshot.AnnotationHelmRelease])
	if chart := labels["helm.sh/chart"]; name == "" && (chart != "" || labels[labelPrefix+"managed-by"] == "Helm" || labels["heritage"] == "Helm") {
		name = cmp.Or(instance, labels["release"], labels[labelPrefix+"part-of"], chartVersion.ReplaceAllString(chart, ""))
	}
	if name = cmp.Or(name, labels[labelPrefix+"part-of"]); name != "" {
		return mark{name, true}
	}
	if application := labels[labelPrefix+"name"]; application != "" {
		return mark{cmp.Or(instance, application), true}
	}
	if installer != nil {
		return mark{name: installer.Name}
	}
	return mark{name: cmp.Or(instance, labels["kustomize.toolkit.fluxcd.io/name"])}
}

// olderName returns the value of the labels that installs used before app.kubernetes.io.
func olderName(m *snapshot.Meta) string { return cmp.Or(m.Labels["k8s-app"], m.Labels["app"]) }
