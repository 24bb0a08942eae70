package check_test

import (
	"strings"
	"testing"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/assume"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

const programPath = "example.com/widgets/cmd/manager"

var (
	operator = rbac.ServiceAccount("shop", "operator")
	manager  = needs.Program{Path: programPath, Module: "example.com/widgets"}
)

// permissions reads "get,list secrets@shop#name": verbs, a target, and maybe a namespace and a name.
func permissions(texts ...string) []rbac.Permission {
	var all []rbac.Permission
	for _, text := range texts {
		verbs, target, _ := strings.Cut(text, " ")
		var p rbac.Permission
		target, p.Name, _ = strings.Cut(target, "#")
		target, namespace, _ := strings.Cut(target, "@")
		p.Scope = rbac.InNamespace(namespace)
		if namespace == "?" {
			p.Scope = rbac.RunTimeNamespace
		}
		if qualified, subresource, _ := strings.Cut(target, "/"); qualified == "" {
			p.URL = target
		} else {
			p.Resource, p.Group, _ = strings.Cut(qualified, ".")
			p.Resource = strings.TrimSuffix(p.Resource+"/"+subresource, "/")
		}
		for p.Verb = range strings.SplitSeq(verbs, ",") {
			all = append(all, p)
		}
	}
	return all
}

func workload(account, image string, command ...string) *snapshot.Workload {
	return &snapshot.Workload{
		Meta: snapshot.Meta{Kind: "Deployment", Namespace: "shop", Name: account + "-" + strings.NewReplacer("/", "-", ":", "-").Replace(image)},
		Pod:  snapshot.PodSpec{PodTemplate: &snapshot.PodTemplate{ServiceAccount: account, Containers: []snapshot.Container{{Name: "main", Image: image, Command: command}}}},
	}
}

// install gives the operator a role for each scope. Without workloads, it runs the manager.
func install(granted []rbac.Permission, workloads ...*snapshot.Workload) *access.Authorizer {
	if workloads == nil {
		workloads = []*snapshot.Workload{workload("operator", "example.com/widgets:v1")}
	}
	objects := &snapshot.Objects{Workloads: workloads, APIResources: []snapshot.APIResource{{Group: "example.com", Name: "widgets", Namespaced: true}}}
	roles := map[string]*snapshot.Role{}
	for _, p := range granted {
		if roles[p.Scope.Namespace()] == nil {
			kind := snapshot.KindRole
			if p.Scope == rbac.ClusterWide {
				kind = snapshot.KindClusterRole
			}
			roles[p.Scope.Namespace()] = &snapshot.Role{Meta: snapshot.Meta{Kind: kind, Namespace: p.Scope.Namespace(), Name: "operator"}}
			objects.Roles = append(objects.Roles, roles[p.Scope.Namespace()])
			objects.Bindings = append(objects.Bindings, &snapshot.Binding{Meta: snapshot.Meta{Kind: kind + "Binding", Namespace: p.Scope.Namespace(), Name: "operator"},
				RoleRef: snapshot.RoleRef{Kind: kind, Name: "operator"}, Subjects: []snapshot.BoundSubject{{Subject: operator}}})
		}
		roles[p.Scope.Namespace()].Rules = append(roles[p.Scope.Namespace()].Rules, snapshot.Rule{Rule: rbac.NewSet(p).Rules()[0]})
	}
	return access.New(snapshot.New(objects, snapshot.Options{}), access.Options{})
}

// source gives needs with no requests behind them, as the first format of saved needs does.
func source(needed ...string) needs.Profile {
	profile := needs.Profile{Programs: []needs.Program{manager}}
	for _, p := range permissions(needed...) {
		profile.Needs = append(profile.Needs, needs.Need{Permission: p, Program: programPath, Evidence: []needs.Evidence{
			{Kind: needs.FromSource, Position: diag.Position{File: "main.go", Line: 7}, Reason: "a call", Unlock: "confine the cache"}}})
	}
	return profile
}

func when(condition needs.Condition, profile needs.Profile) needs.Profile {
	for i := range profile.Needs {
		profile.Needs[i].When = []needs.Condition{condition}
	}
	return profile
}

func gap(g diag.Gap, concerns ...string) needs.Profile {
	g.Message, g.Concerns = "something was not seen", permissions(concerns...)
	return needs.Profile{Gaps: []diag.Gap{g}}
}

func logged(kind needs.LogKind, requests ...string) needs.Profile {
	profile := needs.Profile{Logs: []needs.Log{{Kind: kind, HasReads: true, Subjects: []needs.LoggedSubject{{Subject: operator}}}}}
	for _, p := range permissions(requests...) {
		evidence := needs.Evidence{Kind: needs.FromAuditLog, Count: 1, Unnamed: p.Name == ""}
		if p.Name != "" {
			evidence.Names, p.Name = []string{p.Name}, ""
		}
		profile.Needs = append(profile.Needs, needs.Need{Permission: p, Subject: operator, Evidence: []needs.Evidence{evidence}})
	}
	return profile
}

func denied(requests ...string) needs.Profile {
	profile := logged(needs.LogAPIServer, requests...)
	profile.Needs, profile.Denied = nil, profile.Needs
	return profile
}

func usageOf(t testing.TB, a *access.Authorizer, trustLog bool, evidence ...needs.Profile) *check.Usage {
	t.Helper()
	result, err := check.Run(a, needs.Merge(evidence...), check.Options{TrustLog: trustLog, Assume: list(assume.OldNeeds)})
	if err != nil {
		t.Fatal(err)
	}
	return result.For(operator)
}

func list[T any](items ...T) []T { return items }

func expect(t testing.TB, got []string, want ...string) {
	t.Helper()
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		t.Errorf("got:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
