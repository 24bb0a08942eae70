package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/risk"
	"leastwise/internal/snapshot"
)

var resourceVerbs = slices.Concat(rbac.StandardVerbs, risk.SpecialVerbs)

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
		failure := usageErrorf("%w", err)
		if near := nearSubject(a, text, text[strings.LastIndexAny(text, ":/")+1:]); near != "" {
			failure = failure.WithRemedy("did you mean %s?", near)
		}
		return subject, failure
	}
	implicit := subject.Username() == rbac.UserAnonymous || subject == rbac.Group(rbac.GroupMasters) ||
		subject.Kind == rbac.KindGroup && len(a.Members(subject.Name)) > 0
	if !implicit && !a.Knows(subject) {
		q.warnf(nearSubject(a, subject.String(), subject.Name), "nothing in the input defines or binds %s, so it has only its groups' rights", subject)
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
		return rbac.Request{}, usageErrorf("an argument is empty")
	}
	request, verbs := rbac.Request{Verb: args[0]}, resourceVerbs
	if len(args) > 2 {
		request.Name = args[2]
	}
	if strings.HasPrefix(args[1], "/") {
		if request.Name != "" {
			return request, usageErrorf("a URL takes no name, but %q follows %s", request.Name, args[1])
		}
		request.URL, verbs = args[1], risk.URLVerbs
	} else {
		request.Group, request.Resource = q.resource(catalog, args[1])
	}
	if request.Verb != rbac.Wildcard && !slices.Contains(verbs, request.Verb) && !strings.HasPrefix(request.Verb, "impersonate") {
		q.warnf(diag.Closest(request.Verb, slices.Values(verbs)), "%q is not a verb that Kubernetes uses here, and is taken literally", request.Verb)
	}
	return request, nil
}

// resource reads resource[.group][/subresource].
func (q *question) resource(catalog *snapshot.Catalog, text string) (group, resource string) {
	resolved := catalog.Resolve(text)
	target := rbac.Permission{Group: resolved.Group, Resource: resolved.Resource}.Target()
	switch base, subresource, _ := strings.Cut(resolved.Resource, "/"); {
	case !resolved.Known:
		suggestion := resolved.Suggestion
		if parent, ok := catalog.Lookup(resolved.Group, base); ok {
			suggestion = cmp.Or(suggestion, fmt.Sprintf("the object, written \"%s %s\"", parent.Target(), subresource))
		}
		q.warnf(suggestion, "%s is not in the API catalogue, and is taken literally", target)
	case len(resolved.Others) > 0:
		q.warnf("", "%q is taken as %s; it could also be %s", text, target, strings.Join(resolved.Others, " or "))
	}
	return resolved.Group, resolved.Resource
}

// argumentKind is what an argument holds, for completion.
type argumentKind int

const (
	argumentSubject argumentKind = iota
	argumentVerb
	argumentResource
)

// completeArguments offers subjects and resources from the files named so far. It never waits for
// a cluster.
func completeArguments(inv *invocation, input *inputFlags, kinds ...argumentKind) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(kinds) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		a := access.New(snapshot.New(&snapshot.Objects{}, snapshot.Options{}), access.Options{})
		if !input.usesCluster() && !slices.Contains(input.files, "-") {
			if w, err := input.read(cmd.Context(), inv); err == nil {
				a = w.authorizer
			}
		}
		var words []string
		switch kinds[len(args)] {
		case argumentSubject:
			for _, subject := range a.Subjects() {
				words = append(words, subject.String())
			}
		case argumentVerb:
			words = resourceVerbs
		case argumentResource:
			for _, resource := range a.Snapshot.Catalog.All() {
				words = append(words, resource.Target())
			}
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
}

// hidesGrants reports whether input that could not be read might hold a grant in the namespace.
// With anyScope, every namespace counts. Pods and volumes matter only to nodes.
func hidesGrants(gaps []diag.Gap, namespace string, anyScope, nodes bool) bool {
	return slices.ContainsFunc(gaps, func(gap diag.Gap) bool {
		switch gap.Resource {
		case "", "clusterroles", "clusterrolebindings":
			return gap.Unreadable
		case "roles", "rolebindings":
			return gap.Unreadable && (anyScope || namespace != "" && (gap.Namespace == "" || gap.Namespace == namespace))
		case "pods", "persistentvolumes", "volumeattachments", "resourceslices":
			return gap.Unreadable && nodes
		default:
			return false
		}
	})
}
