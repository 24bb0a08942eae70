package auditlog

import (
	"bytes"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"leastwise/internal/needs/logsummary"
	"leastwise/internal/rbac"
)

// countEvent counts the permissions that one event used or was refused.
func (l *ledger) countEvent(e *event) {
	if e.stage == received {
		// It has neither a decision nor the impersonated user, so it matters only if nothing follows.
		l.count(e, &e.user, arrived, e.verb, &e.target, e.carriesName())
		return
	}
	actor := &e.user
	if len(e.impersonated.name) > 0 {
		actor = &e.impersonated
		l.count(e, &e.user, impersonating, e.verb, &e.target, false)
		l.countImpersonation(e)
	}
	var refused []rbac.Permission
	if e.code == http.StatusForbidden {
		refused = deniedInMessage(e, string(actor.name))
	}
	switch {
	case e.decision != allowed && len(refused) > 0 && strings.HasPrefix(refused[0].Verb, "impersonate") && string(e.verb) != refused[0].Verb:
		l.count(e, actor, impersonationDenied, e.verb, &e.target, false)
	case e.decision == forbidden || e.decision == undecided && e.code == http.StatusForbidden:
		l.count(e, actor, denied, e.verb, &e.target, e.carriesName())
		return
	default:
		l.count(e, actor, used, e.verb, &e.target, e.carriesName())
	}
	for _, p := range refused {
		l.countPermission(e, actor, alsoDenied, p)
	}
	if e.code == http.StatusCreated && string(e.verb) != "create" && isWrite(e.verb) && len(e.resource) > 0 && len(e.subresource) == 0 {
		l.count(e, actor, alsoUsed, []byte("create"), &e.target, len(e.name) > 0)
	}
}

func (l *ledger) countPermission(e *event, who *identity, how outcome, p rbac.Permission) {
	resource, subresource := rbac.SplitResource(p.Resource)
	t := target{group: []byte(p.Group), resource: []byte(resource), subresource: []byte(subresource),
		namespace: []byte(p.Scope.Namespace()), name: []byte(p.Name), url: []byte(p.URL)}
	l.count(e, who, how, []byte(p.Verb), &t, p.Name != "")
}

const authenticationGroup = "authentication.k8s.io"

// countImpersonation counts the permissions that the caller's impersonation needs.
func (l *ledger) countImpersonation(e *event) {
	verb, group := "impersonate", ""
	if mode, constrained := strings.CutPrefix(string(e.constraint), "impersonate:"); constrained {
		verb, group = string(e.constraint), authenticationGroup
		l.count(e, &e.user, alsoUsed, []byte("impersonate-on:"+mode+":"+string(e.verb)), &e.target, e.carriesName())
	}
	use := func(group, resource, namespace, name string) {
		l.countPermission(e, &e.user, alsoUsed, rbac.Permission{Verb: verb, Group: group, Resource: resource, Scope: rbac.InNamespace(namespace), Name: name})
	}
	subject := rbac.FromUsername(string(e.impersonated.name))
	added := []string{rbac.GroupAuthenticated, rbac.GroupUnauthenticated}
	switch {
	case subject.Kind == rbac.KindServiceAccount:
		use(group, "serviceaccounts", subject.Namespace, subject.Name)
		added = subject.User().Groups
	case subject.Kind == rbac.KindNode && strings.HasSuffix(verb, "-node"):
		use(group, "nodes", "", subject.Name)
		added = subject.User().Groups
	default:
		use(group, "users", "", subject.Username())
	}
	for _, name := range stringsIn(e.impersonated.groups) {
		if !slices.Contains(added, name) {
			use(group, "groups", "", name)
		}
	}
	if len(e.impersonated.uid) > 0 {
		use(authenticationGroup, "uids", "", string(e.impersonated.uid))
	}
	var extra map[string][]string
	if len(e.impersonated.extra) > 0 && json.Unmarshal(e.impersonated.extra, &extra) == nil {
		for key, values := range extra {
			for _, value := range values {
				use(authenticationGroup, "userextras/"+key, "", value)
			}
		}
	}
}

// stringsIn returns the strings of a JSON array.
func stringsIn(array []byte) []string {
	var all []string
	c := newCursor(array, new([]byte))
	for more := c.enter('[', ']'); more; more = c.next(']') {
		if text := c.text(); len(text) > 0 {
			all = append(all, string(text))
		}
	}
	return all
}

const quoted = logsummary.Quoted

var (
	cannotMessage = regexp.MustCompile(logsummary.CannotPattern)
	notHeldList   = regexp.MustCompile(`(\w+):\[((?:` + quoted + ` ?)*)\]`)
	quotedWord    = regexp.MustCompile(quoted)
)

// deniedInMessage returns the permissions that a 403's message names. For a check with no event of its
// own (impersonation, the create behind an apply, a role's rules), that is the only trace.
func deniedInMessage(e *event, actor string) []rbac.Permission {
	if _, rules, ok := bytes.Cut(e.message, []byte(logsummary.NotHeld)); ok {
		return notHeld(string(rules), string(e.namespace))
	}
	if e.decision == forbidden && !bytes.Contains(e.message, []byte(" cannot impersonate")) {
		return nil
	}
	match := cannotMessage.FindStringSubmatch(string(e.message))
	if match == nil || unquote(match[2]) != actor {
		return nil
	}
	return []rbac.Permission{{Name: unquote(match[1]), Verb: match[3], Resource: unquote(match[4]), Group: unquote(match[5]), Scope: rbac.InNamespace(unquote(match[6]))}}
}

// notHeld reads lines such as {APIGroups:[""], Resources:["secrets"], Verbs:["get"]}.
func notHeld(text, namespace string) []rbac.Permission {
	var permissions []rbac.Permission
	for line := range strings.Lines(text) {
		lists := map[string][]string{}
		for _, match := range notHeldList.FindAllStringSubmatch(line, -1) {
			for _, word := range quotedWord.FindAllString(match[2], -1) {
				lists[match[1]] = append(lists[match[1]], unquote(word))
			}
		}
		rule := rbac.Rule{Verbs: lists["Verbs"], APIGroups: lists["APIGroups"], Resources: lists["Resources"],
			ResourceNames: lists["ResourceNames"], NonResourceURLs: lists["NonResourceURLs"]}
		// Every list multiplies the others, and the server writes one resource a line.
		if len(rule.Verbs)*max(len(rule.APIGroups), 1)*max(len(rule.Resources), 1)*max(len(rule.ResourceNames), len(rule.NonResourceURLs), 1) <= len(line) {
			permissions = append(permissions, rule.Permissions(rbac.InNamespace(namespace))...)
		}
	}
	return permissions
}

func unquote(text string) string {
	plain, _ := strconv.Unquote(text)
	return plain
}
