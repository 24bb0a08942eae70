package applied

import (
	"strings"

	"leastwise/internal/needs/sidecheck"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// addServerChecks adds what the API server checks while it handles the writes.
func (r *resolver) addServerChecks() {
	r.addGrantChecks()
	for _, o := range r.objects {
		if !o.isWritten() {
			continue
		}
		settled := true
		switch {
		case o.Signer != "":
			r.need(o.because(o.Title()+" names the signer"), rbac.Permission{Verb: "attest", Group: o.Group, Resource: "signers", Name: r.signerName(o)})
		case o.Params != nil:
			settled = r.addParams(o)
		}
		ruledOut := func(fact sidecheck.Fact) bool {
			if fact == sidecheck.ChangesOwners || fact == sidecheck.BlocksOwner {
				return !o.Owned
			}
			return settled || fact != sidecheck.HasParams
		}
		for _, check := range sidecheck.For(o.named("patch"), ruledOut) {
			if check.ID != "signer-attest" {
				r.keep(check.Reason, o.Position, check.Permissions...)
			}
		}
		if o.is("", "Pod") {
			for _, check := range sidecheck.Always() {
				r.keep(check.Reason, o.Position, check.Permissions...)
			}
		}
	}
}

// signerName is "domain/*" if that is how the subject has the signer. RBAC takes it as a plain name.
func (r *resolver) signerName(o *object) string {
	domain, _, _ := strings.Cut(o.Signer, "/")
	attest := func(name string) bool {
		return r.holds(rbac.Permission{Verb: "attest", Group: o.Group, Resource: "signers", Name: name})
	}
	if !attest(o.Signer) && attest(domain+"/*") {
		return domain + "/*"
	}
	return o.Signer
}

// addParams adds the reading of an admission policy's parameters, and reports whether the server is sure
// to know their resource. If it does not, it asks for every resource.
func (r *resolver) addParams(o *object) (settled bool) {
	read := rbac.Permission{Verb: "get", Group: rbac.Wildcard, Resource: rbac.Wildcard}
	policy, why := o, o.because("must be able to read the parameters of "+o.Title())
	if o.Params.Kind == "" {
		read.Scope, read.Name = rbac.InNamespace(o.Params.Namespace), o.Params.Name
		if read.Name == "" {
			read.Verb = "list"
		}
		policy = r.find(o.Group, strings.TrimSuffix(o.Kind, "Binding"), snapshot.Ref{Name: o.Params.Policy})
		switch {
		case policy == nil:
			r.keep("the policy of "+o.Title()+" is not among the manifests, so its parameters may be of any kind", o.Position, read)
			return true
		case policy.Params == nil || !r.createdBefore(policy, o):
			r.need(why, read)
			return true
		}
	}
	kind, _ := r.kinds.find(policy.Params.Group, policy.Params.Kind)
	read.Group, read.Resource = kind.Group, kind.Resource
	if r.snapshot.Catalog.Inert(read) {
		read.Scope = rbac.ClusterWide
	}
	r.need(why, read)
	return r.snapshot.Catalog.IsBuiltInGroup(kind.Group)
}
