// Package review asks a live API server's own authorizers: to compare Leastwise's answers with theirs, and
// to answer for a caller who may not read the policy. Reviews change nothing.
package review

import (
	"context"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	authorizationclient "k8s.io/client-go/kubernetes/typed/authorization/v1"
	"k8s.io/client-go/rest"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// DefaultRate is how many reviews a second a Client sends, unless told otherwise.
const DefaultRate = 100

const parallelReviews = 8

// Client sends reviews. Its errors are client-go's own.
type Client struct {
	api authorizationclient.AuthorizationV1Interface
}

// NewClient returns a client that sends at most perSecond reviews a second.
func NewClient(config *rest.Config, perSecond int) (*Client, error) {
	config = rest.CopyConfig(config)
	config.QPS, config.Burst = float32(perSecond), 1+perSecond/10
	api, err := authorizationclient.NewForConfig(config)
	return &Client{api: api}, err
}

// Answer is the server's decision.
type Answer struct {
	Allowed bool
	// Reason is the deciding authorizer's own words. The Node authorizer gives none for a yes.
	Reason string
}

// Ask asks whether a user may make a request, which requires permission to create SubjectAccessReviews.
func (c *Client) Ask(ctx context.Context, user rbac.User, request rbac.Request) (Answer, error) {
	spec := authorizationv1.SubjectAccessReviewSpec{User: user.Name, Groups: user.Groups}
	spec.ResourceAttributes, spec.NonResourceAttributes = attributes(request)
	review, err := c.api.SubjectAccessReviews().Create(ctx, &authorizationv1.SubjectAccessReview{Spec: spec}, metav1.CreateOptions{})
	if err != nil {
		return Answer{}, err
	}
	return Answer{Allowed: review.Status.Allowed, Reason: review.Status.Reason}, nil
}

// AskSelf asks whether the caller may make a request, which every authenticated user may ask.
func (c *Client) AskSelf(ctx context.Context, request rbac.Request) (Answer, error) {
	var spec authorizationv1.SelfSubjectAccessReviewSpec
	spec.ResourceAttributes, spec.NonResourceAttributes = attributes(request)
	review, err := c.api.SelfSubjectAccessReviews().Create(ctx, &authorizationv1.SelfSubjectAccessReview{Spec: spec}, metav1.CreateOptions{})
	if err != nil {
		return Answer{}, err
	}
	return Answer{Allowed: review.Status.Allowed, Reason: review.Status.Reason}, nil
}

func attributes(request rbac.Request) (*authorizationv1.ResourceAttributes, *authorizationv1.NonResourceAttributes) {
	if request.URL != "" {
		return nil, &authorizationv1.NonResourceAttributes{Verb: request.Verb, Path: request.URL}
	}
	resource := &authorizationv1.ResourceAttributes{Verb: request.Verb, Group: request.Group, Namespace: request.Namespace, Name: request.Name}
	resource.Resource, resource.Subresource = rbac.SplitResource(request.Resource)
	if request.OnNode != "" {
		resource.FieldSelector = &authorizationv1.FieldSelectorAttributes{RawSelector: "spec.nodeName=" + request.OnNode}
	}
	return resource, nil
}

// askAll returns the answer to each question, in order.
func askAll[Question any](ctx context.Context, questions []Question, ask func(context.Context, Question) (Answer, error)) ([]Answer, error) {
	answers := make([]Answer, len(questions))
	group, asking := errgroup.WithContext(ctx)
	group.SetLimit(parallelReviews)
	for i, question := range questions {
		if asking.Err() != nil {
			break
		}
		group.Go(func() (err error) {
			answers[i], err = ask(asking, question)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return answers, ctx.Err()
}

const quoted = `("(?:[^"\\]|\\.)*")`

var rbacReason = regexp.MustCompile(`^RBAC: allowed by (ClusterRoleBinding|RoleBinding) ` + quoted +
	` of (ClusterRole|Role) ` + quoted + ` to (User|Group|ServiceAccount) ` + quoted + `$`)

// Binding returns the binding that the reason names, if RBAC gave the answer. It has the one
// subject that matched.
func (a Answer) Binding() (*snapshot.Binding, bool) {
	match := rbacReason.FindStringSubmatch(a.Reason)
	if match == nil {
		return nil, false
	}
	unquote := func(text string) string {
		plain, _ := strconv.Unquote(text) // the server quoted it
		return plain
	}
	// The server writes a namespaced name as NAME/NAMESPACE.
	binding := &snapshot.Binding{
		Meta:    snapshot.Meta{Kind: match[1], Live: true},
		RoleRef: snapshot.RoleRef{Kind: match[3], Name: unquote(match[4])},
	}
	binding.Name, binding.Namespace, _ = strings.Cut(unquote(match[2]), "/")
	subject := rbac.FromUsername(unquote(match[6]))
	switch match[5] {
	case "Group":
		subject = rbac.Group(unquote(match[6]))
	case "ServiceAccount":
		name, namespace, _ := strings.Cut(unquote(match[6]), "/")
		subject = rbac.ServiceAccount(namespace, name)
	}
	binding.Subjects = []snapshot.BoundSubject{{Subject: subject}}
	return binding, true
}

// ByOther is the authorizer of a grant that the server confirms and that is not RBAC's.
const ByOther = "other"

// Grant returns as much as a yes tells of why. It has no rule.
func (a Answer) Grant() access.Grant {
	if binding, ok := a.Binding(); ok {
		return access.Grant{Authorizer: rbac.ByRBAC, Attachment: access.Attachment{Binding: binding, Bound: &binding.Subjects[0]}}
	}
	if a.Reason == "" {
		return access.Grant{Authorizer: ByOther, Reason: "an authorizer other than RBAC, which gives no reason"}
	}
	return access.Grant{Authorizer: ByOther, Reason: "an authorizer other than RBAC, which says: " + a.Reason}
}
