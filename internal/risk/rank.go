package risk

import (
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// rank returns the severity of a hit when it is granted to the subject in a namespace, or
// cluster-wide for "".
func (a *auditor) rank(subject rbac.Subject, h hit, namespace string) diag.Severity {
	scale := h.rule.Scopes
	if h.named {
		scale = h.rule.Named
	}
	ownNamespace := namespaceOf(subject)
	if h.named && h.dangerous.BaseResource() == "serviceaccounts" {
		if namespace == "" && slices.Equal(a.accountNamespaces()[h.dangerous.Name], []string{ownNamespace}) {
			namespace = ownNamespace
		}
		if subject == rbac.ServiceAccount(namespace, h.dangerous.Name) {
			return 0 // It is that account already.
		}
	}
	switch {
	case namespace == "":
		return scale.Cluster
	case namespace == snapshot.SystemNamespace && (!h.named || namespace != ownNamespace):
		return scale.System
	case namespace == ownNamespace, ownNamespace == "" && !subject.IsKubelet() && broadSubjectRule(subject) == "":
		return scale.Own
	default:
		return scale.Other
	}
}

// namespaceOf returns the namespace of an account or of a namespace's group of accounts, or "".
func namespaceOf(subject rbac.Subject) string {
	if namespace, ok := strings.CutPrefix(subject.Name, rbac.GroupServiceAccounts+":"); ok && subject.Kind == rbac.KindGroup {
		return namespace
	}
	return subject.Namespace
}

// indexAccountNamespaces lists, for each name, the namespaces that have an account of that name.
func (a *auditor) indexAccountNamespaces() map[string][]string {
	index := map[string][]string{}
	for _, account := range a.snapshot.ServiceAccounts {
		index[account.Name] = append(index[account.Name], account.Namespace)
	}
	return index
}
