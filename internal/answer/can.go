package answer

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync/atomic"

	"leastwise/internal/access"
	"leastwise/internal/access/replay"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// CanQuestion asks about one request. Its texts are as the user wrote them.
type CanQuestion struct {
	Subject string
	Groups  []string
	// Request is VERB RESOURCE [NAME].
	Request       []string
	Namespace     string
	AllNamespaces bool
	// AskServer makes the live server's answer the result.
	AskServer bool
}

// Can decides one request.
func Can(ctx context.Context, in *Input, q CanQuestion) (*report.Can, error) {
	var asked question
	subject, user, err := asked.user(in, q.Subject, q.Groups)
	if err != nil {
		return nil, err
	}
	request, err := asked.request(in.Snapshot.Catalog, q.Request)
	if err != nil {
		return nil, err
	}
	if !q.AllNamespaces {
		request.Namespace = cmp.Or(q.Namespace, subject.Namespace, in.contextNamespace(), "default")
	}
	request = asked.realistic(in.Authorizer, request, q.Namespace != "")
	can := newCan(in.Authorizer, subject, user, request)
	if q.AskServer {
		if err := in.confirm(ctx, can, user, request, q.Subject == Me); err != nil {
			return nil, err
		}
	}
	can.Warnings = append(can.Warnings, asked.warnings...)
	if q.Subject != Me {
		in.citeMembers(&can.Header, subject)
	}
	if !can.Allowed {
		can.Notes = append(can.Notes, in.unknownGroups(subject, q.Subject, q.Groups)...)
	}
	if !can.Allowed && can.Server == nil && q.Subject != Me {
		can.AllowedAs = lists.Filter(in.possiblePrincipals(subject), func(principal rbac.Subject) bool {
			// A binding of another name that the identity can have gives nothing to this name.
			return slices.ContainsFunc(in.Authorize(in.Snapshot.User(principal), request).Grants, func(g access.Grant) bool {
				return g.Bound == nil || g.Bound.SignsInAs.IsZero()
			})
		})
	}
	can.Outcome.Act = !can.Allowed
	can.Outcome.Incomplete = len(can.AllowedAs) > 0 || !can.Allowed && can.Server == nil && access.DependenciesOf(user, request).HiddenBy(can.Gaps)
	return can, nil
}

// Reviews answers each recorded SubjectAccessReview, and writes it to out.
func Reviews(ctx context.Context, in *Input, name string, reviews io.Reader, out io.Writer) (report.Outcome, error) {
	var incomplete atomic.Bool
	err := replay.Answer(ctx, in.Authorizer, name, reviews, out, func(user rbac.User, request rbac.Request) {
		if access.DependenciesOf(user, request).HiddenBy(in.Snapshot.Gaps) {
			incomplete.Store(true)
		}
	})
	return report.Outcome{Incomplete: incomplete.Load()}, err
}

// newCan decides a request.
func newCan(a *access.Authorizer, subject rbac.Subject, user rbac.User, request rbac.Request) *report.Can {
	decision := a.Authorize(user, request)
	can := &report.Can{
		Header: headerAbout(a, user), Model: newModel(a), Subject: subject, Groups: user.Groups, Request: request.Permission(),
		Allowed: decision.Allowed, Grants: newGrants(decision.Grants), Limits: newLimits(decision.Limits),
		SimilarGrants: []report.SimilarGrant{}, Notes: lists.NonNil(a.Notes(user, request, decision)),
	}
	if !can.Allowed {
		can.SimilarGrants = newSimilarGrants(a.SimilarGrants(user, request))
	}
	return can
}

func newSimilarGrants(similar []access.SimilarGrant) []report.SimilarGrant {
	return lists.Map(similar, func(s access.SimilarGrant) report.SimilarGrant {
		return report.SimilarGrant{Kind: s.Kind, Message: s.Message, Grant: newGrant(s.Grant)}
	})
}
