package cluster

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	authorizationv1 "k8s.io/api/authorization/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// namedNamespaces is how many namespaces a gap names before it counts the rest.
const namedNamespaces = 3

// listing is the outcome of one source.
type listing struct {
	source  source
	objects *snapshot.Objects
	// failure is why it could not be listed cluster-wide.
	failure error
	// read and unread are the namespaces that were tried instead; everyNamespace says that they
	// are all that the cluster has.
	read, unread   []string
	everyNamespace bool
}

// fallBackToNamespaces lists, namespace by namespace, what is forbidden cluster-wide.
func (r *reader) fallBackToNamespaces(ctx context.Context, listings []*listing) error {
	forbidden := slices.DeleteFunc(slices.Clone(listings), func(l *listing) bool {
		return !l.source.namespaced || !apierrors.IsForbidden(l.failure)
	})
	if len(forbidden) == 0 {
		return nil
	}
	namespaces, every := r.candidateNamespaces(listings)
	found := make([][]*snapshot.Objects, len(namespaces))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelRequests)
	for i, namespace := range namespaces {
		group.Go(func() (err error) {
			found[i], err = r.listIn(ctx, namespace, forbidden)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for j, listing := range forbidden {
		listing.everyNamespace = every
		for i, namespace := range namespaces {
			if found[i][j] == nil {
				listing.unread = append(listing.unread, namespace)
				continue
			}
			listing.read = append(listing.read, namespace)
			listing.objects.Append(found[i][j])
		}
	}
	return nil
}

// candidateNamespaces returns the cluster's namespaces, or else every one that there is a sign of.
func (r *reader) candidateNamespaces(listings []*listing) (names []string, every bool) {
	guessed := append([]string{metav1.NamespaceDefault}, r.Namespaces...)
	for _, listing := range listings {
		for _, namespace := range listing.objects.Namespaces {
			names = append(names, namespace.Name)
		}
		for _, account := range listing.objects.ServiceAccounts {
			guessed = append(guessed, account.Namespace)
		}
		for _, binding := range listing.objects.Bindings {
			guessed = append(guessed, binding.Namespace)
			for _, bound := range binding.Subjects {
				guessed = append(guessed, bound.Subject.Namespace)
			}
		}
	}
	every = len(names) > 0
	if !every {
		names = slices.DeleteFunc(guessed, func(name string) bool { return name == "" })
	}
	slices.Sort(names)
	return slices.Compact(names), every
}

// listIn returns each listing's objects in a namespace, or nil for one that cannot be read there.
// One rules review spares the server, and its audit log, a refused request for each resource.
func (r *reader) listIn(ctx context.Context, namespace string, listings []*listing) ([]*snapshot.Objects, error) {
	rules, complete, err := r.ownRules(ctx, namespace)
	if err != nil {
		return nil, err
	}
	found := make([]*snapshot.Objects, len(listings))
	for i, listing := range listings {
		allowed := slices.ContainsFunc(rules, func(rule rbac.Rule) bool { return rule.Allows(listing.source.request(namespace)) })
		if !allowed && (complete || listing.source.optional) {
			continue
		}
		objects, failure, err := r.tryList(ctx, listing.source, namespace)
		if err != nil {
			return nil, err
		}
		if failure == nil {
			found[i] = objects
		}
	}
	return found, nil
}

// ownRules returns the caller's rules in a namespace. They are not complete where an authorizer,
// such as a webhook, cannot list its own.
func (r *reader) ownRules(ctx context.Context, namespace string) (rules []rbac.Rule, complete bool, err error) {
	var review *authorizationv1.SelfSubjectRulesReview
	err = retry(ctx, func() (err error) {
		review, err = r.client.AuthorizationV1().SelfSubjectRulesReviews().Create(ctx,
			&authorizationv1.SelfSubjectRulesReview{Spec: authorizationv1.SelfSubjectRulesReviewSpec{Namespace: namespace}}, metav1.CreateOptions{})
		return err
	})
	if isAnswer(err) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	for _, rule := range review.Status.ResourceRules {
		rules = append(rules, rbac.Rule{Verbs: rule.Verbs, APIGroups: rule.APIGroups, Resources: rule.Resources, ResourceNames: rule.ResourceNames})
	}
	return rules, !review.Status.Incomplete, nil
}

func (l *listing) gap(kind diag.GapKind, message string) diag.Gap {
	gap := kind.New(diag.Position{}, "%s", message)
	gap.Resource, gap.Unreadable = l.source.resource, !l.source.optional
	return gap
}

func (l *listing) gaps() []diag.Gap {
	gap := l.gap(diag.GapForbiddenList, "not allowed to list "+l.source.String())
	switch {
	case l.failure == nil, l.everyNamespace && len(l.unread) == 0:
		return nil
	case !apierrors.IsForbidden(l.failure):
		return []diag.Gap{l.gap(diag.GapFailedList, fmt.Sprintf("listing %s failed: %v", l.source, l.failure))}
	}
	consequence := ""
	if l.source.secretType != "" {
		consequence = ", so long-lived service account tokens are unknown"
		gap.Remedy = "to see them, bind the optional role in deploy/leastwise-secrets.yaml, which can read every Secret"
	}
	if l.everyNamespace && len(l.read) > 0 && len(l.unread) <= namedNamespaces {
		gaps := make([]diag.Gap, len(l.unread))
		for i, namespace := range l.unread {
			gaps[i] = gap
			gaps[i].Namespace, gaps[i].Message = namespace, gap.Message+" in "+namespace+consequence
		}
		return gaps
	}
	if len(l.read) > 0 {
		gap.Message += " outside " + strings.Join(l.read[:min(len(l.read), namedNamespaces)], ", ")
	}
	if others := len(l.read) - namedNamespaces; others > 0 {
		gap.Message += fmt.Sprintf(" and %d more", others)
	}
	gap.Message += consequence
	return []diag.Gap{gap}
}
