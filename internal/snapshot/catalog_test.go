package snapshot_test

import (
	"strings"
	"testing"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// resolutions give "group resource", then "?" and any suggestion for a resource that is not known.
var resolutions = map[string]string{
	"pods":                 " pods",
	"po/exec":              " pods/exec",
	"Deployment":           "apps deployments",
	"deploy.apps/scale":    "apps deployments/scale",
	"deployments.v1.apps":  "apps deployments",
	"events":               " events",
	"events.events.k8s.io": "events.k8s.io events",
	"users":                " users",
	"nodes/metrics":        " nodes/metrics",
	"jobs/finalizers":      "batch jobs/finalizers",
	"*":                    "* *",
	"*.apps":               "apps *",
	"secrtes":              " secrtes ? secrets",
	"pods/exce":            " pods/exce ? pods/exec",
	"deployments.batch":    "batch deployments ? deployments.apps",
	"widgets.example.com":  "example.com widgets ? ",
}

func TestResolve(t *testing.T) {
	catalog := snapshot.DefaultCatalog(0)
	for text, want := range resolutions {
		resolved := catalog.Resolve(text)
		got := resolved.Group + " " + resolved.Resource
		if !resolved.Known {
			got += " ? " + resolved.Suggestion
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func FuzzResolve(f *testing.F) {
	for text := range resolutions {
		f.Add(text)
	}
	catalog := snapshot.DefaultCatalog(0)
	f.Fuzz(func(t *testing.T, text string) {
		resolved := catalog.Resolve(text)
		base, _, _ := strings.Cut(resolved.Resource, "/")
		if _, listed := catalog.Lookup(resolved.Group, base); resolved.Known && base != rbac.Wildcard && !listed {
			t.Fatalf("%q resolves to %+v, which the catalogue lacks", text, resolved)
		}
		if resolved.Suggestion == text && text != "" {
			t.Fatalf("%q is its own suggestion", text)
		}
	})
}

func TestInert(t *testing.T) {
	catalog := snapshot.DefaultCatalog(0)
	for permission, want := range map[rbac.Permission]bool{
		{Verb: "get", Resource: "nodes"}:                                                                           false,
		{Verb: "get", Resource: "nodes/proxy", Scope: rbac.InNamespace("a")}:                                       true,
		{Verb: "get", Group: "*", Resource: "nodes", Scope: rbac.InNamespace("a")}:                                 true,
		{Verb: "impersonate", Resource: "users", Scope: rbac.InNamespace("a")}:                                     true,
		{Verb: "patch", Resource: "namespaces", Scope: rbac.InNamespace("a")}:                                      false,
		{Verb: "patch", Resource: "namespaces", Scope: rbac.InNamespace("a"), Name: "b"}:                           true,
		{Verb: "list", Resource: "namespaces", Scope: rbac.InNamespace("a")}:                                       true,
		{Verb: "bind", Group: "rbac.authorization.k8s.io", Resource: "clusterroles", Scope: rbac.InNamespace("a")}: false,
		{Verb: "get", Group: "rbac.authorization.k8s.io", Resource: "clusterroles", Scope: rbac.InNamespace("a")}:  true,
		{Verb: "get", Group: "example.com", Resource: "widgets", Scope: rbac.InNamespace("a")}:                     false,
	} {
		if got := catalog.Inert(permission); got != want {
			t.Errorf("%s: got %v, want %v", permission, got, want)
		}
	}
}
