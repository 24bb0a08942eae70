package review

import (
	"context"
	"maps"
	"slices"
	"strings"

	authorizationv1 "k8s.io/api/authorization/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

const (
	// noNamespace cannot name a namespace, so the rules that apply in it are the cluster-wide ones.
	noNamespace = "leastwise.cluster-wide"
	// mostAttributions bounds the reviews that are spent on learning which binding gives what.
	mostAttributions = 600
)

// Authorizers is what a rules review reveals of the authorizers that cannot list their rules.
type Authorizers struct {
	// Node is set where the Node authorizer is on. The server reveals that only to a kubelet.
	Node bool
	// Others holds the words of any other, such as a webhook.
	Others string
}

// Own is the caller's policy, as far as the server tells someone who may not read it.
type Own struct {
	Authorizers
	// Objects hold a binding for each that the server named, and of each role the rules that it
	// was seen to give. What could not be attributed is in bindings with no name.
	Objects *snapshot.Objects
}

// ReadsPolicy reports whether the caller may list every role and binding.
func (c *Client) ReadsPolicy(ctx context.Context) (bool, error) {
	var lists []rbac.Request
	for _, resource := range []string{"clusterrolebindings", "clusterroles", "rolebindings", "roles"} {
		lists = append(lists, rbac.Request{Verb: "list", Group: rbac.APIGroup, Resource: resource})
	}
	answers, err := askAll(ctx, lists, c.AskSelf)
	return err == nil && !slices.ContainsFunc(answers, func(answer Answer) bool { return !answer.Allowed }), err
}

// Authorizers asks which authorizers besides RBAC have a say about the caller.
func (c *Client) Authorizers(ctx context.Context) (Authorizers, error) {
	_, authorizers, err := c.ownRules(ctx, noNamespace)
	return authorizers, err
}

// Own learns what RBAC gives the caller cluster-wide and in the namespaces. A rules review lists
// rules without their bindings, so each permission is asked about again for its reason.
func (c *Client) Own(ctx context.Context, user rbac.User, namespaces []string) (*Own, error) {
	rules, authorizers, err := c.ownRules(ctx, noNamespace)
	if err != nil {
		return nil, err
	}
	clusterWide := permissionsOf(rules, "")
	held, covered := slices.Clone(clusterWide), rbac.NewSet(clusterWide...)
	for _, namespace := range namespaces {
		if rules, _, err = c.ownRules(ctx, namespace); err != nil {
			return nil, err
		}
		held = append(held, slices.DeleteFunc(permissionsOf(rules, namespace), covered.Contains)...)
	}
	answers, err := askAll(ctx, held[:min(len(held), mostAttributions)], func(ctx context.Context, permission rbac.Permission) (Answer, error) {
		return c.AskSelf(ctx, permission.Request())
	})
	if err != nil {
		return nil, err
	}
	answers = append(answers, make([]Answer, len(held)-len(answers))...)
	return &Own{Authorizers: authorizers, Objects: policyOf(user, held, answers)}, nil
}

func (c *Client) ownRules(ctx context.Context, namespace string) ([]rbac.Rule, Authorizers, error) {
	review, err := c.api.SelfSubjectRulesReviews().Create(ctx,
		&authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace}}, metav1.CreateOptions{})
	if err != nil {
		return nil, Authorizers{}, err
	}
	var rules []rbac.Rule
	for _, rule := range review.Status.ResourceRules {
		rules = append(rules, rbac.Rule{Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames})
	}
	for _, rule := range review.Status.NonResourceRules {
		rules = append(rules, rbac.Rule{Verbs: rule.Verbs, NonResourceURLs: rule.NonResourceURLs})
	}
	return rules, authorizersIn(review.Status), nil
}

// authorizersIn reads the review's warning: one message, or several as "[one, two]".
func authorizersIn(status authorizationv1.SubjectRulesReviewStatus) Authorizers {
	var authorizers Authorizers
	var others []string
	for message := range strings.SplitSeq(strings.Trim(status.EvaluationError, "[]"), ", ") {
		switch {
		case strings.HasPrefix(message, "node authorizer "):
			authorizers.Node = true
		case message != "" && !strings.HasSuffix(message, " not found"): // that is RBAC, of a missing role
			others = append(others, message)
		}
	}
	if status.Incomplete {
		authorizers.Others = strings.Join(others, ", ")
	}
	return authorizers
}

func permissionsOf(rules []rbac.Rule, namespace string) []rbac.Permission {
	var permissions []rbac.Permission
	for _, rule := range rules {
		permissions = append(permissions, rule.Permissions(rbac.InNamespace(namespace))...)
	}
	slices.SortFunc(permissions, rbac.Permission.Compare)
	return slices.Compact(permissions)
}

// policyOf rebuilds bindings and roles, so that the same authorizer and views serve as for any input.
func policyOf(user rbac.User, held []rbac.Permission, answers []Answer) *snapshot.Objects {
	bindings, roles := map[snapshot.Ref]*snapshot.Binding{}, map[snapshot.Ref]*snapshot.Role{}
	for i, permission := range held {
		binding, named := answers[i].Binding()
		if !named {
			binding = unnamedBinding(user, permission.Scope.Namespace())
		}
		bindings[binding.Ref()] = binding
		key := binding.RoleKey()
		if roles[key] == nil {
			roles[key] = &snapshot.Role{Meta: snapshot.Meta{Kind: binding.RoleRef.Kind, Namespace: key.Namespace, Name: key.Name, Live: true}}
		}
		roles[key].Rules = append(roles[key].Rules, snapshot.Rule{Rule: ruleFor(permission)})
	}
	return &snapshot.Objects{Bindings: slices.Collect(maps.Values(bindings)), Roles: slices.Collect(maps.Values(roles))}
}

func unnamedBinding(user rbac.User, namespace string) *snapshot.Binding {
	binding := &snapshot.Binding{
		Meta:     snapshot.Meta{Kind: snapshot.KindClusterRoleBinding, Namespace: namespace, Live: true},
		RoleRef:  snapshot.RoleRef{Kind: snapshot.KindClusterRole},
		Subjects: []snapshot.BoundSubject{{Subject: rbac.FromUsername(user.Name)}},
	}
	if namespace != "" {
		binding.Kind, binding.RoleRef.Kind = snapshot.KindRoleBinding, snapshot.KindRole
	}
	return binding
}

func ruleFor(p rbac.Permission) rbac.Rule {
	if p.URL != "" {
		return rbac.Rule{Verbs: []string{p.Verb}, NonResourceURLs: []string{p.URL}}
	}
	rule := rbac.Rule{Verbs: []string{p.Verb}, APIGroups: []string{p.Group}, Resources: []string{p.Resource}}
	if p.Name != "" {
		rule.ResourceNames = []string{p.PlainName()}
	}
	return rule
}
