package answer

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/denial"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
	"leastwise/internal/snapshot"
)

// WhyQuestion asks about the denials in a text.
type WhyQuestion struct {
	Log *denial.Log
	// Groups are those of each user. A denial does not name them.
	Groups []string
	// Namespace is that of a refused Role or RoleBinding, which the server's message does not name.
	Namespace string
	// AnyName grants a request for every object, and WithNext grants the requests that are likely to follow.
	AnyName, WithNext bool
}

// explainer holds the state of one answer.
type explainer struct {
	WhyQuestion
	in  *Input
	why *report.Why
	// groups has each subject of the text, with the groups that it is known to be in.
	groups map[rbac.Subject][]string
	// wanted is what to grant, to the subjects in order.
	wanted   map[rbac.Subject][]rbac.Permission
	subjects []rbac.Subject
	// certain is set by a denial that no unread input could change, and uncertain by any other.
	certain, uncertain bool
}

// Why explains each denial under the input, and finds the smallest grant and its risks.
func Why(ctx context.Context, in *Input, q WhyQuestion) (*report.Why, error) {
	why := &report.Why{
		Header: newHeader(in.Snapshot), Model: newModel(in.Authorizer), Refusals: lists.Map(q.Log.Refusals, newRefusal),
		Requests: []report.DeniedRequest{}, Escalations: []report.Escalation{}, Findings: []report.Finding{}, PathsOpened: []report.Path{},
	}
	e := &explainer{WhyQuestion: q, in: in, why: why, groups: map[rbac.Subject][]string{}, wanted: map[rbac.Subject][]rbac.Permission{}}
	for _, escalation := range q.Log.Escalations {
		e.meet(escalation.User.Name, escalation.User.Groups)
	}
	for _, d := range q.Log.Denials {
		e.meet(d.User, nil)
	}
	for _, d := range q.Log.Denials {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		why.Requests = append(why.Requests, e.explainDenial(d))
	}
	for _, escalation := range q.Log.Escalations {
		e.explainEscalation(escalation)
	}
	why.Next = e.nextRequests()
	why.Roles = e.newRoles()
	if err := e.weighRoles(ctx); err != nil {
		return nil, err
	}
	why.Gaps = diag.SortGaps(slices.Concat(why.Gaps, q.Log.Gaps))
	why.Outcome.Act = e.certain || e.uncertain || len(why.Refusals) > 0
	why.Outcome.Incomplete = !e.certain && len(why.Refusals) == 0 && (e.uncertain || len(q.Log.Gaps) > 0)
	return why, nil
}

func newRefusal(r *denial.Refusal) report.Refusal {
	return report.Refusal{Kind: r.ID, By: r.By, Name: r.Name, GrantHelps: r.GrantHelps, Advice: r.Advice, Position: r.Position, Count: r.Count}
}

// meet notes a user of the text, and the gaps in what it is granted.
func (e *explainer) meet(username string, groups []string) {
	subject := rbac.FromUsername(username)
	known, isKnown := e.groups[subject]
	if isKnown && len(groups) == 0 {
		return
	}
	if !isKnown {
		e.subjects = append(e.subjects, subject)
	}
	if subject.Kind == rbac.KindUser && username != rbac.UserAnonymous {
		known = slices.Concat(known, e.Groups)
	}
	e.groups[subject] = slices.Compact(slices.Sorted(slices.Values(slices.Concat(known, groups))))
	if slices.ContainsFunc(e.in.Attachments(e.user(subject)), func(t access.Attachment) bool { return t.Role == nil }) {
		e.why.Gaps = diag.SortGaps(slices.Concat(e.why.Gaps, headerAbout(e.in.Authorizer, e.user(subject)).Gaps))
	}
}

func (e *explainer) user(subject rbac.Subject) rbac.User {
	return e.in.Snapshot.User(subject, e.groups[subject]...)
}

// noteDenied records how sure a "no" is.
func (e *explainer) noteDenied(user rbac.User, request rbac.Request) {
	hidden := access.DependenciesOf(user, request).HiddenBy(e.why.Gaps)
	e.certain, e.uncertain = e.certain || !hidden, e.uncertain || hidden
}

func (e *explainer) explainDenial(d *denial.Denial) report.DeniedRequest {
	subject, request := rbac.FromUsername(d.User), d.Request
	user := e.user(subject)
	if isForOneNamespace(request) {
		request.Name = request.Namespace
	}
	decision := e.in.Authorize(user, request)
	if !decision.Allowed && d.Fallback != "" {
		decision = e.in.Authorize(user, rbac.Request{Verb: request.Verb, Resource: d.Fallback})
	}
	explained := report.DeniedRequest{
		Subject: subject, PermissionFields: request.Permission().Fields(), Allowed: decision.Allowed, Position: d.Position, Count: d.Count,
		Grants: newGrants(decision.Grants), SimilarGrants: []report.SimilarGrant{}, Limits: newLimits(e.in.Limits(user, request.Permission())), Notes: []string{},
	}
	if len(d.MissingRoles) > 0 {
		explained.Notes = append(explained.Notes, "the server did not find "+words.Few(d.MissingRoles, 3)+", to which the subject was bound")
	}
	if decision.Allowed {
		return explained
	}
	e.noteDenied(user, request)
	explained.Reason = e.reason(subject)
	explained.SimilarGrants = newSimilarGrants(e.in.SimilarGrants(user, request))
	explained.Notes = append(explained.Notes, slices.Concat(e.in.Notes(user, request, decision), e.notesOnSubject(subject, d), e.notesOnResource(request))...)
	switch {
	case d.User == "":
	case request.Permission().HasWildcard():
		explained.Notes = append(explained.Notes, `no grant is printed, because a rule would read the "*" in this request as a wildcard`)
	default:
		e.want(subject, request.Permission())
	}
	return explained
}

// isForOneNamespace reports whether the request is for a Namespace object, which counts as being in itself.
func isForOneNamespace(request rbac.Request) bool {
	return request.Group == "" && request.Permission().BaseResource() == "namespaces" && request.Namespace != ""
}

func (e *explainer) reason(subject rbac.Subject) string {
	where := "in the input"
	if e.in.Snapshot.Cluster != nil {
		where = "in the cluster"
	}
	own := lists.Map(e.in.AttachedTo(subject), func(t access.Attachment) string { return t.Binding.Title() })
	if len(own) == 0 {
		return fmt.Sprintf("no binding %s names %s, and its groups do not have this permission", where, subject)
	}
	return fmt.Sprintf("%s has %s, but no rule there or of its groups allows this", subject, words.Few(own, 2))
}

func (e *explainer) notesOnSubject(subject rbac.Subject, d *denial.Denial) []string {
	var notes []string
	switch {
	case d.User == "":
		notes = append(notes, "the request had no user, so no binding can allow it; give the client credentials")
	case d.User == rbac.UserAnonymous:
		notes = append(notes, "the request had no credentials; give the client credentials, because a grant to system:anonymous is for anyone who reaches the server")
	case subject.Kind == rbac.KindUser && len(e.groups[subject]) == 0:
		if groups := e.groupsThatMay(d.Request); len(groups) > 0 {
			notes = append(notes, fmt.Sprintf("%s has this permission; the message does not name the user's groups, so give them with --group", groups[0]))
		}
	case subject.Kind == rbac.KindNode && !e.in.Server.NoNodeAuthorizer:
		notes = append(notes, "the Node authorizer gives a kubelet what its own pods use, so check the node's name and its pods before you grant more")
	case subject.Name == snapshot.DefaultAccount:
		notes = append(notes, "every pod in the namespace that sets no serviceAccountName runs as this account; give this pod an account of its own")
	}
	if d.ByKubelet {
		notes = append(notes, "a kubelet denied this request; for logs and exec, the user in the message is the API server's own client")
	}
	return notes
}

// groupsThatMay leaves out Kubernetes' own groups, into which no identity provider puts a user.
func (e *explainer) groupsThatMay(request rbac.Request) []rbac.Subject {
	return lists.Filter(e.in.Subjects(), func(s rbac.Subject) bool {
		return s.Kind == rbac.KindGroup && !strings.HasPrefix(s.Name, "system:") && e.in.Allowed(s.User(), request)
	})
}

// notesOnResource tells of requests that find nothing, even if they are allowed.
func (e *explainer) notesOnResource(request rbac.Request) []string {
	catalog, p := e.in.Snapshot.Catalog, request.Permission()
	_, exists := catalog.Lookup(p.Group, p.BaseResource())
	switch {
	case p.URL != "" || !slices.Contains(rbac.StandardVerbs, p.Verb):
	case !exists && catalog.IsBuiltInGroup(p.Group):
		return []string{fmt.Sprintf("Kubernetes %s has no resource %q in the API group %q, so with a grant the answer is 404", e.in.Snapshot.Version, p.BaseResource(), p.Group)}
	case catalog.Inert(p) && !isForOneNamespace(request):
		return []string{p.Target() + " is cluster-scoped, but the client sent a namespace, so with a grant the answer is 404"}
	case request.Namespace != "" && !isForOneNamespace(request) && e.in.Snapshot.Cluster != nil &&
		e.in.Snapshot.Namespace(request.Namespace) == nil && !e.in.Snapshot.Unlisted("namespaces", ""):
		return []string{"the cluster has no namespace " + request.Namespace + "; create it before you apply the grant"}
	}
	return nil
}
