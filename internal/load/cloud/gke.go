package cloud

import (
	_ "embed"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/embedded"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

var (
	//go:embed gke_roles.yaml
	gkeRolesYAML []byte
	//go:embed gke_actions.yaml
	gkeActionsYAML []byte
)

// customObjects is GKE's name for every custom resource.
const customObjects = "thirdPartyObjects"

type iamRole struct {
	// Names may be patterns. The first record that fits counts.
	Names       []string `yaml:"names"`
	Everything  bool     `yaml:"everything"`
	Unknown     bool     `yaml:"unknown"`
	Permissions []string `yaml:"permissions"`
	Except      []string `yaml:"except"`
}

// gke reads IAM policies, alone or with those of a project's ancestors, and the descriptions of roles.
type gke struct {
	projects  []placed
	hasPolicy bool
	bindings  []snapshot.CloudGrant
	roles     map[string]iamRole
}

func (*gke) authorizer() string { return rbac.ByGKE }

func (g *gke) add(document node) bool {
	switch name := document.get("name").Text(); {
	case document.has("policy") && document.has("type") && document.has("id"):
		if document.text("type") == "project" {
			g.projects = append(g.projects, placed{document.text("id"), document.at()})
		}
		g.addPolicy(document.get("policy"))
	case strings.HasPrefix(name, "roles/") || strings.Contains(name, "/roles/"):
		g.addRole(name, document)
	case document.has("bindings"), document.has("etag") && name == "":
		g.addPolicy(document)
	default:
		return false
	}
	return true
}

func (g *gke) addRole(name string, role node) {
	if g.roles == nil {
		g.roles = map[string]iamRole{}
	}
	// gcloud iam roles list leaves the permissions out.
	if role.get("deleted").IsTrue() || role.text("stage") == "DISABLED" {
		g.roles[name] = iamRole{}
	} else if role.has("includedPermissions") {
		g.roles[name] = iamRole{Permissions: lists.Filter(role.texts("includedPermissions"), func(p string) bool { return strings.HasPrefix(p, "container.") })}
	}
}

func (g *gke) addPolicy(policy node) {
	g.hasPolicy = true
	for _, binding := range policy.list("bindings") {
		// A policy of version 1 hides a condition behind this suffix.
		role, _, hidesCondition := strings.Cut(binding.required("role"), "_withcond_")
		grant := snapshot.CloudGrant{Name: role, Role: role, Position: binding.at(), Conditional: hidesCondition || binding.has("condition")}
		for _, member := range binding.words("members") {
			if subject := subjectOfMember(member.text); !subject.IsZero() {
				grant.Subjects = append(grant.Subjects, snapshot.CloudSubject{Subject: subject, Position: member.at})
			}
		}
		g.bindings = append(g.bindings, grant)
	}
}

// subjectOfMember returns the zero Subject for a member that was deleted. One that has no name in Kubernetes keeps IAM's.
func subjectOfMember(member string) rbac.Subject {
	switch kind, name, _ := strings.Cut(member, ":"); {
	case kind == "deleted":
		return rbac.Subject{}
	case kind == "allUsers", kind == "allAuthenticatedUsers":
		return rbac.Group(rbac.GroupAuthenticated)
	case name != "" && (kind == "user" || kind == "serviceAccount"):
		return rbac.Subject{Kind: rbac.KindUser, Name: name}
	case name != "" && kind == "group":
		return rbac.Group(name)
	case kind == "principal":
		return rbac.Subject{Kind: rbac.KindUser, Name: member}
	default:
		return rbac.Group(member)
	}
}

func (g *gke) grants(r *result, target Target) error {
	project, err := oneCluster("project", g.projects)
	if err != nil {
		return err
	}
	// gcloud names a context gke_PROJECT_LOCATION_CLUSTER. An export may have the project's number in place of its ID.
	if parts := strings.Split(target.Context, "_"); len(parts) == 4 && parts[0] == "gke" && strings.Trim(project.text, "0123456789") != "" && parts[1] != project.text {
		return otherCluster(project.at, "this export is for the project %s, but the context is %s", project.text, target.Context)
	}
	if project.text == "" {
		message := "the policy does not say which project it is for, and the roles that come from folders and the organization may be missing"
		if !g.hasPolicy {
			message = "no IAM policy was given, so nothing is known of who has these roles"
		}
		r.gap(diag.GapCloudMissing.New(diag.Position{}, "%s", message).WithRemedy("give the output of `gcloud projects get-ancestors-iam-policy PROJECT --format json`"))
	}
	r.describeRoles = "add the output of `gcloud iam roles describe ROLE --format json` for each"
	predefined, operations := embedded.Table[iamRole]("gke_roles.yaml", gkeRolesYAML), gkeOperations(target.Snapshot.Catalog)
	var rules lists.Memo[string, []rbac.Rule]
	for _, binding := range g.bindings {
		role := g.role(binding.Role, predefined)
		allowed := newSelection(role.Permissions, role.Except)
		switch {
		case role.Unknown:
			r.unknownRole(binding)
		case role.Everything:
			r.grant(binding, everything)
		default:
			r.grant(binding, rules.Get(binding.Role, func() []rbac.Rule { return rulesFor(operations, allowed.has) }))
			if allowed.has("container." + customObjects + ".get") {
				r.noteCustomResources(binding, target)
			}
		}
	}
	noteUnnamedMembers(r)
	return nil
}

// noteUnnamedMembers is for the members whose identities Leastwise cannot find in a cluster, such as domain:example.com.
func noteUnnamedMembers(r *result) {
	for _, grant := range r.Grants {
		grant.Subjects = lists.Filter(grant.Subjects, func(bound snapshot.CloudSubject) bool { return isUnnamed(bound.Subject) })
		if len(grant.Subjects) > 0 {
			r.gap(diag.GapCloudMember.New(grant.Position, "%s has %s; Leastwise does not know who that is, and counts it for no other subject", holders(grant), grant.Role))
		}
	}
}

func isUnnamed(subject rbac.Subject) bool {
	if subject.Kind != rbac.KindGroup {
		return strings.Contains(subject.Name, "/kubernetes.serviceaccount.uid/")
	}
	// The name of a Google group is an address, which has no colon.
	_, isWorkloads := snapshot.WorkloadSet(subject.Name)
	return strings.Contains(subject.Name, ":") && !isWorkloads && subject.Name != rbac.GroupAuthenticated
}

// role prefers the description that was given, unless the role is known to have every permission.
func (g *gke) role(name string, predefined []iamRole) iamRole {
	i := slices.IndexFunc(predefined, func(role iamRole) bool { return newSelection(role.Names, nil).has(name) })
	given, isGiven := g.roles[name]
	switch {
	case i >= 0 && (predefined[i].Everything || !isGiven):
		return predefined[i]
	case isGiven:
		return given
	default:
		return iamRole{Unknown: true}
	}
}

// gkeOperations names each request container.RESOURCE.ACTION.
func gkeOperations(catalog *snapshot.Catalog) (operations []operation) {
	actions := embedded.Table[action]("gke_actions.yaml", gkeActionsYAML)
	for _, resource := range catalog.All() {
		base, _, _ := strings.Cut(resource.Name, "/")
		if !catalog.IsBuiltInGroup(resource.Group) {
			base = customObjects
		}
		for _, a := range actions {
			name := a.Name
			if !strings.Contains(name, ".") {
				name = base + "." + name
			}
			// Custom resources have no actions of their own for subresources.
			if base == customObjects {
				name = strings.TrimSuffix(strings.TrimSuffix(name, "Status"), "Scale")
			}
			operations = a.appendTo(operations, "container."+name, resource)
		}
	}
	return operations
}
