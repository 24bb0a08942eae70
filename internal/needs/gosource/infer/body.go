package infer

import (
	"go/types"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs/gosource/cond"
	"leastwise/internal/needs/gosource/flow"
	"leastwise/internal/needs/sidecheck"
	"leastwise/internal/rbac"
)

// This file is for what the content of a request adds to it.

func isWrite(verb string) bool { return verb == "create" || verb == "update" || verb == "patch" }

// body returns the object that a request sends. It is Unknown for a patch that is given as text.
func (in *inference) body(r request) flow.Set {
	body := r.scope.Object
	if r.Body != nil {
		body = in.Eval(r.Body, r.scope)
	}
	isObject := func(x flow.Member) bool { return flow.IsObject(x.Type) || flow.IsApplyConfiguration(x.Type) }
	if body = body.Filled(); len(body) == 0 || len(in.patchText(r)) > 0 || len(body.Filter(isObject)) < len(body) {
		return in.Unknown()
	}
	return body
}

// patchText returns the values of a patch that is given as text.
func (in *inference) patchText(r request) flow.Set {
	if r.Applies == nil {
		return nil
	}
	if body := in.Eval(r.Body, r.scope); len(body) > 0 {
		return body.Filter(func(x flow.Member) bool { return !flow.IsObject(x.Type) && !flow.IsApplyConfiguration(x.Type) })
	}
	return in.Map(in.Eval(r.Applies, r.scope), func(patch flow.Member) flow.Set {
		switch {
		case patch.IsHandle():
			return present(in.Attribute(flow.Set{patch}, "data"))
		case patch.Kind == flow.Const, patch.Kind == flow.Zero, patch.Global != "":
			return nil
		default:
			return in.Unknown()
		}
	})
}

// applies returns when a patch is expected to be a server-side apply, and whether it may be one at all.
func (in *inference) applies(r request) (expected cond.Cond, possible bool) {
	expected = cond.Never
	patches := in.Map(in.Eval(r.Applies, r.scope), func(patch flow.Member) flow.Set {
		if patch.IsHandle() {
			return in.Attribute(flow.Set{patch}, "patchType")
		}
		return flow.Set{patch}
	})
	for _, patch := range patches {
		types, known := in.ConstantResults(patch, "Type")
		if patch.Kind == flow.Const || patch.Global != "" {
			types, known = []string{patch.Text + patch.Global}, true
		}
		isApply := slices.ContainsFunc(types, func(text string) bool { return strings.Contains(strings.ToLower(text), "apply") })
		if isApply {
			expected = in.Conds.Or(expected, patch.Cond)
		}
		possible = possible || isApply || !known && (patch.Kind != flow.Zero || patch.IsAbsent())
	}
	return expected, possible || len(patches) == 0
}

// ruledOut returns the facts that are known to be false of a request.
func (in *inference) ruledOut(r request, u use, t target) []string {
	var facts []string
	unless := func(mayHold bool, fact sidecheck.Fact) {
		if !mayHold {
			facts = append(facts, string(fact))
		}
	}
	switch {
	case u.Verb == "watch":
		unless(false, sidecheck.WatchList) // Every model of an informer has the list too.
	case u.Verb == "delete":
		unless(in.SetsField("IgnoreStoreReadErrorWithClusterBreakingPotential"), sidecheck.IgnoresReadErrors)
	case isWrite(u.Verb):
		body := in.body(r)
		changes, blocks := in.owners(r, u, t, body)
		unless(blocks, sidecheck.BlocksOwner)
		if u.Verb != "create" {
			unless(changes, sidecheck.ChangesOwners)
		}
		if u.Verb == "patch" {
			_, possible := in.applies(r)
			unless(possible, sidecheck.Applies)
		}
		if t.group == rbac.APIGroup && t.resource != rbac.Wildcard {
			unless(false, sidecheck.Grants) // followUps records what is granted.
		}
		if strings.Contains(t.resource, "admissionpolic") {
			spec := in.Field(body, "Spec")
			unless(!in.isOwnWork(body) || len(in.Stored(spec, "ParamKind"))+len(in.Stored(spec, "ParamRef")) > 0, sidecheck.HasParams)
		}
	}
	return facts
}

// mayLeaveStatus reports whether a write is that of a library, such as a patch helper, for a kind
// whose status the program does not set. Such a library writes only what has changed.
func (in *inference) mayLeaveStatus(r request, u use, t target) bool {
	isGeneric := in.kinds.resolver.IsBuiltInGroup(t.group) && slices.ContainsFunc(r.scope.Object, func(x flow.Member) bool {
		return flow.IsObject(x.Type) && slices.ContainsFunc(in.Field(flow.Set{x}, "Status"), flow.Member.IsAbsent)
	})
	if !isWrite(u.Verb) || in.isOwn(u.call) && !isGeneric {
		return false
	}
	return !slices.ContainsFunc(in.WritesStatus(), func(written *types.TypeName) bool {
		return slices.ContainsFunc(in.kinds.ofType(written.Type()), func(other target) bool { return other.permission() == t.permission() })
	})
}

// isOwnWork reports whether all of an object's content is in fields that the program has set.
func (in *inference) isOwnWork(objects flow.Set) bool {
	return !slices.ContainsFunc(objects, func(x flow.Member) bool {
		return x.IsFetched() || x.IsHandle() || flow.IsNamed(x.Type, "Unstructured") || !flow.IsObject(x.Type)
	})
}

// owners reports whether a write may change an object's owner references, and whether it may add
// one that blocks the deletion of an owner which no model has reported.
func (in *inference) owners(r request, u use, t target, body flow.Set) (changes, blocks bool) {
	// A library that writes an object of its own, such as a lease or an event, gives it no owner.
	if isLibrarys := r.Object == nil && r.VerbsOf == nil; isLibrarys || u.Permission().Subresource() == "finalizers" {
		return false, false
	}
	ofKind := func(objects flow.Set) bool {
		return slices.ContainsFunc(objects, func(x flow.Member) bool { return in.kinds.mayBe(x, t) })
	}
	anyhow, byModel := in.Owned()
	// A text that names ownerReferences makes every object one whose owners may change.
	text := in.patchText(r)
	blocks = ofKind(anyhow) || slices.ContainsFunc(text, isOpaque) || len(text) == 0 && slices.ContainsFunc(body, in.IsForeign)
	switch u.Verb {
	case "create":
		// A copy of another object has that object's owners.
		copied := slices.ContainsFunc(body, func(x flow.Member) bool { return x.IsFetched() || x.IsHandle() }) ||
			slices.ContainsFunc(in.Stored(body, "OwnerReferences"), isOpaque)
		return false, blocks || copied && u.Permission().Subresource() == "" && r.Object != nil
	case "update":
		// An object that was not fetched first lacks the owners that the stored one has.
		replaces := slices.ContainsFunc(body, func(x flow.Member) bool { return !x.IsFetched() }) || r.Object == nil && r.VerbsOf != nil
		return blocks || ofKind(byModel) || replaces, blocks
	default:
		return blocks || ofKind(byModel), blocks
	}
}

// followUps records the requests that one write is expected to bring with it.
func (in *inference) followUps(r request, write use, t target) {
	if !isWrite(write.Verb) || write.Permission().Subresource() != "" {
		return
	}
	if write.Verb == "patch" {
		create := write
		expected, _ := in.applies(r)
		create.Verb, create.names, create.Instead, create.when = "create", nil, nil, in.Conds.And(write.when, expected)
		in.addScoped(r, create, t)
	}
	write.indirect = true
	switch t.permission().Target() {
	case "roles." + rbac.APIGroup, "clusterroles." + rbac.APIGroup:
		in.writesRole(r, write)
	case "rolebindings." + rbac.APIGroup, "clusterrolebindings." + rbac.APIGroup:
		in.writesBinding(r, write)
	case "selfsubjectaccessreviews.authorization.k8s.io":
		in.asksAboutItself(r, write)
	}
}

// asksAboutItself keeps what a program checks that it may do, since it may stop or do less without it.
func (in *inference) asksAboutItself(r request, review use) {
	review = review.doubted(diag.GapPossibleRequest, "asks the API server whether it has this permission, and may act on the answer")
	spec := in.Field(in.body(r), "Spec")
	texts := func(attributes flow.Set, field string) []string {
		return lists.Map(in.kinds.asBuilt(in.Field(attributes, field)).Filter(func(x flow.Member) bool { return !x.IsAmbient() }), textOrWildcard)
	}
	for _, asked := range in.Stored(spec, "ResourceAttributes") {
		one := flow.Set{asked}
		rule := rbac.Rule{Verbs: texts(one, "Verb"), APIGroups: texts(one, "Group")}
		for _, resource := range texts(one, "Resource") {
			for _, subresource := range texts(one, "Subresource") {
				if subresource == rbac.Wildcard {
					resource, subresource = rbac.Wildcard, ""
				}
				rule.Resources = append(rule.Resources, strings.TrimSuffix(resource+"/"+subresource, "/"))
			}
		}
		for p := range rbac.NewSet(rule.Permissions(rbac.ClusterWide)...).All() {
			if p.Verb != "" && p.Resource != "" {
				u := review.about(p)
				u.namespaces, u.Unsent = in.Field(one, "Namespace"), true
				in.addAs(r.scope.Client, u)
			}
		}
	}
	if len(in.Stored(spec, "NonResourceAttributes")) > 0 {
		in.addAs(r.scope.Client, review.about(rbac.AllURLs))
	}
}
