package infer

import (
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/rbac"
)

const serviceAccountPrefix = "system:serviceaccount:"

// addAs records a use, as far as the client makes its requests to this cluster as the program itself.
func (in *inference) addAs(client flow.Set, u use) {
	configs := in.Attribute(client, "config").Filled()
	if flow.IsNamed(client[0].Type, "Config") {
		configs = client
	}
	if len(configs) == 0 || u.when == cond.Never {
		in.add(u)
		return
	}
	own, perhaps := cond.Never, cond.Never
	for _, config := range configs {
		if in.isRemote(config) {
			continue
		}
		as := in.Field(flow.Set{config}, "Impersonate")
		users := in.Stored(as, "UserName").Filled()
		in.impersonates(u, as, users)
		own = in.Conds.Or(own, in.Conds.And(config.Cond, in.Conds.Not(in.Whenever(users))))
		if len(users) > 0 && in.MayBeSkipped(as, "UserName") && in.Conds.HoldsByDefault(in.Whenever(users)) {
			perhaps = in.Conds.Or(perhaps, config.Cond)
		}
	}
	if unsure := u; own != cond.Always {
		unsure.when = in.Conds.And(u.when, perhaps)
		if unsure.doubt == nil {
			unsure.doubt = &doubt{kind: diag.GapPossibleRequest, message: "makes this request as itself whenever it does not impersonate"}
		}
		in.add(unsure)
	}
	u.when = in.Conds.And(u.when, own)
	in.add(u)
}

func (in *inference) add(u use) {
	if u.when != cond.Never {
		in.uses = append(in.uses, u)
	}
}

// isRemote reports whether a configuration is for another cluster or carries credentials of its own:
// it came from a kubeconfig in memory, or was put together from data.
func (in *inference) isRemote(config flow.Member) bool {
	roots := in.Roots(flow.Set{config})
	return len(roots) > 0 && !slices.ContainsFunc(roots, func(root flow.Member) bool {
		one := flow.Set{root}
		if root.IsHandle() {
			return len(in.Attribute(one, "remote")) == 0
		}
		return !in.Stored(one, "Host").Has(flow.Unknown) || len(in.Stored(one, "BearerTokenFile")) > 0
	})
}

// impersonates records what it takes to make a request as someone else.
func (in *inference) impersonates(by use, as, users flow.Set) {
	if len(users) == 0 {
		return
	}
	in.result.Impersonates = true
	record := func(p rbac.Permission, x flow.Member, unsure bool) {
		p.Verb = "impersonate"
		u := use{Permission: p, when: in.Conds.And(by.when, x.Cond), call: by.call, reason: "request as another identity"}
		if unsure {
			u.doubt = &doubt{kind: diag.GapUnknownIdentity, message: "impersonates an identity that is known only at run time"}
		}
		in.add(u)
	}
	for _, user := range users {
		rest, isAccount := strings.CutPrefix(user.Text, serviceAccountPrefix)
		namespace, name, hasNamespace := strings.Cut(rest, ":")
		if !hasNamespace {
			namespace = ""
		}
		switch {
		case hasNamespace && namespace == "":
		case isAccount && user.Kind == flow.Const:
			record(rbac.Permission{Resource: "serviceaccounts", Scope: rbac.InNamespace(namespace), Name: name}, user, false)
		case isAccount:
			record(rbac.Permission{Resource: "serviceaccounts", Scope: rbac.InNamespace(namespace)}, user, false)
		case user.Kind == flow.Const:
			record(rbac.Permission{Resource: "users", Name: user.Text}, user, false)
		default:
			record(rbac.Permission{Resource: "users"}, user, false)
			record(rbac.Permission{Resource: "serviceaccounts"}, user, true)
		}
	}
	for _, group := range in.Each(in.Stored(as, "Groups")).Filled() {
		p := rbac.Permission{Resource: "groups"}
		if group.Kind == flow.Const {
			p.Name = group.Text
		}
		record(p, group, false)
	}
	for _, extra := range in.Union(in.Stored(as, "UID"), in.Stored(as, "Extra")).Filled() {
		record(rbac.Permission{Group: "authentication.k8s.io", Resource: rbac.Wildcard}, extra, true)
	}
}
