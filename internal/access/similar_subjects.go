package access

import (
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// misboundGrants finds the bindings that would allow the request if they named the user. The likely ones
// show a sign that they were meant for the user. The others are only for accounts that are close to it.
func (a *Authorizer) misboundGrants(user rbac.User, request rbac.Request) (likely, others []SimilarGrant) {
	if user.Name == "" {
		return nil, nil
	}
	asked := rbac.FromUsername(user.Name)
	for _, other := range a.Subjects() {
		if other == asked || other.Kind == rbac.KindGroup && user.InGroup(other.Name) || !isClose(asked, other) {
			continue
		}
		for _, attachment := range a.attached[other] {
			if scope := attachment.Binding.Namespace; attachment.Bound.Default || scope != "" && (scope != request.Namespace || request.URL != "") {
				continue
			}
			i := slices.IndexFunc(attachment.rules(), func(rule snapshot.Rule) bool { return rule.Allows(request) })
			if i < 0 {
				continue
			}
			grant := attachment.Grant(&attachment.Role.Rules[i])
			if other.Kind != rbac.KindServiceAccount {
				if message := wrongSubject(asked, grant.Bound); message != "" {
					likely = append(likely, SimilarGrant{"subject", message, grant})
				}
			} else if message, isLikely := a.wrongAccount(asked, grant); isLikely {
				likely = append(likely, SimilarGrant{"account", message, grant})
			} else if !slices.Contains(grant.Rule.Resources, rbac.Wildcard) {
				others = append(others, SimilarGrant{"account", message, grant})
			}
		}
	}
	return likely, others
}

// isClose rules out most subjects cheaply.
func isClose(asked, other rbac.Subject) bool {
	if other.Kind != rbac.KindServiceAccount {
		return strings.HasPrefix(other.Name, "system:serviceaccount") || isSpellingOf(asked, other.Name)
	}
	return other.Name == asked.Name && other.Name != snapshot.DefaultAccount || other.Namespace == asked.Namespace
}

// isSpellingOf reports whether someone could write the name for the subject.
func isSpellingOf(subject rbac.Subject, name string) bool {
	if strings.EqualFold(name, subject.Name) || name == subject.Username() {
		return true
	}
	if subject.Kind == rbac.KindServiceAccount {
		return strings.HasSuffix(name, subject.Name) && strings.HasSuffix(":"+strings.ReplaceAll(name, "/", ":"), ":"+subject.Namespace+":"+subject.Name)
	}
	// An identity provider's names get a prefix, such as "oidc:", from the API server.
	return subject.Kind == rbac.KindUser && !strings.HasPrefix(name, "system:") &&
		(strings.HasSuffix(subject.Name, ":"+name) || strings.HasSuffix(subject.Name, "#"+name) || strings.HasSuffix(name, ":"+subject.Name))
}

// wrongSubject says how a User or a Group fails to mean the subject, or "" if it is not meant to.
func wrongSubject(asked rbac.Subject, bound *snapshot.BoundSubject) string {
	named := bound.Subject
	isAccount := asked.Kind == rbac.KindServiceAccount
	switch {
	case isAccount && bound.IgnoredNamespace == asked.Namespace:
		return fmt.Sprintf("the binding names %s with the namespace %s, but only a ServiceAccount subject has a namespace; here it is ignored", named, asked.Namespace)
	case isAccount && named.Name == rbac.ServiceAccountPrefix+asked.Namespace, isAccount && named.Name == rbac.GroupServiceAccounts+":"+asked.Namespace:
		return fmt.Sprintf("the binding names %s, but the accounts of the namespace are group:%s:%s", named, rbac.GroupServiceAccounts, asked.Namespace)
	case isSpellingOf(asked, named.Name):
		return fmt.Sprintf("the binding names %s instead of %s", named, asked)
	default:
		return ""
	}
}

// wrongAccount describes a grant to another account, and reports whether it looks meant for the subject.
func (a *Authorizer) wrongAccount(asked rbac.Subject, grant Grant) (message string, isLikely bool) {
	other := grant.Bound.Subject
	exists := a.Snapshot.ServiceAccount(other) != nil
	if other.Namespace != asked.Namespace {
		// An install may be in another namespace than it was written for.
		return fmt.Sprintf("granted to %s, which is a different service account", other), !exists
	}
	message = fmt.Sprintf("the binding names %s instead of %s", other, asked)
	isIdle := len(a.Snapshot.WorkloadsAs(other)) == 0 && len(a.Snapshot.WorkloadsAs(asked)) > 0
	if isIdle && asked.Name == snapshot.DefaultAccount {
		return message + "; no workload runs as that account, so a serviceAccountName may be missing", true
	}
	return message, !exists || other.Name == snapshot.DefaultAccount || grant.Binding.Name == asked.Name || grant.Role.Name == asked.Name
}

// ignoredNamespace says that a subject's namespace, which may look like the scope of the grant, is not that.
func ignoredNamespace(bound *snapshot.BoundSubject) string {
	return fmt.Sprintf("the namespace %s of the subject %s is ignored, because only a ServiceAccount subject has one", bound.IgnoredNamespace, bound.Subject)
}
