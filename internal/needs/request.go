package needs

import (
	"encoding/json"
	"errors"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs/symbol"
	"leastwise/internal/rbac"
)

// Request is something that one call in a program may ask of the API server. It holds what the code
// says and no more: the workload's settings and the API server's rules turn it into needs and gaps.
type Request struct {
	Subject rbac.Subject `json:"subject,omitzero"`
	Program string       `json:"program"`
	// Verb, Group and Resource are "*" where they are not known. A request has a Resource or a URL.
	Verb     string `json:"verb"`
	Group    string `json:"group,omitempty"`
	Resource string `json:"resource,omitempty"`
	URL      string `json:"url,omitempty"`
	// ClusterScoped is set if the resource is known to be outside all namespaces.
	ClusterScoped bool `json:"clusterScoped,omitempty"`
	// GuessedPlural is set if Resource was made from a kind by the usual rule.
	GuessedPlural bool `json:"guessedPlural,omitempty"`
	// Reach limits a request whose group or resource is not known.
	diag.Reach
	// Namespaces and Names hold every value that can arrive. With none, or with an empty text, the
	// request is cluster-wide, or for any name.
	Namespaces []Choice `json:"namespaces,omitempty"`
	Names      []Choice `json:"names,omitempty"`
	// When says when the call may be reached, and Outside is a condition that is not in the program.
	When    symbol.Condition `json:"when,omitempty"`
	Outside *Condition       `json:"outside,omitempty"`

	// Doubt is set if the request is possible but not expected. It then gives a gap, and no need.
	Doubt *Doubt `json:"doubt,omitempty"`
	// RuledOut lists the facts, such as "applies", that are known to be false of the request.
	RuledOut []string `json:"ruledOut,omitempty"`
	// Unsent is set if the program only grants the permission to others, or asks whether it has it.
	Unsent bool `json:"unsent,omitempty"`
	// Instead is a permission that makes this one unnecessary.
	Instead *rbac.Permission `json:"instead,omitempty"`
	// Binds is set if the request stands for the permissions in the role that a binding names.
	Binds *BoundRole `json:"binds,omitempty"`
	// RunsAs is set if the request stands for a pod that the program creates. It counts only if one of
	// these is the program's own account.
	RunsAs []Choice `json:"runsAs,omitempty"`
	// Watches is set for an informer that the program's own code asks for.
	Watches  bool       `json:"watches,omitempty"`
	Evidence []Evidence `json:"evidence"`
}

// Choice is a value that a request may have, and when.
type Choice struct {
	Value *symbol.Expr     `json:"value"`
	When  symbol.Condition `json:"when,omitempty"`
}

// BoundRole is a role that the program binds and does not write.
type BoundRole struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// Doubt says why a request gives a gap.
type Doubt struct {
	Kind    diag.GapKind `json:"kind"`
	Message string       `json:"message,omitempty"`
}

// Permission returns what the request takes if nothing is known of its namespace and name.
func (r *Request) Permission() rbac.Permission {
	return rbac.Permission{Verb: r.Verb, Group: r.Group, Resource: r.Resource, URL: r.URL}
}

func (r *Request) validate() error {
	invalid := func(c Choice) bool { return !c.Value.Valid() || !c.When.Valid() }
	switch {
	case r.Program == "" || r.Verb == "" || (r.URL == "") == (r.Resource == ""):
		return errors.New("a request needs a program, a verb, and either a url or a resource")
	case !r.When.Valid() || slices.ContainsFunc(slices.Concat(r.Namespaces, r.Names, r.RunsAs), invalid):
		return errors.New("a value is missing or incomplete")
	}
	return nil
}

// MaxEvidence is how many call sites are kept for one request or need.
const MaxEvidence = 5

// MergeRequests sorts requests, and joins those that differ only in their evidence. One with a doubt
// stays apart for each call, since each is a gap.
func MergeRequests(requests []Request) []Request {
	alike := lists.GroupBy(requests, func(r Request) string {
		var at diag.Position
		if len(r.Evidence) > 0 && (r.Doubt != nil || !r.When.IsExpected()) {
			at = r.Evidence[0].Position
		}
		r.Evidence = nil
		text, _ := json.Marshal(r) // It has only plain data.
		return string(text) + at.String()
	})
	slices.Sort(alike.Keys)
	return lists.Map(alike.Keys, func(key string) Request {
		merged := alike.Items[key][0]
		merged.Evidence = FewCallSites(slices.Concat(lists.Map(alike.Items[key], func(r Request) []Evidence { return r.Evidence })...))
		return merged
	})
}

// FewCallSites returns the best evidence for each of the first few call sites.
func FewCallSites(evidence []Evidence) []Evidence {
	sites := slices.CompactFunc(MergeEvidence(evidence), func(a, b Evidence) bool { return a.Position == b.Position })
	return sites[:min(len(sites), MaxEvidence)]
}
