package sidecheck

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

var update = flag.Bool("update", false, "rewrite the table in docs/server-checks.md")

const rbacGroup = "." + rbac.APIGroup

// permission reads "get secrets@shop#name". The namespace and the name are optional.
func permission(text string) rbac.Permission {
	verb, target, _ := strings.Cut(text, " ")
	target, name, _ := strings.Cut(target, "#")
	target, namespace, _ := strings.Cut(target, "@")
	group, resource := rbac.ParseTarget(target)
	return rbac.Permission{Verb: verb, Group: group, Resource: resource, Scope: rbac.InNamespace(namespace), Name: name}
}

func find(all []Kept, id string) Kept {
	if i := slices.IndexFunc(all, func(k Kept) bool { return k.ID == id }); i >= 0 {
		return all[i]
	}
	return Kept{}
}

func TestWhatOneCheckKeeps(t *testing.T) {
	for _, test := range []struct{ id, request, want string }{
		{"create-on-apply", "patch secrets@shop#tls", "[create secrets named tls in shop]"},
		{"create-on-apply", "* *.*@shop", "[create *.* in shop]"},
		{"create-on-apply", "patch pods/status@shop", "[]"},
		{"create-on-update", "update secrets@shop", "[]"},
		{"create-on-update", "update *.coordination.k8s.io@shop", "[create leasecandidates.coordination.k8s.io in shop create leases.coordination.k8s.io in shop]"},
		{"owner-change", "create secrets@shop", "[]"},
		{"owner-change", "patch pods/status@shop", "[]"},
		{"owner-change", "patch */status@shop", "[delete */status in shop]"},
		{"owner-finalizers", "create secrets@shop#tls", "[update *.*/finalizers cluster-wide]"},
		{"escalate", "create roles" + rbacGroup + "@shop#a", "[escalate roles" + rbacGroup + " in shop]"},
		{"escalate", "update roles" + rbacGroup + "@shop#a", "[escalate roles" + rbacGroup + " named a in shop]"},
		{"escalate", "update clusterroles" + rbacGroup + "@shop", "[escalate clusterroles" + rbacGroup + " cluster-wide]"},
		{"role-rules", "create *.*@shop", "[* *.* in shop]"},
		{"role-rules", "create *.*", "[* *.* cluster-wide * *]"},
		{"policy-params", "create *.*@shop", "[]"},
		{"signer-sign", "patch podcertificaterequests.certificates.k8s.io/status@shop#a", "[sign signers.certificates.k8s.io cluster-wide]"},
		{"claim-binding-patch", "patch resourceclaims.resource.k8s.io/status@shop#a", "[patch resourceclaims.resource.k8s.io/binding cluster-wide]"},
		{"claim-driver-update", "update resourceclaims.resource.k8s.io/status@shop#a",
			"[arbitrary-node:update resourceclaims.resource.k8s.io/driver in shop associated-node:update resourceclaims.resource.k8s.io/driver in shop]"},
		{"websocket", "create pods/exec@shop#a", "[get pods/exec named a in shop create pods/exec named a in shop]"},
		{"watch-list", "watch secrets@shop#tls", "[list secrets named tls in shop]"},
		{"impersonate", "* serviceaccounts@shop", "[]"},
	} {
		if got := fmt.Sprint(find(For(permission(test.request), nil), test.id).Permissions); got != test.want {
			t.Errorf("%s after %s: got %s, want %s", test.id, test.request, got, test.want)
		}
	}
	for _, request := range []rbac.Permission{permission("get secrets"), rbac.AllURLs} {
		if got := For(request, nil); len(got) > 0 {
			t.Errorf("%s: got %v", request, got)
		}
	}
}

func TestAFactRulesOutOnlyItsOwnChecks(t *testing.T) {
	facts := []Fact{Applies, ChangesOwners, BlocksOwner, Grants, HasParams, IgnoresReadErrors, WatchList, FromNode}
	for _, c := range checks() {
		if c.When != "" && !slices.Contains(facts, c.When) {
			t.Errorf("%s depends on the unknown fact %q", c.ID, c.When)
		}
		for _, after := range c.After {
			for _, fact := range facts {
				all := For(after.Permissions(rbac.ClusterWide)[0], func(f Fact) bool { return f == fact })
				if kept := len(find(all, c.ID).Permissions) > 0; kept == (c.When == fact) {
					t.Errorf("%s with %s ruled out: kept is %t", c.ID, fact, kept)
				}
			}
		}
	}
}

// Otherwise a fix could remove both a check's permissions and those that make them needless.
func TestUnlessIsKeptByAnotherCheck(t *testing.T) {
	for _, c := range checks() {
		for _, after := range c.After {
			for _, request := range after.Permissions(rbac.InNamespace("shop")) {
				var kept rbac.Set
				for _, k := range For(request, func(f Fact) bool { return f != c.When }) {
					kept = kept.Union(k.Of(rbac.Everything()))
				}
				if unless := rbac.NewSet(find(For(request, nil), c.ID).Unless...); !kept.ContainsAll(unless) {
					t.Errorf("%s after %s: nothing keeps %v", c.ID, request, unless.Slice())
				}
			}
		}
	}
}

func TestUnlessMustCoverTheRequest(t *testing.T) {
	secrets := permission("get secrets@shop")
	kept := find(For(permission("create roles"+rbacGroup+"@shop#a"), nil), "role-rules")
	for escalate, want := range map[string]bool{"": false, "@shop": false, "@other": true, "@shop#a": true} {
		if got := kept.Of(rbac.NewSet(secrets, permission("escalate roles"+rbacGroup+escalate))).Contains(secrets); got != want {
			t.Errorf("with escalate%s, kept is %t", escalate, got)
		}
	}
}

func TestSpelledOut(t *testing.T) {
	grants := lists.Map([]string{"* *.*", "update *.*", "* widgets.example.com/finalizers@shop", "use *.security.openshift.io"}, permission)
	got := lists.Map(SpelledOut(grants), func(k Kept) string { return fmt.Sprint(k.Permissions) })
	want := []string{"[update widgets.example.com/finalizers in shop]", "[use securitycontextconstraints.security.openshift.io cluster-wide]"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTheManualListsEveryCheck(t *testing.T) {
	const path, header = "../../../docs/server-checks.md", "| Check | Why | Kept | Tested |\n|---|---|---|---|\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(page), header)
	want += header
	for _, c := range checks() {
		tested := "no"
		if slices.ContainsFunc(trials, func(tr trial) bool { return tr.id == c.ID }) {
			tested = "yes"
		}
		want += fmt.Sprintf("| `%s` | %s | %s | %s |\n", c.ID, c.Reason, strings.Join(lists.Map(c.Keeps, describe), "; "), tested)
	}
	if *update {
		err = os.WriteFile(path, []byte(want), 0o644)
	} else if string(page) != want {
		t.Error("docs/server-checks.md is out of date; run this test with -update")
	}
	if err != nil {
		t.Fatal(err)
	}
}

func describe(r rule) string {
	code := func(words []string) string { return "`" + strings.Join(words, "`, `") + "`" }
	verbs, target := code(r.Verbs), code(r.Resources)
	if prefix, _, _ := strings.Cut(r.Verbs[0], ":"); len(r.Verbs) > 2 {
		verbs = code([]string{prefix + ":…"})
	} else if prefix == rbac.Wildcard {
		verbs = "every verb"
	}
	switch {
	case r.onRequest():
		target = "the same object"
	case len(r.NonResourceURLs) > 0:
		target = "every non-resource URL"
	case r.Resources[0] == rbac.Wildcard && r.APIGroups[0] == rbac.Wildcard:
		target = "every resource"
	case r.Resources[0] == rbac.Wildcard:
		target = "every resource of " + code([]string{cmp.Or(r.APIGroups[0], "core")})
	}
	if r.Cluster {
		target += " cluster-wide"
	}
	return verbs + " on " + target
}
