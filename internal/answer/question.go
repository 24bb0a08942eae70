package answer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// question turns what the user typed into subjects and requests, and notes what looks mistyped.
type question struct {
	warnings []diag.Warning
}

func (q *question) warnf(suggestion, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if suggestion != "" {
		message += "; did you mean " + suggestion + "?"
	}
	q.warnings = append(q.warnings, diag.Warning{Message: message})
}

// subject reads a subject. One that the input does not mention is still answered for.
func (q *question) subject(a *access.Authorizer, text string) (rbac.Subject, error) {
	subject, err := rbac.ParseSubject(text)
	if err != nil {
		failure := diag.Usagef("%w", err)
		if near := nearSubject(a, text, text[strings.LastIndexAny(text, ":/")+1:]); near != "" {
			failure = failure.WithRemedy("did you mean %s?", near)
		}
		return subject, failure
	}
	implicit := subject.Username() == rbac.UserAnonymous || subject == rbac.Group(rbac.GroupMasters) ||
		subject.Kind == rbac.KindGroup && len(a.Members(subject.Name)) > 0 || len(a.Snapshot.PrincipalsBehind(subject.Username())) > 0
	if !implicit && !a.Knows(subject) {
		q.warnf(nearSubject(a, subject.String(), subject.Name), "nothing in the input defines or binds %s, so it has only the permissions of its groups", subject)
	}
	return subject, nil
}

// nearSubject prefers a close spelling of the whole, and then the same name elsewhere.
func nearSubject(a *access.Authorizer, text, name string) string {
	var spellings, names []string
	for _, known := range a.Subjects() {
		spellings, names = append(spellings, known.String()), append(names, known.Name)
	}
	if near := diag.Closest(text, slices.Values(spellings)); near != "" {
		return near
	}
	if i := slices.Index(names, diag.Closest(name, slices.Values(names))); i >= 0 {
		return spellings[i]
	}
	return ""
}

// request reads VERB RESOURCE [NAME]. The caller sets the namespace.
func (q *question) request(catalog *snapshot.Catalog, args []string) (rbac.Request, error) {
	if slices.Contains(args, "") {
		return rbac.Request{}, diag.Usagef("an argument is empty")
	}
	request, verbs := rbac.Request{Verb: args[0]}, rbac.ResourceVerbs
	if len(args) > 2 {
		request.Name = args[2]
	}
	if strings.HasPrefix(args[1], "/") {
		if request.Name != "" {
			return request, diag.Usagef("a URL request has no object name, but %q follows %s", request.Name, args[1])
		}
		request.URL, verbs = args[1], rbac.URLVerbs
	} else {
		request.Group, request.Resource = q.resource(catalog, args[1])
	}
	if request.Verb != rbac.Wildcard && !slices.Contains(verbs, request.Verb) && !strings.HasPrefix(request.Verb, "impersonate") {
		q.warnf(diag.Closest(request.Verb, slices.Values(verbs)), "%q is not a verb that Kubernetes uses here; Leastwise uses it as written", request.Verb)
	}
	return request, nil
}

// resource reads resource[.group][/subresource].
func (q *question) resource(catalog *snapshot.Catalog, text string) (group, resource string) {
	resolved := catalog.Resolve(text)
	target := rbac.Permission{Group: resolved.Group, Resource: resolved.Resource}.Target()
	base, subresource := rbac.SplitResource(resolved.Resource)
	switch {
	case !resolved.Known:
		suggestion := resolved.Suggestion
		if parent, ok := catalog.Lookup(resolved.Group, base); ok {
			suggestion = cmp.Or(suggestion, fmt.Sprintf("the object, written \"%s %s\"", parent.Target(), subresource))
		}
		q.warnf(suggestion, "%s is not a known API resource; Leastwise uses the name as written", target)
	case len(resolved.Others) > 0:
		q.warnf("", "%q is read as %s; it could also mean %s", text, target, strings.Join(resolved.Others, " or "))
	}
	return resolved.Group, resolved.Resource
}

// realistic returns the request as a real call would make it, and warns where that overrules the user.
func (q *question) realistic(a *access.Authorizer, request rbac.Request, namespaceGiven bool) rbac.Request {
	actual := a.Realistic(request)
	if actual.Namespace != "" && actual.Name == "" && actual.Group == "" && actual.Permission().BaseResource() == "namespaces" {
		// Only a request for that very Namespace is in a namespace.
		if !namespaceGiven {
			actual.Namespace = ""
		}
		actual.Name = actual.Namespace
		return actual
	}
	if namespaceGiven && actual.Namespace != request.Namespace {
		q.warnf("", "%s is cluster-scoped, so -n %s is ignored", request.Permission().Target(), request.Namespace)
	}
	if actual.Name != request.Name {
		q.warnf("", "a %s request has no object name, so %q is ignored", request.Verb, request.Name)
	}
	return actual
}

// selection reads the values of --only.
func (q *question) selection(catalog *snapshot.Catalog, texts []string) narrow.Selection {
	only := make(narrow.Selection, len(texts))
	for i, text := range texts {
		if strings.HasPrefix(text, "/") {
			only[i].URL = text
		} else {
			only[i].Group, only[i].Resource = q.resource(catalog, text)
		}
	}
	return only
}
