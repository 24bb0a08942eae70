package denial

import (
	"strings"

	"leastwise/internal/rbac"
)

// mostPermissions bounds what the rules of one message multiply to.
const mostPermissions = 50000

// escalation reads the wording since 1.12, from the user's groups on.
func (s *scanner) escalation(c *cursor, user string) bool {
	groups, ok := quotedList(c)
	if !ok || !c.phrase(") is attempting to grant RBAC permissions not currently held") {
		return false
	}
	c.phrase(":")
	return s.withRules(c, &Escalation{User: rbac.User{Name: user, Groups: groups}})
}

// withRules reads a rule from each line.
func (s *scanner) withRules(c *cursor, e *Escalation) bool {
	for toNextRule(c) {
		rule, ok := namedFields(c)
		if !ok {
			s.count(s.cut)
			break
		}
		e.Rules = append(e.Rules, rule)
	}
	s.escalated(e, s.lead(c.escapings))
	return true
}

// toNextRule passes over what a logger puts around each line, such as the time, but not into another message.
func toNextRule(c *cursor) bool {
	const longestDecoration = 200
	ahead := *c
	for range longestDecoration {
		if rule := ahead; rule.phrase("{") && rule.anyPhrase("APIGroups:", "Resources:", "NonResourceURLs:", "Verbs:") {
			*c = ahead
			return true
		}
		if ahead.anyPhrase("forbidden", "(groups=", "extra privileges") {
			break
		}
		ahead.skipSpace()
		ahead.next()
	}
	return false
}

// oldEscalation reads the wording up to 1.11: [RULE RULE] user=&{dana uid [group group] map[]}.
func (s *scanner) oldEscalation(c *cursor) bool {
	e := &Escalation{}
	if quote := *c; quote.phrase("[PolicyRule{") && quote.find(len("NonResourceURLs:["), "[") {
		quote.findEscapings()
		c.escapings = quote.escapings
	}
	ok := c.phrase("[")
	for ok && !c.phrase("]") {
		form := positionalFields
		if c.phrase("PolicyRule") {
			form = namedFields
		}
		var rule rbac.Rule
		rule, ok = form(c)
		e.Rules = append(e.Rules, rule)
	}
	// JSON encoders escape the ampersand, also in a message that has no quotes to show the escapings.
	if ok = ok && c.phrase("user=") && c.find(longestMargin, "{"); ok {
		e.User.Name = c.token(func(r rune) bool { return r != ' ' }, true)
		ok = c.find(longestMargin, "[")
	}
	if ok {
		e.User.Groups, ok = plainList(c)
	}
	if !ok {
		s.count(s.cut)
		return true
	}
	s.escalated(e, s.leadOfUnknownEscaping())
	return true
}

func (s *scanner) escalated(e *Escalation, before lead) {
	permissions := 0.0
	for _, r := range e.Rules {
		permissions += float64(len(r.Verbs)) * float64(len(r.NonResourceURLs)+len(r.APIGroups)*len(r.Resources)*max(len(r.ResourceNames), 1))
	}
	if permissions == 0 || permissions > mostPermissions {
		s.count(s.cut)
		return
	}
	// Longest first, since each of the others is the end of one of these.
	for _, resource := range []string{"clusterrolebindings", "clusterroles", "rolebindings", "roles"} {
		for _, target := range []string{resource + "." + rbac.APIGroup, resource} {
			if name, found := before.object(target); found && e.Resource == "" {
				e.Resource, e.Name = resource, name
			}
		}
	}
	if strings.HasPrefix(e.Resource, "role") {
		e.Namespace = before.namespaceOf(e.Name)
	}
	s.addEscalation(e)
}

// namedFields reads {APIGroups:[""], Resources:["pods"], Verbs:["get" "list"]}.
func namedFields(c *cursor) (rule rbac.Rule, ok bool) {
	fields := map[string]*[]string{
		"APIGroups": &rule.APIGroups, "Resources": &rule.Resources, "ResourceNames": &rule.ResourceNames,
		"NonResourceURLs": &rule.NonResourceURLs, "Verbs": &rule.Verbs,
	}
	for ok = c.phrase("{"); ok && !c.phrase("}"); c.phrase(",") {
		var field *[]string
		for name, named := range fields {
			if field == nil && c.phrase(name+":") {
				field = named
			}
		}
		if field == nil {
			return rule, false
		}
		*field, ok = quotedList(c)
	}
	return rule, ok
}

// positionalFields reads {[get] [apps] [deployments] [] []}.
func positionalFields(c *cursor) (rule rbac.Rule, ok bool) {
	ok = c.phrase("{")
	for _, field := range []*[]string{&rule.Verbs, &rule.APIGroups, &rule.Resources, &rule.ResourceNames, &rule.NonResourceURLs} {
		if ok = ok && c.phrase("["); ok {
			*field, ok = plainList(c)
		}
	}
	if len(rule.Resources) > 0 && len(rule.APIGroups) == 0 {
		rule.APIGroups = []string{""}
	}
	return rule, ok && c.phrase("}")
}

// quotedList reads ["a" "b"].
func quotedList(c *cursor) (values []string, ok bool) {
	for ok = c.phrase("["); ok && !c.phrase("]"); {
		var value string
		value, ok = c.quoted()
		values = append(values, value)
	}
	return values, ok
}

// plainList reads "a b]".
func plainList(c *cursor) ([]string, bool) {
	values := strings.Fields(c.token(func(r rune) bool { return r != ']' && r != '[' }, true))
	return values, c.phrase("]")
}
