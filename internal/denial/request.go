package denial

import (
	"bytes"
	"slices"
	"strings"

	"leastwise/internal/rbac"
)

// unsanitize undoes what the server does to a denial so that it cannot be taken for HTML.
var unsanitize = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">").Replace

// The last two of each are OpenShift 3's.
var (
	inNamespace = []string{"in the namespace", "in project"}
	clusterWide = []string{"at the cluster scope", "in the cluster"}
	scopes      = slices.Concat(inNamespace, clusterWide)
)

// aboutUser reads the messages that start with the user's name.
func (s *scanner) aboutUser(c *cursor) bool {
	if isLetter(c.peek()) {
		return false
	}
	c.findEscapings()
	start := *c
	user, ok := c.value("cannot", "(groups=")
	switch {
	case !ok:
		if bytes.HasSuffix(s.window[:s.at+1], []byte("is forbidden: U")) {
			s.count(s.cut)
		}
		return false
	case c.phrase("(groups="):
		return s.escalation(c, user)
	}
	c.phrase("cannot")
	if c.phrase("grant extra privileges:") {
		return s.withRules(c, &Escalation{User: rbac.FromUsername(user).User()})
	}
	// Other programs say "user ... cannot" too, and the old wording has little else to tell it by.
	before := s.lead(c.escapings)
	_, isForbidden := before.without("forbidden:")
	_, isQuoted := start.quoted()
	isLikely := s.window[s.at] == 'U' && (isForbidden || isQuoted)
	forms := []func(*cursor) (rbac.Request, bool){resourceRequest}
	if isLikely {
		forms = append(forms, pathRequest, oldRequest)
	}
	for _, form := range forms {
		ahead := *c
		if request, ok := form(&ahead); ok {
			*c = ahead
			s.denied(c, &Denial{User: unsanitize(user), Request: request}, before)
			return true
		}
	}
	if isLikely && (isForbidden || c.find(len("deletecollection resource"), "resource")) {
		s.count(s.cut)
	}
	return true
}

// verbBefore takes a verb and the word after it.
func verbBefore(c *cursor, word string) (string, bool) {
	verb, ok := c.wordsBefore(1, word)
	verb = unwrapped(verb)
	return verb, ok && isVerb(verb) && c.phrase(word)
}

func isVerb(word string) bool {
	return word == rbac.Wildcard || word != "" && !strings.ContainsFunc(word, func(r rune) bool { return !inPath(r) && r != ':' })
}

// resourceRequest reads the wording since 1.12: list resource "pods/log" in API group "" in the namespace "shop".
func resourceRequest(c *cursor) (request rbac.Request, ok bool) {
	if request.Verb, ok = verbBefore(c, "resource"); !ok {
		return request, false
	}
	if request.Resource, ok = c.value("in API group"); !ok || request.Resource == "" {
		return request, false
	}
	c.phrase("in API group")
	if request.Group, ok = c.value(scopes...); !ok {
		return request, false
	}
	request.Resource, request.Group = unsanitize(request.Resource), unsanitize(request.Group)
	request.Namespace, ok = scope(c)
	return request, ok
}

func scope(c *cursor) (namespace string, ok bool) {
	if !c.anyPhrase(inNamespace...) {
		return "", c.anyPhrase(clusterWide...)
	}
	namespace, ok = c.lastValue(inName)
	return unsanitize(namespace), ok && namespace != ""
}

// pathRequest reads: get path "/metrics".
func pathRequest(c *cursor) (request rbac.Request, ok bool) {
	if request.Verb, ok = verbBefore(c, "path"); !ok {
		return request, false
	}
	path, ok := c.lastValue(inPath)
	request.URL = unsanitize(path)
	return request, ok && strings.HasPrefix(path, "/")
}

// oldRequest reads the wording up to 1.11: list deployments.apps/scale in the namespace "shop".
func oldRequest(c *cursor) (request rbac.Request, ok bool) {
	text, ok := c.wordsBefore(3, scopes...)
	// Without quotes to go by, only Kubernetes' own verbs tell this from an ordinary sentence.
	request.Verb, text = cutWord(text, rbac.ResourceVerbs...)
	_, text = cutWord(text, "all")
	target := unwrapped(text)
	if !ok || request.Verb == "" || strings.ContainsFunc(target, func(r rune) bool { return !inPath(r) }) {
		return request, false
	}
	request.Group, request.Resource = rbac.ParseTarget(target)
	request.Namespace, ok = scope(c)
	return request, ok && request.Resource != ""
}

// cutWord cuts the longest of the words off the start. A line break may be in the word, or in place of the
// space after it.
func cutWord(text string, words ...string) (word, rest string) {
	rest = text
	for i, r := range text {
		if isSpace(r) && slices.Contains(words, unwrapped(text[:i])) {
			word, rest = unwrapped(text[:i]), strings.TrimSpace(text[i:])
		}
	}
	return word, rest
}

// denied adds the name from before the request, and the authorizers' reason from after it.
func (s *scanner) denied(c *cursor, denial *Denial, before lead) {
	if request := &denial.Request; request.URL == "" {
		request.Name, _ = before.object(rbac.Permission{Group: request.Group, Resource: request.Permission().BaseResource()}.Target())
	}
	if reason := *c; reason.phrase(":") {
		if reason.anyPhrase("GKE Warden authz", "GKEAutopilot authz") {
			s.addRefusal(&Refusal{Cause: byGKE})
			return
		}
		if reason.find(longestReason, "RBAC:") {
			denial.MissingRoles = missingRoles(&reason)
		}
	}
	s.addDenial(denial)
}

// longestReason is how much another authorizer may say before RBAC does.
const longestReason = 120

// missingRoles reads: [clusterrole.rbac.authorization.k8s.io "a" not found, role.rbac.authorization.k8s.io "b" not found].
func missingRoles(c *cursor) []string {
	var roles []string
	for c.phrase("["); len(roles) < mostNames; c.phrase(",") {
		kind := "Role "
		if c.phrase("cluster") {
			kind = "ClusterRole "
		}
		if !c.phrase("role." + rbac.APIGroup) {
			break
		}
		name, ok := c.value("not found")
		if !ok {
			break
		}
		c.phrase("not found")
		if !slices.Contains(roles, kind+name) {
			roles = append(roles, kind+name)
		}
	}
	return roles
}

// fromKubelet reads: dana, verb=get, resource=nodes, subresource(s)=[pods proxy]). Before 1.32 it ends with
// subresource=proxy). kube-rbac-proxy uses the same words for other resources.
func (s *scanner) fromKubelet(c *cursor) bool {
	var fields []string
	for _, after := range []string{", verb=", ", resource=", ", subresource"} {
		field, ok := c.textBefore(after)
		fields = append(fields, field)
		if !ok {
			s.count(s.cut)
			return true
		}
	}
	c.anyPhrase("(s)=[", "=")
	listed := strings.ReplaceAll(c.token(func(r rune) bool { return inName(r) || r == ' ' }, true), " ", "")
	// Only proxy comes second, also where a line break took the space before it.
	first, hasFallback := strings.CutSuffix(listed, "proxy")
	denial := &Denial{User: fields[0], Request: rbac.Request{Verb: fields[1], Resource: "nodes/" + first}, ByKubelet: true}
	switch {
	case !c.anyPhrase("]", ")") || !isVerb(fields[1]):
		s.count(s.cut)
		return true
	case fields[2] != "nodes" || listed == "":
		s.addRefusal(&Refusal{Cause: byProxy})
		return true
	case first == "":
		denial.Request.Resource = "nodes/proxy"
	case hasFallback:
		denial.Fallback = "nodes/proxy"
	}
	s.addDenial(denial)
	return true
}
