package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/live/identity"
	"leastwise/internal/live/review"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// me is the subject that stands for whoever the credentials are.
const me = "me"

// readAbout is read for a question about one subject. For me, that takes no rights.
func (f *inputFlags) readAbout(ctx context.Context, inv *invocation, who string) (*world, error) {
	f.connection.onlyAboutMe = who == me && !f.hasFiles()
	return f.read(ctx, inv)
}

// identity returns whom me stands for.
func (w *world) identity() (*identity.Identity, error) {
	if w.live == nil {
		return nil, usageErrorf("me is whoever a live cluster takes you for, and this command has opened none").
			WithRemedy("add --live, or name a subject such as user:NAME")
	}
	return w.live.me()
}

// parseSubject is rbac.ParseSubject that also knows me.
func (w *world) parseSubject(text string) (rbac.Subject, error) {
	if text != me {
		return rbac.ParseSubject(text)
	}
	id, err := w.identity()
	if err != nil {
		return rbac.Subject{}, err
	}
	return id.Subject, nil
}

// user reads a subject, which may be me, and returns it with the groups that it authenticates with.
func (q *question) user(w *world, text string, extraGroups []string) (rbac.Subject, rbac.User, error) {
	switch {
	case text != me:
		subject, err := q.subject(w.authorizer, text)
		return subject, subject.User(extraGroups...), err
	case len(extraGroups) > 0:
		return rbac.Subject{}, rbac.User{}, usageErrorf("the server decides which groups me is in, so --group does not apply").
			WithRemedy("name the subject instead, or impersonate with --as and --as-group")
	}
	id, err := w.identity()
	if err != nil {
		return rbac.Subject{}, rbac.User{}, err
	}
	if !id.GroupsKnown {
		q.warnf("", "this server does not tell a client its groups, so %s may be in more than those shown", id.Subject)
	}
	return id.Subject, id.User(), nil
}

// confirm puts the question that can has answered to the server, whose answer then stands.
func (w *world) confirm(ctx context.Context, can *report.Can, user rbac.User, request rbac.Request, aboutMe bool) error {
	var answer review.Answer
	var err error
	if aboutMe {
		answer, err = w.live.reviews.AskSelf(ctx, request)
	} else {
		answer, err = w.live.reviews.Ask(ctx, user, request)
	}
	if err != nil {
		return w.live.Explain(err)
	}
	can.Server = &report.Verdict{ServerAllows: answer.Allowed, Reason: answer.Reason}
	if w.live.policyHidden {
		can.Gaps = append(can.Gaps, selfReviewGap("the server names only the first grant that it finds, and no rule or near miss"))
	} else {
		can.Server.ModelAllows = new(can.Allowed)
	}
	if answer.Allowed == can.Allowed {
		return nil
	}
	can.Allowed, can.Grants, can.Limits, can.NearMisses = answer.Allowed, []report.Grant{}, []access.Limit{}, []report.NearMiss{}
	if answer.Allowed {
		grant := report.NewGrant(answer.Grant())
		if _, isNode := user.NodeName(); isNode && answer.Reason == "" && w.live.policyHidden {
			grant.Authorizer, grant.Reason = access.ByNode, "inferred, because RBAC would have named a binding"
		}
		grant.Default = false
		can.Grants, can.Limits = []report.Grant{grant}, report.NonNil(w.authorizer.Limits(user, request.Permission()))
	}
	return nil
}

func selfReviewGap(leftOut string) diag.Gap {
	return diag.Gap{
		Kind:    "self-review",
		Message: "these credentials may not list roles and bindings, so this comes from the server's reviews of the caller: " + leftOut,
		Remedy:  "for the whole answer, ask with credentials that have the role in deploy/leastwise.yaml",
	}
}

// showMe is report.NewShow for the caller, with what only the server can tell.
func (w *world) showMe(ctx context.Context, subject rbac.Subject, user rbac.User, namespace string) (*report.Show, error) {
	if !w.live.policyHidden {
		authorizers, err := w.live.reviews.Authorizers(ctx)
		if err != nil {
			return nil, w.live.Explain(err)
		}
		return withAuthorizers(report.NewShow(w.authorizer, subject, user), authorizers), nil
	}
	namespaces := []string{namespace}
	if namespace == "" {
		namespaces = slices.Compact([]string{cmp.Or(subject.Namespace, w.contextNamespace, "default"), cmp.Or(w.contextNamespace, subject.Namespace, "default")})
	}
	own, err := w.live.reviews.Own(ctx, user, namespaces)
	if err != nil {
		return nil, w.live.Explain(err)
	}
	if _, isNode := user.NodeName(); isNode {
		w.authzOptions.NoNodeAuthorizer = !own.Node
	}
	show := report.NewShow(w.with(own.Objects), subject, user)
	for _, held := range show.Permissions {
		for i, grant := range held.Grants {
			held.Grants[i].Rule = nil // one was made up for each permission
			if grant.Authorizer == access.ByRBAC && grant.Binding == "" {
				held.Grants[i] = report.Grant{Authorizer: access.ByRBAC, Reason: "an RBAC binding that the server did not name"}
			}
		}
	}
	leftOut := fmt.Sprintf("it leaves out namespaces other than %s (choose one with -n), and names one binding for each permission",
		strings.Join(namespaces, " and "))
	if own.Node {
		leftOut += "; the Node authorizer's part is what every kubelet has, without the Secrets and other objects that this node's pods use"
	}
	show.Gaps = append(show.Gaps, selfReviewGap(leftOut))
	return withAuthorizers(show, own.Authorizers), nil
}

// withAuthorizers adds what a rules review revealed of the authorizers besides RBAC.
func withAuthorizers(show *report.Show, authorizers review.Authorizers) *report.Show {
	if authorizers.Node {
		note := "The Node authorizer is on, and RBAC adds nothing to it but what everyone has"
		if slices.ContainsFunc(show.Permissions, widensNode) {
			note = "The Node authorizer is on, and RBAC adds to it: a request that either allows is allowed"
		}
		show.Notes = append(show.Notes, note)
	}
	if authorizers.Others != "" {
		show.Gaps = append(show.Gaps, diag.Gap{
			Kind:    "other-authorizer",
			Message: "another authorizer may allow more, and does not list what: " + authorizers.Others,
			Remedy:  "`can me` asks every authorizer about one request",
		})
	}
	return show
}

func widensNode(held report.Held) bool {
	return held.Standing != report.StandingNode && slices.ContainsFunc(held.Grants, func(grant report.Grant) bool { return !grant.Default })
}
