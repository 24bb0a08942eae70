package answer

import (
	"slices"
	"strings"
	"sync"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/report"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

// WhoCanQuestion asks who may make a request.
type WhoCanQuestion struct {
	// Request is VERB RESOURCE [NAME], as the user wrote them. VERB may be several, with commas.
	Request       []string
	Namespace     string
	AllNamespaces bool
	Indirect      bool
}

// WhoCan lists who may make a request.
func WhoCan(in *Input, q WhoCanQuestion) (*report.WhoCan, error) {
	var asked question
	var queries []access.Query
	for _, verb := range lists.Distinct(lists.Map(strings.Split(q.Request[0], ","), strings.TrimSpace)) {
		request, err := asked.request(in.Snapshot.Catalog, append([]string{verb}, q.Request[1:]...))
		if err != nil {
			return nil, err
		}
		request.Namespace = q.Namespace
		queries = append(queries, access.Query{Request: asked.realistic(in.Authorizer, request, q.Namespace != ""), AnyScope: q.Namespace == "" && !q.AllNamespaces})
	}
	graph := sync.OnceValue(func() *reach.Graph { return in.graph(in.Authorizer, nil) })
	who := joinVerbs(lists.Map(queries, func(query access.Query) *report.WhoCan {
		one := newWhoCan(in.Authorizer, query)
		if q.Indirect {
			addIndirect(one, in.Authorizer, graph(), query)
		}
		return one
	}))
	if log := in.people.log; log != nil {
		addWhoDid(who, in.Authorizer, log, queries)
	}
	in.citeMembers(&who.Header, lists.Map(slices.Concat(who.Subjects, who.Limited), func(s report.AllowedSubject) rbac.Subject { return s.Subject })...)
	who.Warnings = append(who.Warnings, lists.Distinct(asked.warnings)...)
	who.Outcome.Incomplete = q.Indirect && diag.AnyUnreadable(who.Gaps) || slices.ContainsFunc(queries, func(query access.Query) bool {
		return access.Dependencies{Namespace: query.Namespace, AnyNamespace: query.AnyScope}.HiddenBy(who.Gaps)
	})
	return who, nil
}

// newWhoCan lists who may make a request.
func newWhoCan(a *access.Authorizer, query access.Query) *report.WhoCan {
	convert := func(h access.Holder) report.AllowedSubject {
		holder := report.AllowedSubject{Subject: h.Subject, Grants: newGrants(h.Grants)}
		if len(h.Via) > 0 {
			holder.Via = h.Via[0]
		}
		return holder
	}
	gaps := risk.UnknownRoles(a.Snapshot, func(binding *snapshot.Binding) bool { return mayGrant(a, binding, query) })
	who := &report.WhoCan{
		Header: newHeader(a.Snapshot, gaps...), Model: newModel(a), Request: query.Permission(), AnyScope: query.AnyScope,
		Subjects: lists.Map(a.WhoCan(query), convert), Limited: []report.AllowedSubject{},
	}
	if query.Name == "" && query.URL == "" {
		query.OnlyNamed = true
		who.Limited = lists.Map(a.WhoCan(query), convert)
	}
	return who
}

// mayGrant reports whether the binding's scope covers the request, whatever its role grants.
func mayGrant(a *access.Authorizer, binding *snapshot.Binding, query access.Query) bool {
	if query.AnyScope {
		query.Namespace = binding.Namespace
	}
	return binding.Namespace == "" || query.URL == "" && binding.Namespace == a.Realistic(query.Request).Namespace
}

// addIndirect adds the subjects that have a path to making the request, each with its steps.
func addIndirect(who *report.WhoCan, a *access.Authorizer, graph *reach.Graph, query access.Query) {
	who.Indirect, who.Gaps = true, newHeader(a.Snapshot, risk.UnknownRoles(a.Snapshot, nil)...).Gaps
	for _, way := range graph.Indirect(query, a.WhoCan(query)) {
		holder := report.AllowedSubject{Subject: way.Subject, Grants: []report.Grant{}, Steps: lists.Map(way.Steps, newStep), Assumed: way.Assumed, BuiltIn: way.BuiltIn}
		who.Subjects = append(who.Subjects, holder)
	}
	slices.SortFunc(who.Subjects, func(x, y report.AllowedSubject) int { return x.Subject.Compare(y.Subject) })
}
