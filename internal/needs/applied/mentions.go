package applied

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/load"
	"leastwise/internal/load/tree"
	"leastwise/internal/rbac"
)

// findMentions returns a gap for each of the accounts that an object may act as, such as a Tekton
// TaskRun or a Prometheus. Each operator has its own field for that, so any field with "serviceAccount"
// in its name counts. namespace is for objects that name none.
func findMentions(streams []load.Stream, namespace string, accounts []rbac.Subject, counts func(manifest) bool) []diag.Gap {
	var gaps []diag.Gap
	open := slices.Clone(accounts)
	// The loader has a gap for a stream that cannot be read.
	eachManifest(streams, func(m manifest) {
		if m.kind == kindCRD || !counts(m) {
			return
		}
		home := cmp.Or(m.namespace(), m.stream.Namespace, namespace)
		if i := slices.Index(open, rbac.ServiceAccount(home, "default")); i >= 0 && mayStartPods(m) {
			gaps = append(gaps, otherUse(open[i], m.at, "the operator of %s %s might start pods, which run as the default service account unless they name another", m.kind, m.name()))
			open = slices.Delete(open, i, i+1)
		}
		eachAccountField(m.Value, func(name, elsewhere string) {
			open = slices.DeleteFunc(open, func(account rbac.Subject) bool {
				// An object with no namespace may be cluster-scoped, and then name an account anywhere.
				mayBeThere := account.Namespace == home || account.Namespace == elsewhere || m.namespace() == "" && strings.Contains(m.group, ".")
				isNamed := name == account.Name && mayBeThere || name == account.Namespace+":"+account.Name
				if account.Kind != rbac.KindServiceAccount || !isNamed {
					return false
				}
				gaps = append(gaps, otherUse(account, m.at, "%s %s names the same service account", m.kind, m.name()))
				return true
			})
		})
	})
	return gaps
}

func mayStartPods(m manifest) bool {
	return strings.Contains(m.group, ".") && !strings.HasSuffix(m.group, ".k8s.io") && !strings.HasSuffix(m.group, "."+fluxDomain)
}

// eachAccountField visits each name with the namespace that stands beside it, or "".
func eachAccountField(v tree.Value, visit func(name, namespace string)) {
	for item := range v.Items() {
		eachAccountField(item, visit)
	}
	for key, value := range v.Fields() {
		if strings.Contains(strings.ToLower(key.Text()), "serviceaccount") {
			visit(cmp.Or(value.Text(), value.Get("name").Text()), cmp.Or(value.Get("namespace").Text(), v.Get("namespace").Text()))
		}
		eachAccountField(value, visit)
	}
}

func otherUse(account rbac.Subject, at diag.Position, format string, args ...any) diag.Gap {
	return diag.GapOtherUse.New(at, format, args...).About(account, "").Concerning(rbac.Everything().Slice()...)
}
