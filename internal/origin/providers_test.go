package origin_test

import (
	"strconv"
	"testing"

	"leastwise/internal/load"
	"leastwise/internal/origin"
	"leastwise/internal/snapshot"
)

// Each case is about the first subject of its first binding.
func TestProviders(t *testing.T) {
	stock := func(name, namespace, role, subject string) string {
		return bind(strconv.Quote(name), namespace, "", strconv.Quote(role), subject)
	}
	const manager, coredns = `{kind: User, name: "eks:addon-manager"}`, "{kind: ServiceAccount, name: coredns, namespace: kube-system}"
	kubeadm := stock("kubeadm:cluster-admins", "", "cluster-admin", `{kind: Group, name: "kubeadm:cluster-admins"}`)
	for name, c := range map[string]struct{ objects, want string }{
		"all three match":      {stock("eks:addon-cluster-admin", "", "cluster-admin", manager), "EKS"},
		"another subject":      {stock("eks:addon-cluster-admin", "", "cluster-admin", "{kind: User, name: dana}"), ""},
		"another role":         {stock("eks:addon-manager", "", "cluster-admin", manager), ""},
		"another binding":      {stock("eks:mine", "", "cluster-admin", manager), ""},
		"another namespace":    {stock("eks:addon-manager", "shop", "eks:addon-manager", manager), ""},
		"a shared name alone":  {stock("system:coredns", "", "system:coredns", coredns), ""},
		"a shared name":        {stock("system:coredns", "", "system:coredns", coredns) + kubeadm, "kubeadm"},
		"in every project":     {stock("system:deployers", "a", "system:deployer", "{kind: ServiceAccount, name: deployer, namespace: a}"), "OpenShift"},
		"from another project": {stock("system:deployers", "a", "system:deployer", "{kind: ServiceAccount, name: deployer, namespace: b}"), ""},
	} {
		objects, err := load.Parse(load.Stream{Name: name, Text: []byte(c.objects)})
		if err != nil {
			t.Fatal(err)
		}
		s := snapshot.New(objects, snapshot.Options{})
		binding := s.Binding(objects.Bindings[0].Ref())
		if got := origin.New(s, origin.Choices{}).ProviderOf(binding, binding.Subjects[0].Subject); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
		if got := origin.New(s, origin.Choices{Own: []string{c.want}}).ProviderOf(binding, binding.Subjects[0].Subject); got != "" {
			t.Errorf("%s: got %q for a provider that is named as the owner's", name, got)
		}
	}
}
