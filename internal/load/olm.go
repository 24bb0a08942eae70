package load

import (
	"cmp"
	"slices"
	"strconv"

	"leastwise/internal/load/tree"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

const olmGroup = "operators.coreos.com"

// operator is a ClusterServiceVersion's namespaced permissions, which OLM grants in every namespace that
// the operator watches.
type operator struct {
	binding *snapshot.Binding
	// watchesAll is set if it can be installed for all namespaces, as OLM does by default.
	watchesAll bool
}

// operatorGroup says which namespaces the operators in its own namespace watch. No target means all, or
// those that a selector matches.
type operatorGroup struct {
	namespace string
	targets   []string
}

func (d *decoder) operatorGroup(o object) {
	d.operatorGroups = append(d.operatorGroups, operatorGroup{d.namespaceOf(o), o.Get("spec", "targetNamespaces").Strings()})
}

// clusterServiceVersion reads the accounts, RBAC and Deployments that OLM creates. OLM adds a hash to the
// names of the RBAC; these are named after the object and the account. In a cluster they exist already.
func (d *decoder) clusterServiceVersion(o object) {
	if d.isExported(o) {
		return
	}
	install := o.Get("spec", "install", "spec")
	meta := snapshot.Meta{Namespace: d.namespaceOf(o), Derived: true, Installer: d.stream.Installer, Shaped: d.stream.Shaped}
	if meta.Namespace == "placeholder" { // The Operator SDK writes this, and OLM replaces it.
		meta.Namespace = d.stream.Namespace
	}
	watchesAll := slices.ContainsFunc(slices.Collect(o.Get("spec", "installModes").Items()), func(mode tree.Value) bool {
		return mode.Get("type").Is("AllNamespaces") && mode.Get("supported").IsTrue()
	})
	accounts := map[string]int{}
	for _, list := range []string{"clusterPermissions", "permissions"} {
		for entry := range elements(install.Get(list)) {
			account := &snapshot.ServiceAccount{Meta: meta}
			account.Kind, account.Name, account.Position = "ServiceAccount", entry.Get("serviceAccountName").Text(), d.at(entry)
			role := &snapshot.Role{Meta: account.Meta}
			role.Name = o.name() + "-" + account.Name
			if accounts[account.Name]++; accounts[account.Name] > 1 {
				role.Name += "-" + strconv.Itoa(accounts[account.Name])
			} else if account.Name != "" {
				d.ServiceAccounts = append(d.ServiceAccounts, account)
			}
			role.Kind, role.Namespace = snapshot.KindClusterRole, ""
			d.checkResolved(object{Value: entry, objectType: o.objectType, metadata: o.metadata})
			d.addRole(role, entry)
			binding := &snapshot.Binding{Meta: role.Meta, RoleRef: snapshot.RoleRef{Kind: role.Kind, Name: role.Name}, InstallsAccount: true,
				Subjects: []snapshot.BoundSubject{{Subject: rbac.ServiceAccount(meta.Namespace, account.Name), Position: role.Position}}}
			binding.Kind = snapshot.KindClusterRoleBinding
			if list == "permissions" {
				binding.Kind, binding.Namespace = snapshot.KindRoleBinding, meta.Namespace
				d.operators = append(d.operators, operator{binding, watchesAll})
			}
			d.Bindings = append(d.Bindings, binding)
		}
	}
	for entry := range elements(install.Get("deployments")) {
		first := len(d.Workloads)
		d.workload(object{entry, objectType{"apps/v1", "Deployment"}, entry}, groupKind{"apps", "Deployment"})
		for _, w := range d.Workloads[first:] {
			w.Namespace = meta.Namespace
			w.ForgetEnvironments() // OLM adds variables, and a Subscription may change them.
		}
	}
}

// bindOperators extends each operator's permissions to the namespaces that it watches.
func (f *found) bindOperators() {
	for _, op := range f.operators {
		targets, everywhere := []string(nil), op.watchesAll
		for _, group := range f.operatorGroups {
			if cmp.Or(op.binding.Namespace, group.namespace) == group.namespace {
				targets, everywhere = group.targets, len(group.targets) == 0
			}
		}
		if everywhere {
			targets = []string{""}
		}
		for _, namespace := range targets {
			if namespace != "" && namespace == op.binding.Namespace {
				continue
			}
			binding := new(*op.binding)
			if binding.Namespace = namespace; namespace == "" {
				binding.Kind = snapshot.KindClusterRoleBinding
			}
			f.Bindings = append(f.Bindings, binding)
		}
	}
}
