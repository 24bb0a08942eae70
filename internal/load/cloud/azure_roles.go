package cloud

import (
	_ "embed"
	"path"
	"slices"
	"strings"

	"leastwise/internal/embedded"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

var (
	//go:embed azure_roles.yaml
	azureRolesYAML []byte
	//go:embed azure_actions.yaml
	azureActionsYAML []byte
)

// clusterActions starts the name of each action on a cluster. The tables leave it out.
const clusterActions = "Microsoft.ContainerService/managedClusters/"

type azureRole struct {
	ID, Name string
	// actions and dataActions have one selection for each entry of the role's permissions.
	actions, dataActions []selection
	isConditional        bool
}

func readAzureRole(id string, definition node) azureRole {
	role := azureRole{ID: strings.ToLower(id), Name: definition.required("roleName")}
	if !definition.has("permissions") {
		definition.fail("permissions is missing")
	}
	for _, entry := range definition.list("permissions") {
		role.actions = append(role.actions, newSelection(entry.texts("actions"), entry.texts("notActions")))
		role.dataActions = append(role.dataActions, newSelection(entry.texts("dataActions"), entry.texts("notDataActions")))
		role.isConditional = role.isConditional || entry.text("condition") != ""
	}
	return role
}

func builtInAzureRoles() []azureRole {
	type record struct {
		ID             string   `yaml:"id"`
		Name           string   `yaml:"name"`
		Actions        []string `yaml:"actions"`
		DataActions    []string `yaml:"dataActions"`
		NotDataActions []string `yaml:"notDataActions"`
	}
	whole := func(names []string) []string {
		return lists.Map(names, func(name string) string { return clusterActions + name })
	}
	return lists.Map(embedded.Table[record]("azure_roles.yaml", azureRolesYAML), func(r record) azureRole {
		return azureRole{ID: r.ID, Name: r.Name,
			actions: []selection{newSelection(whole(r.Actions), nil)}, dataActions: []selection{newSelection(whole(r.DataActions), whole(r.NotDataActions))}}
	})
}

func anyHas(selections []selection, action string) bool {
	return slices.ContainsFunc(selections, func(s selection) bool { return s.has(clusterActions + action) })
}

func (r azureRole) allowsData(action string) bool { return anyHas(r.dataActions, action) }

// allowsEverything is true if a pattern covers every action on a cluster, and no exception can match one.
func (r azureRole) allowsEverything() bool {
	prefix := strings.ToLower(clusterActions)
	return slices.ContainsFunc(r.dataActions, func(s selection) bool {
		return slices.ContainsFunc(s.allowed, func(glob rbac.Glob) bool { return len(glob) > 1 && glob[len(glob)-1] == "" && glob.Matches(prefix) }) &&
			!slices.ContainsFunc(s.except, func(glob rbac.Glob) bool {
				return strings.HasPrefix(glob[0], prefix) || strings.HasPrefix(prefix, glob[0])
			})
	})
}

func (r azureRole) rules(operations []operation) []rbac.Rule {
	if r.allowsEverything() {
		return everything
	}
	return rulesFor(operations, r.allowsData)
}

// givesAdminKubeconfig knows that without Entra ID, the user's kubeconfig is an admin's too.
func (r azureRole) givesAdminKubeconfig(cluster aksCluster) bool {
	return !cluster.noLocalAccounts && (anyHas(r.actions, "listClusterAdminCredential/action") || anyHas(r.actions, "accessProfiles/listCredential/action") ||
		cluster.noEntra && anyHas(r.actions, "listClusterUserCredential/action"))
}

// azureOperations names each request GROUP/RESOURCE/ACTION. A subresource has the actions of its resource, but for exec.
func azureOperations(catalog *snapshot.Catalog) (operations []operation) {
	actions := embedded.Table[action]("azure_actions.yaml", azureActionsYAML)
	for _, resource := range catalog.All() {
		base, _, _ := strings.Cut(resource.Name, "/")
		for _, a := range actions {
			name := path.Join(resource.Group, base, a.Name)
			if resource.Group == "" && resource.Name == "pods/exec" {
				name = "pods/exec/action"
			}
			operations = a.appendTo(operations, name, resource)
			// A cluster checks one of the two names, and no export says which.
			if !catalog.IsBuiltInGroup(resource.Group) && resource.Group != "metrics.k8s.io" {
				operations = a.appendTo(operations, "customresources/"+a.Name, resource)
			}
		}
	}
	for _, url := range []string{"/healthz", "/livez", "/logs", "/metrics", "/readyz"} {
		operations = append(operations, operation{url[1:] + "/read", rbac.Request{Verb: "get", URL: url}})
	}
	return operations
}
