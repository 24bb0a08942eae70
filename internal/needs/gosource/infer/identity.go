package infer

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/assume"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/rbac"
)

const unknownIdentity = "impersonates an identity that is known only at run time"

// addAs records a use, as far as the client may send it to this cluster as the program itself.
func (in *inference) addAs(client flow.Set, u use) {
	if u.when == cond.Never {
		return
	}
	if client[0].IsConfig() {
		in.addWith(client, u)
		return
	}
	for _, definer := range in.Definers(client, "config") {
		made := u
		if made.when = in.Conds.And(u.when, definer.Cond); !definer.IsHandle() {
			in.add(made)
			continue
		}
		// A client copies its configuration when it is made.
		in.AsMade(definer, func() { in.addWith(in.Attribute(flow.Set{definer}, "config"), made) })
	}
}

func (in *inference) addWith(configs flow.Set, u use) {
	if configs = configs.Filled(); len(configs) == 0 {
		in.add(u)
	}
	for _, config := range configs {
		sent := u
		sent.when = in.Conds.And(u.when, config.Cond)
		config.Cond = cond.Always
		if in.seemsRemote(config) {
			sent = sent.doubted(diag.GapPossibleRequest, "uses a kubeconfig of its own, which may be for this cluster and this account")
			sent.when = in.Conds.And(sent.when, in.Doubt(assume.OtherCluster))
		}
		as := in.Field(flow.Set{config}, "Impersonate")
		users := in.Field(as, "UserName")
		others := in.WhereSet(present(users))
		if slices.ContainsFunc(in.Roots(flow.Set{config}), isOpaque) && slices.ContainsFunc(others, isOpaque) {
			// Whether a copy of a lost configuration impersonates is not known, and not expected.
			if !config.IsOpaque() && in.SetsField("Impersonate") {
				in.impersonation(sent.doubted(diag.GapUnknownIdentity, unknownIdentity), as, others)
			}
			in.add(sent)
			continue
		}
		if len(others) == 0 {
			in.add(sent)
			continue
		}
		in.impersonation(sent, as, others)
		sent.when = in.Conds.And(sent.when, in.Unset(users).May)
		if in.Conds.HoldsByDefault(in.Whenever(others)) && !slices.ContainsFunc(others, func(x flow.Member) bool { return x.Kind == flow.Symbol }) {
			sent = sent.doubted(diag.GapPossibleRequest, "sends this request as itself whenever it does not impersonate")
		}
		in.add(sent)
	}
}

// seemsRemote reports whether a configuration came from a kubeconfig in memory, or was put together from data.
func (in *inference) seemsRemote(config flow.Member) bool {
	roots := in.Roots(flow.Set{config})
	if len(roots) == 0 || len(in.Stored(flow.Set{config}, "BearerTokenFile").Filter(isExact)) > 0 {
		return false
	}
	return !slices.ContainsFunc(roots, func(root flow.Member) bool {
		one := flow.Set{root}
		if root.IsHandle() {
			return !slices.ContainsFunc(in.Attribute(one, "remote"), isConst)
		}
		return root.IsOpaque() || !slices.ContainsFunc(in.Stored(one, "Host"), isOpaque)
	})
}

// impersonation records what it takes to make a request as someone else.
func (in *inference) impersonation(by use, as, users flow.Set) {
	in.impersonates = in.impersonates || by.Doubt == nil || by.Doubt.Kind != diag.GapUnknownIdentity
	record := func(p rbac.Permission, x flow.Member, unsure bool) {
		u := use{when: in.Conds.And(by.when, x.Cond), call: by.call, reason: "request as another identity"}.about(p.WithVerb("impersonate"))
		unsure = unsure || by.Doubt != nil && by.Doubt.Kind == diag.GapUnknownIdentity
		u.namespaces, u.names = in.Constant(p.Scope.Namespace()), in.Constant(p.Name)
		if unsure {
			u = u.doubted(diag.GapUnknownIdentity, unknownIdentity)
		}
		in.add(u)
	}
	for _, user := range users {
		rest, isAccount := strings.CutPrefix(user.Prefix(), rbac.ServiceAccountPrefix)
		namespace, name, hasNamespace := strings.Cut(rest, ":")
		if !hasNamespace {
			namespace = ""
		}
		switch {
		case hasNamespace && namespace == "": // It names no account.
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

// allowForImpersonatingTransports makes every request conditional if some transport impersonates,
// since it is not known which clients use that transport.
func (in *inference) allowForImpersonatingTransports() {
	if !slices.ContainsFunc(in.uses, func(u use) bool { return u.call.Func != nil && u.call.Func.Name() == "NewImpersonatingRoundTripper" }) {
		return
	}
	for i := range in.uses {
		in.uses[i].Outside = cmp.Or(in.uses[i].Outside, &needs.Condition{Kind: needs.OnOther, Name: "its client does not impersonate"})
	}
}
