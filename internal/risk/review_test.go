package risk_test

import (
	"testing"
	"time"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/risk"
)

func reader(namespace string, rules ...string) string {
	return namedGrant("reader", actor, namespace, rules...)
}

func TestFingerprintFollowsTheGrantAndNotTheText(t *testing.T) {
	fingerprint := func(manifests string) string {
		return ofRule(audit(t, manifests, risk.Options{}), "secret-read")[0].Fingerprint()
	}
	original := fingerprint(reader("", "get,list secrets"))
	if moved := fingerprint("# moved\n\n" + reader("", "get pods", "list secrets", "get secrets")); moved != original {
		t.Error("rewriting the same grant changed the fingerprint")
	}
	for _, other := range []string{reader("", "get,list,watch secrets"), reader("app", "get,list secrets"),
		namedGrant("other", actor, "", "get,list secrets"), namedGrant("reader", "user:dana", "", "get,list secrets")} {
		if fingerprint(other) == original {
			t.Errorf("the same fingerprint for\n%s", other)
		}
	}
}

func TestBaseline(t *testing.T) {
	for _, c := range []struct{ name, before, after, wantNew string }{
		{"the same", reader("", "get secrets"), reader("", "get secrets"), ""},
		{"a harmless addition", reader("", "get secrets"), reader("", "get secrets,pods"), ""},
		{"narrowed", reader("", "get,list secrets"), reader("app", "get secrets"), ""},
		{"renamed", reader("", "get secrets"), namedGrant("new", actor, "", "get secrets"), ""},
		{"a wildcard spelt out", reader("", "get *.*"), reader("", "get secrets,nodes/proxy"), ""},
		{"cluster-admin given up", builtIn("cluster-admin", actor, ""), reader("", "create pods"), ""},
		{"one path closed of two", reader("", "create pods,serviceaccounts/token"), reader("", "create pods"), ""},

		{"another verb", reader("", "get secrets"), reader("", "get,list secrets"), "high secret-read"},
		{"another name", reader("app", "get secrets a"), reader("app", "get secrets a,b"), "info secret-read"},
		{"a wider scope", reader("app", "get secrets"), reader("", "get secrets"), "high secret-read"},
		{"a second binding", reader("", "get secrets"), reader("", "get secrets") + namedGrant("new", actor, "", "get secrets"), "high secret-read"},
		{"a second subject", reader("", "get secrets"), role("reader", "", "get secrets") + binding("reader", "", "ClusterRole", "reader", actor, "user:dana"),
			"high secret-read"},
		{"a token now exposed", reader("", "get secrets"), reader("", "get secrets") + workload("DaemonSet", "agent", ""), "high daemonset-token"},
		{"a path opened from afar", adminInOps + reader("dev", "create pods"), adminInOps + reader("dev", "create pods") +
			grant("sa:dev/default", "ops", "create serviceaccounts/token"),
			"critical path-to-cluster-admin; critical path-to-cluster-admin; high token-create; medium default-account"},
	} {
		t.Run(c.name, func(t *testing.T) {
			var baseline []risk.BaselineFinding
			for _, f := range audit(t, c.before, risk.Options{}).Findings {
				baseline = append(baseline, risk.BaselineFinding{Rule: f.Rule.ID, Severity: f.Severity, Subject: f.Subject, Cause: f.Cause, Permissions: f.Permissions.Slice()})
			}
			result := audit(t, c.after, risk.Options{Baseline: baseline})
			if got := summary(result, diag.Open); got != c.wantNew || len(result.Findings) == 0 {
				t.Errorf("new: %q, want %q; in the baseline: %q", got, c.wantNew, summary(result, diag.InBaseline))
			}
		})
	}
}

func TestAcceptance(t *testing.T) {
	rule, err := risk.Lookup("secret-read")
	if err != nil {
		t.Fatal(err)
	}
	lastDay := time.Date(2030, 6, 30, 0, 0, 0, 0, time.UTC)
	acceptance := risk.Acceptance{Rule: rule, Subjects: []risk.SubjectPattern{"sa:app/*"}, Cause: "ClusterRoleBinding reader", Expires: lastDay,
		Grant: rbac.NewSet(rbac.Permission{Verb: "get", Resource: "secrets"}, rbac.Permission{Verb: "list", Resource: "secrets"})}
	for _, c := range []struct {
		name, manifests string
		now             time.Time
		want            diag.Status
		wantStale       string
	}{
		{"exactly", reader("", "get,list secrets"), lastDay.Add(23 * time.Hour), diag.Accepted, ""},
		{"less", reader("", "get secrets"), lastDay, diag.Accepted, ""},
		{"more", reader("", "get,list,watch secrets"), lastDay, diag.Open, "outgrown"},
		{"a day late", reader("", "get secrets"), lastDay.Add(24 * time.Hour), diag.Open, "expired"},
		{"another binding", namedGrant("other", actor, "", "get secrets"), lastDay, diag.Open, "unused"},
		{"another subject", namedGrant("reader", "user:dana", "", "get secrets"), lastDay, diag.Open, "unused"},
	} {
		t.Run(c.name, func(t *testing.T) {
			result := audit(t, c.manifests, risk.Options{Acceptances: []risk.Acceptance{acceptance}, Now: c.now})
			stale := ""
			for _, s := range result.StaleAcceptances {
				stale += s.Kind
			}
			if got := result.Findings[0].Status; got != c.want || stale != c.wantStale {
				t.Errorf("got %s with the stale acceptance %q, want %s with %q", got, stale, c.want, c.wantStale)
			}
		})
	}
}

func TestSubjectPattern(t *testing.T) {
	for pattern, want := range map[risk.SubjectPattern]bool{
		actor: true, "sa:app/*": true, "sa:*/*": true, "sa:*/act*r": true,
		"sa:app/act": false, "sa:ap/*": false, "user:*": false, "sa:app/actor*r": false, "sa:*x*/actor": false,
	} {
		if pattern.Matches(subjectOf(actor)) != want {
			t.Errorf("%s matches %s: want %v", pattern, actor, want)
		}
	}
}
