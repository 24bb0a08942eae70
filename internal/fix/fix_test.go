package fix_test

import (
	"context"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/fix"
	"leastwise/internal/fix/narrow"
	"leastwise/internal/load"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// failer is what *testing.T and *rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must[T any](value T, err error) func(failer) T {
	return func(t failer) T {
		t.Helper()
		if err != nil {
			t.Fatalf("%v", err)
		}
		return value
	}
}

func inputOf(t failer, text string, members ...snapshot.Member) fix.Input {
	t.Helper()
	stream := load.Stream{Name: "rbac.yaml", Text: []byte(text)}
	objects := must(load.Parse(stream))(t)
	objects.Members = members
	return fix.Input{
		Files:  &load.Input{Objects: objects, Streams: []load.Stream{stream}},
		Before: access.New(snapshot.New(objects, snapshot.Options{}), access.Options{}),
	}
}

func run(t failer, text string, goals []narrow.Goal, only narrow.Selection) *fix.Result {
	t.Helper()
	result, err := fix.Run(context.Background(), inputOf(t, text), goals, only)
	if err != nil {
		t.Fatalf("%v\nin:\n%s", err, text)
	}
	return result
}

// permissions reads "VERB,VERB RESOURCE[.GROUP] [in NAMESPACE] [named NAME]", or a URL for the resource.
func permissions(line string) []rbac.Permission {
	words := strings.Fields(line)
	p := rbac.Permission{URL: words[1]}
	if !strings.HasPrefix(p.URL, "/") {
		p.URL = ""
		p.Resource, p.Group, _ = strings.Cut(words[1], ".")
	}
	for rest := words[2:]; len(rest) > 0; rest = rest[2:] {
		if rest[0] == "in" {
			p.Scope = rbac.InNamespace(rest[1])
		} else {
			p.Name = rest[1]
		}
	}
	var all []rbac.Permission
	for verb := range strings.SplitSeq(words[0], ",") {
		p.Verb = verb
		all = append(all, p)
	}
	return all
}
