package running

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"leastwise/internal/needs"
	"leastwise/internal/rbac"
	"leastwise/internal/test/testenv"
)

var removals = flag.Int("removals", 2, "how many permissions to take away from each role, one at a time")

func TestSmallInstalls(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a control plane")
	}
	l := startLab(t)
	t.Run("kubectl", func(t *testing.T) {
		in := l.withKubectl(t, "testdata/shop.yaml", "shop")
		l.checkEnough(t, in)
		l.checkFixed(t, in)
		l.checkTight(t, in)
	})
	t.Run("helm", func(t *testing.T) {
		in := l.withHelm(t, "testdata/chart", "blog", "unused=1")
		l.checkEnough(t, in)
		l.checkTight(t, in)
	})
}

func TestPublicInstalls(t *testing.T) {
	for name, namespace := range map[string]string{
		"external-dns": "default", "ingress-nginx": "ingress-nginx", "keda": "keda", "kueue": "kueue-system", "kyverno": "kyverno",
		"longhorn": "longhorn-system", "metallb": "metallb-system", "metrics-server": "kube-system", "sealed-secrets": "kube-system",
	} {
		t.Run(name, func(t *testing.T) {
			path := testenv.Corpus(t, "installs", name+".yaml")
			l := startLab(t)
			in := l.withKubectl(t, path, namespace)
			l.checkEnough(t, in)
			l.checkFixed(t, in)
			l.checkTight(t, in)
		})
	}
}

func TestPublicCharts(t *testing.T) {
	for _, chart := range []struct{ checkout, folder, change string }{
		{"ingress-nginx", "charts/ingress-nginx", "commonLabels.upgraded=yes"},
		{"sealed-secrets", "helm/sealed-secrets", "commonLabels.upgraded=yes"},
	} {
		t.Run(chart.checkout, func(t *testing.T) {
			path := testenv.Source(t, chart.checkout, chart.folder)
			l := startLab(t)
			in := l.withHelm(t, path, chart.checkout, chart.change)
			l.checkEnough(t, in)
			l.checkFixed(t, in)
			l.checkTight(t, in)
		})
	}
}

func (in install) evidence(user rbac.Subject) []string {
	return append([]string{"--applies", user.String() + "=" + in.path}, in.flags...)
}

// withNamespace is for manifests that expect their namespace to exist.
func (in install) withNamespace(roles string) string {
	return fmt.Sprintf("---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s}}\n---\n%s", in.namespace, roles)
}

// checkEnough goes through each life with exactly the printed role.
func (l *lab) checkEnough(t *testing.T, in install) {
	for _, name := range slices.Sorted(maps.Keys(in.lives)) {
		user := l.newUser()
		roles := leastwise(t, 0, slices.Concat([]string{"needs", "-o", "yaml"}, in.evidence(user))...)
		leastwise(t, 0, slices.Concat([]string{"check", "-f", writeFile(t, "roles.yaml", roles)}, in.evidence(user))...)
		if err := l.run(t, l.grant(t, user, in.withNamespace(roles)), in.lives[name]); err != nil {
			t.Fatalf("%s, with the role from needs: %v", name, err)
		}
		must(t, l.run(t, l.AdminKubeconfig, in.reset))
	}
}

// checkFixed goes through one life with what fix leaves of cluster-admin.
func (l *lab) checkFixed(t *testing.T, in install) {
	user := l.newUser()
	admin := fmt.Sprintf(`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: %[1]s},
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}, subjects: [{kind: User, name: %[1]s}]}`, user.Name)
	fixed := leastwise(t, 0, slices.Concat([]string{"fix", "-o", "yaml", "-f", writeFile(t, "admin.yaml", admin)}, in.evidence(user))...)
	certain, _ := needsOf(t, in.evidence(user)...)
	if !certain.Contains(rbac.AllResources) {
		leastwise(t, 1, "can", "-f", writeFile(t, "fixed.yaml", fixed), user.String(), "deletecollection", "nodes")
	}
	if err := l.run(t, l.grant(t, user, in.withNamespace(fixed)), in.lives[slices.Min(slices.Collect(maps.Keys(in.lives)))]); err != nil {
		t.Fatalf("with the role from fix: %v", err)
	}
	must(t, l.run(t, l.AdminKubeconfig, in.reset))
}

// checkTight takes single permissions away. Each time check must predict a refusal, and one must come.
func (l *lab) checkTight(t *testing.T, in install) {
	certain, conditional := needsOf(t, in.evidence(l.newUser())...)
	// A subject that must hold escalate or bind, because a role grants them, needs to hold nothing else.
	canGrant := certain.Contains(rbac.Permission{Verb: "bind", Group: rbac.APIGroup, Resource: "clusterroles"}) ||
		certain.Contains(rbac.Permission{Verb: "bind", Group: rbac.APIGroup, Resource: "roles"})
	candidates := certain.Filter(func(p rbac.Permission) bool {
		// The namespaces exist already, since the Roles are in them. Kubernetes grants discovery to everyone.
		return p != rbac.Permission{Verb: "create", Resource: "namespaces"} && !needs.IsPublic(p) && (!canGrant || p == rbac.AllResources)
	}).Slice()
	random := rand.New(rand.NewPCG(14, 8))
	random.Shuffle(len(candidates), func(i, j int) { candidates[i], candidates[j] = candidates[j], candidates[i] })
	candidates = candidates[:min(len(candidates), *removals)]
	for _, removed := range candidates {
		user := l.newUser()
		rest := slices.DeleteFunc(slices.Concat(certain.Slice(), conditional.Slice()), func(p rbac.Permission) bool { return p.Covers(removed) })
		roles := rolesFor(t, user, rest)
		leastwise(t, 1, slices.Concat([]string{"check", "-f", writeFile(t, "roles.yaml", roles)}, in.evidence(user))...)
		if err := l.run(t, l.grant(t, user, in.withNamespace(roles)), in.quick); err == nil || !isRefusal(err) {
			t.Errorf("nothing is refused without %s: %v", removed, err)
		}
		must(t, l.run(t, l.AdminKubeconfig, in.reset))
	}
	t.Logf("the role has %d permissions and %d more under a condition; %d were taken away", certain.Len(), conditional.Len(), len(candidates))
}

// isRefusal knows the forms that the server's refusals take, and the ones in which Helm passes them on.
func isRefusal(err error) bool {
	return isDenial(err.Error()) || slices.ContainsFunc([]string{`" not found`, ": Forbidden: ", "must have cluster-admin privileges", "failed to delete release"},
		func(text string) bool { return strings.Contains(err.Error(), text) })
}
