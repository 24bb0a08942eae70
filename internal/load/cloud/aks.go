package cloud

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/load/tree"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// clustersInScope comes before the name of a cluster in a scope. Scopes are kept in lower case.
const clustersInScope = "/providers/microsoft.containerservice/managedclusters/"

type assignment struct {
	snapshot.CloudGrant
	roleID, scope string
}

// aksCluster is what az aks show says. The zero value is a cluster with Azure RBAC and an admin kubeconfig.
type aksCluster struct {
	id                                    placed
	addresses                             []string
	noEntra, noAzureRBAC, noLocalAccounts bool
	// noRBAC is set if the server allows every request.
	noRBAC      bool
	adminGroups []placed
}

// aks reads role assignments, role definitions and the description of a cluster.
type aks struct {
	clusters    []aksCluster
	assignments []assignment
	roles       []azureRole
}

func (*aks) authorizer() string { return rbac.ByAKS }

func (a *aks) add(document node) bool {
	// The REST API nests what az prints at the top.
	fields := document
	if document.has("properties") {
		fields = document.get("properties")
	}
	switch id := strings.ToLower(document.get("id").Text()); {
	case fields.has("roleDefinitionId") || fields.has("roleDefinitionName"):
		a.addAssignment(document, fields)
	case fields.has("roleName"):
		a.roles = append(a.roles, readAzureRole(cmp.Or(document.text("name"), path.Base(id)), fields))
	case id != "" && clusterInScope(id) == id:
		entra := fields.get("aadProfile")
		a.clusters = append(a.clusters, aksCluster{
			id: placed{id, document.at()}, addresses: []string{fields.text("fqdn"), fields.text("privateFqdn"), fields.text("azurePortalFqdn")},
			noEntra: entra.Kind() == tree.Null, noAzureRBAC: !entra.get("enableAzureRbac").IsTrue() && !entra.get("enableAzureRBAC").IsTrue(),
			noLocalAccounts: fields.get("disableLocalAccounts").IsTrue(),
			noRBAC:          isFalse(fields.get("enableRbac")) || isFalse(fields.get("enableRBAC")),
			adminGroups:     slices.Concat(entra.words("adminGroupObjectIDs"), entra.words("adminGroupObjectIds")),
		})
	default:
		return false
	}
	return true
}

func isFalse(n node) bool { return n.Kind() != tree.Null && !n.IsTrue() }

func (a *aks) addAssignment(document, fields node) {
	// A cluster knows a user by the principal name, and everyone else by the object ID.
	subject := rbac.Subject{Kind: rbac.KindUser}
	switch kind := strings.ToLower(strings.TrimSpace(fields.text("principalType"))); {
	case strings.HasSuffix(kind, "group"):
		subject.Kind = rbac.KindGroup
	case kind == "user":
		subject.Name = fields.text("principalName")
	}
	if subject.Name == "" {
		subject.Name = fields.required("principalId")
	}
	roleID, scope := strings.ToLower(path.Base(fields.text("roleDefinitionId"))), strings.ToLower(fields.required("scope"))
	a.assignments = append(a.assignments, assignment{
		CloudGrant: snapshot.CloudGrant{
			Name: cmp.Or(document.text("name"), subject.Name), Role: cmp.Or(fields.text("roleDefinitionName"), roleID), Position: document.at(),
			Subjects: []snapshot.CloudSubject{{Subject: subject, Position: document.at()}}, Conditional: fields.text("condition") != "",
		},
		roleID: roleID, scope: strings.TrimSuffix(scope, "/"),
	})
}

// clusterInScope returns the ID of the cluster that a scope is or lies in, or "".
func clusterInScope(scope string) string {
	before, rest, found := strings.Cut(scope, clustersInScope)
	if !found {
		return ""
	}
	name, _, _ := strings.Cut(rest, "/")
	return before + clustersInScope + name
}

// cluster returns the one that was described, or else the one that the assignments name.
func (a *aks) cluster(r *result, target Target) (aksCluster, error) {
	if len(a.clusters) > 0 {
		if _, err := oneCluster("cluster", lists.Map(a.clusters, func(c aksCluster) placed { return c.id })); err != nil {
			return aksCluster{}, err
		}
		return a.clusters[0], target.checkServer(".azmk8s.io", a.clusters[0].id.at, a.clusters[0].addresses...)
	}
	const remedy = "add the output of `az aks show --resource-group GROUP --name CLUSTER`"
	var cluster aksCluster
	for _, granted := range a.assignments {
		if id := clusterInScope(granted.scope); cluster.id.text == "" {
			cluster.id = placed{id, granted.Position}
		} else if id != "" && id != cluster.id.text {
			return cluster, diag.Errorf(granted.Position, "this assignment is for the cluster %s, but %s is for %s", id, cluster.id.at, cluster.id.text).
				WithRemedy("%s, to say which cluster is read", remedy)
		}
	}
	r.gap(diag.GapCloudMissing.New(diag.Position{},
		"the cluster was not described, so Leastwise assumes that the assignments are for this cluster, and that it has Azure RBAC and local accounts").WithRemedy(remedy))
	return cluster, nil
}

// covers reports whether a scope is the cluster, lies above it, or is one of its namespaces.
func (c aksCluster) covers(scope string) (namespaces []string, covered bool) {
	id := c.id.text
	for _, part := range []string{"/namespaces/", "/managednamespaces/"} {
		if namespace, found := strings.CutPrefix(scope, id+part); found && id != "" && namespace != "" {
			return []string{namespace}, true
		}
	}
	// The assignments of a management group are listed only for what lies under it.
	if scope == "" || strings.HasPrefix(scope, "/providers/microsoft.management/") {
		return nil, true
	}
	return nil, strings.HasPrefix(id+"/", scope+"/") || id == "" && !strings.Contains(scope, "/providers/")
}

// grantBySettings adds those who are cluster-admin with no role assignment.
func (c aksCluster) grantBySettings(r *result) {
	grant := func(setting, role string, groups ...placed) {
		subjects := lists.Map(groups, func(group placed) snapshot.CloudSubject {
			return snapshot.CloudSubject{Subject: rbac.Group(group.text), Position: group.at}
		})
		r.grant(snapshot.CloudGrant{Name: setting, Role: role, Subjects: subjects, Position: c.id.at}, everything)
	}
	grant("aadProfile.adminGroupObjectIDs", "cluster-admin (an admin group of the cluster)", c.adminGroups...)
	if c.noRBAC {
		grant("enableRbac=false", "cluster-admin (Kubernetes RBAC is off)", placed{rbac.GroupAuthenticated, c.id.at})
	}
}

func (a *aks) grants(r *result, target Target) error {
	cluster, err := a.cluster(r, target)
	if err != nil {
		return err
	}
	cluster.grantBySettings(r)
	r.describeRoles = "add the output of `az role definition list`"
	roles, operations := slices.Concat(a.roles, builtInAzureRoles()), azureOperations(target.Snapshot.Catalog)
	var rules lists.Memo[int, []rbac.Rule]
	anyCovered := false
	for _, granted := range a.assignments {
		namespaces, covered := cluster.covers(granted.scope)
		if !covered {
			continue
		}
		grant := granted.CloudGrant
		grant.Namespaces, anyCovered = namespaces, true
		i := slices.IndexFunc(roles, func(role azureRole) bool {
			return role.ID == granted.roleID || granted.roleID == "." && role.Name == grant.Role
		})
		if i < 0 {
			r.unknownRole(grant)
			continue
		}
		role := roles[i]
		grant.Conditional = grant.Conditional || role.isConditional
		if grant.Role = role.Name; !cluster.noAzureRBAC {
			r.grant(grant, rules.Get(i, func() []rbac.Rule { return role.rules(operations) }))
			if !role.allowsEverything() && role.allowsData("customresources/read") {
				r.noteCustomResources(grant, target)
			}
		}
		if len(grant.Namespaces) == 0 && role.givesAdminKubeconfig(cluster) {
			grant.Name, grant.Role = grant.Name+"+kubeconfig", grant.Role+" (can get an admin kubeconfig)"
			r.grant(grant, everything)
		}
	}
	if !anyCovered {
		r.gap(diag.GapCloudMissing.New(cluster.id.at, "no role assignment that was given applies to this cluster, so the export is missing or is for another cluster").
			WithRemedy("add the output of `az role assignment list --scope CLUSTER_ID --include-inherited`"))
	}
	return nil
}
