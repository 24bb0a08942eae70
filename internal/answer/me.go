package answer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/live/identity"
	"leastwise/internal/live/review"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// Me is the subject name that means the user of the current credentials.
const Me = "me"

// identity returns the identity that "me" means.
func (in *Input) identity() (*identity.Identity, error) {
	if in.Live == nil {
		return nil, diag.Usagef(`the subject "me" needs a live cluster, but this command does not read one`).
			WithRemedy("add --live, or name a subject such as user:NAME")
	}
	return in.Live.Me()
}

// parseSubject is rbac.ParseSubject that also knows me.
func (in *Input) parseSubject(text string) (rbac.Subject, error) {
	if text != Me {
		return rbac.ParseSubject(text)
	}
	id, err := in.identity()
	if err != nil {
		return rbac.Subject{}, err
	}
	return id.Subject, nil
}

// user reads a subject, which may be me, and returns it with the groups that it authenticates with.
func (q *question) user(in *Input, text string, extraGroups []string) (rbac.Subject, rbac.User, error) {
	switch {
	case text != Me:
		subject, err := q.subject(in.Authorizer, text)
		return subject, in.Snapshot.User(subject, extraGroups...), err
	case len(extraGroups) > 0:
		return rbac.Subject{}, rbac.User{}, diag.Usagef(`--group cannot be used with "me", because the server decides your groups`).
			WithRemedy("name the subject instead, or impersonate with --as and --as-group")
	}
	id, err := in.identity()
	if err != nil {
		return rbac.Subject{}, rbac.User{}, err
	}
	if !id.GroupsKnown {
		q.warnf("", "this server does not tell a client its groups, so %s might be in more groups than are shown", id.Subject)
	}
	return id.Subject, id.User(), nil
}

// confirm asks the server the question that can has answered, and makes the server's answer the result.
func (in *Input) confirm(ctx context.Context, can *report.Can, user rbac.User, request rbac.Request, aboutMe bool) error {
	var answer review.Answer
	var err error
	if aboutMe {
		answer, err = in.Live.Reviews.AskSelf(ctx, request)
	} else {
		answer, err = in.Live.Reviews.Ask(ctx, user, request)
	}
	if err != nil {
		return in.Live.Explain(err)
	}
	can.Server = &report.ServerAnswer{ServerAllows: answer.Allowed, Reason: answer.Reason}
	if in.Live.PolicyHidden {
		can.Gaps = append(can.Gaps, selfReviewGap("the server names only the first grant that it finds, without its rule and without similar grants"))
	} else {
		can.Server.ModelAllows = new(can.Allowed)
	}
	if answer.Allowed == can.Allowed {
		return nil
	}
	can.Allowed, can.Grants, can.Limits, can.SimilarGrants = answer.Allowed, []report.Grant{}, []report.AdmissionLimit{}, []report.SimilarGrant{}
	if answer.Allowed {
		grant := newGrant(answer.Grant())
		if _, isNode := user.NodeName(); isNode && answer.Reason == "" && in.Live.PolicyHidden {
			grant.Authorizer, grant.Reason = rbac.ByNode, "inferred, because RBAC would have named a binding"
		}
		grant.Default = false
		can.Grants, can.Limits = []report.Grant{grant}, newLimits(in.Limits(user, request.Permission()))
	}
	return nil
}

func selfReviewGap(leftOut string) diag.Gap {
	return diag.GapSelfReview.New(diag.Position{},
		"your credentials cannot list roles and bindings, so this answer comes from what the server reports about you: %s", leftOut)
}

// showMe is newShow for the caller, with what only the server can tell.
func (in *Input) showMe(ctx context.Context, subject rbac.Subject, user rbac.User, namespace string) (*report.Show, error) {
	if !in.Live.PolicyHidden {
		authorizers, err := in.Live.Reviews.Authorizers(ctx)
		if err != nil {
			return nil, in.Live.Explain(err)
		}
		return withNodeAuthorizer(newShow(in.Authorizer, subject, user, namespace), authorizers), nil
	}
	namespaces := []string{namespace}
	if namespace == "" {
		namespaces = slices.Compact([]string{cmp.Or(subject.Namespace, in.contextNamespace(), "default"), cmp.Or(in.contextNamespace(), subject.Namespace, "default")})
	}
	own, err := in.Live.Reviews.Own(ctx, user, namespaces)
	if err != nil {
		return nil, in.Live.Explain(err)
	}
	if _, isNode := user.NodeName(); isNode {
		in.Server.NoNodeAuthorizer = !own.Node
	}
	show := newShow(in.With(own.Objects), subject, user, namespace)
	permissions := show.Permissions.All()
	show.Permissions = report.RowsOf(permissions)
	for _, granted := range permissions {
		for i, grant := range granted.Grants {
			granted.Grants[i].Rule = nil // one was made up for each permission
			if grant.Authorizer == rbac.ByRBAC && grant.Binding == "" {
				granted.Grants[i] = report.Grant{Authorizer: rbac.ByRBAC, Reason: "an RBAC binding that the server did not name"}
			}
		}
	}
	leftOut := fmt.Sprintf("it covers no namespace other than %s (choose one with -n), and names only one binding for each permission",
		strings.Join(namespaces, " and "))
	if own.Node {
		leftOut += "; for the Node authorizer, it shows the permissions of every kubelet, but not the Secrets and other objects that the pods on this node use"
	}
	show.Gaps = append(show.Gaps, selfReviewGap(leftOut))
	return withNodeAuthorizer(show, own.Authorizers), nil
}

// withNodeAuthorizer adds what a rules review revealed of the Node authorizer.
func withNodeAuthorizer(show *report.Show, authorizers review.Authorizers) *report.Show {
	if authorizers.Node {
		note := "The Node authorizer is on, and RBAC adds only the permissions that everyone has"
		if slices.ContainsFunc(show.Permissions.All(), widensNode) {
			note = "The Node authorizer is on, and RBAC adds more permissions. A request is allowed if either authorizer allows it"
		}
		show.Notes = append(show.Notes, note)
	}
	return show
}

func widensNode(granted report.GrantedPermission) bool {
	return granted.NodeEffect != report.FromNodeAuthorizer && slices.ContainsFunc(granted.Grants, func(grant report.Grant) bool { return !grant.Default })
}
