package snapshot

import (
	"regexp"
	"strings"
)

// ConfigMapKeys names the ConfigMaps that an analysis reads, in any namespace, and their keys.
var ConfigMapKeys = map[string][]string{
	"aws-auth":                      {"mapRoles", "mapUsers"},
	"argocd-cm":                     {"application.sync.impersonation.enabled", "application.sync.impersonation.enforced", "cluster.inClusterEnabled", "globalProjects"},
	"kyverno":                       {"resourceFilters"},
	"argocd-cmd-params-cm":          {"application.namespaces"},
	"workflow-controller-configmap": {"workflowRestrictions"},
}

// OptionalConfigMaps are those that can only close a path, each with the API group without which it is not needed.
var OptionalConfigMaps = map[string]string{"kyverno": "kyverno.io"}

// ConfigMapDocuments names the key in which a ConfigMap may hold all its keys, as one YAML document.
var ConfigMapDocuments = map[string]string{"workflow-controller-configmap": "config"}

// renamedConfigMaps are those to whose name a chart adds that of its release.
var renamedConfigMaps = []string{"kyverno", "workflow-controller-configmap"}

// UsualConfigMapName returns the entry of ConfigMapKeys for a ConfigMap, or "".
func UsualConfigMapName(name string) string {
	if _, read := ConfigMapKeys[name]; read {
		return name
	}
	for _, usual := range renamedConfigMaps {
		if strings.Contains(name, usual) {
			return usual
		}
	}
	return ""
}

var objectName = regexp.MustCompile(`^[a-z0-9.-]{1,253}$`)

// ConfigMapNameIn returns what is kept of a variable that tells a controller the name of its ConfigMap.
// Another program may hold a password there, so any value but the name of a ConfigMap that is read becomes a Reference.
func ConfigMapNameIn(variable, value string) string {
	if objectName.MatchString(value) && UsualConfigMapName(value) != "" {
		return value
	}
	return Reference(variable)
}

// ConfigMapVariables are the variables for ConfigMapNameIn.
var ConfigMapVariables = []string{"INIT_CONFIG"}
