package answer

import (
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/fix"
	"leastwise/internal/lists"
	"leastwise/internal/needs/check"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// unloggableOn reads the values of --keep or --drop, and returns the permissions on them that no log can show.
func unloggableOn(catalog *snapshot.Catalog, flag string, texts []string) (rbac.Set, error) {
	var sets []rbac.Set
	for _, text := range texts {
		found := unloggableNamed(catalog, text)
		if found.IsEmpty() {
			failure := diag.Usagef("%s %s: this flag is only for permissions that no log can show, and Leastwise knows none on that resource", flag, diag.ShellWord(text))
			if near := diag.Closest(text, slices.Values(lists.Map(check.Unloggable().Slice(), rbac.Permission.Target))); near != "" {
				return rbac.Set{}, failure.WithRemedy("did you mean %s?", near)
			}
			return rbac.Set{}, failure.WithRemedy("name a kubelet endpoint such as nodes/proxy, a URL, securitycontextconstraints for use, " +
				"or users, groups or serviceaccounts for impersonate; --only chooses other resources to change")
		}
		sets = append(sets, found)
	}
	return rbac.Union(sets...), nil
}

func unloggableNamed(catalog *snapshot.Catalog, text string) rbac.Set {
	if text == "/*" {
		return rbac.NewSet(rbac.AllURLs)
	}
	if strings.HasPrefix(text, "/") {
		return rbac.NewSet(rbac.Permission{Verb: rbac.Wildcard, URL: text})
	}
	// The Catalog lacks most of these resources, since no server serves them.
	pattern := rbac.NewGlob(text)
	named := check.Unloggable().Filter(func(p rbac.Permission) bool {
		return p.URL == "" && (pattern.Matches(p.Target()) || pattern.Matches(p.Resource))
	})
	if resolved := catalog.Resolve(text); named.IsEmpty() && text != "" {
		return check.Unloggable().Within(rbac.Permission{Verb: rbac.Wildcard, Group: resolved.Group, Resource: resolved.Resource})
	}
	return named
}

// decideUnloggable reads --keep and --drop.
func (q *FixQuestion) decideUnloggable(catalog *snapshot.Catalog) (err error) {
	if q.Evidence.keep, err = unloggableOn(catalog, "--keep", q.Keep); err != nil {
		return err
	}
	if q.Evidence.drop, err = unloggableOn(catalog, "--drop", q.Drop); err != nil {
		return err
	}
	if drop := q.Evidence.drop; !drop.IsEmpty() && q.Evidence.keep.ContainsAll(drop) {
		return diag.Usagef("--keep keeps all that --drop names, such as %s", drop.Slice()[0].Target()).WithRemedy("give only one of them")
	}
	return nil
}

// undropped warns where --drop did not remove what it names.
func undropped(result *fix.Result, usages []*check.Usage, e Evidence) (warnings []diag.Warning) {
	for _, usage := range usages {
		stays := result.After.Permissions(usage.User).Intersect(e.drop).Difference(usage.Used).Difference(e.keep).Intersect(usage.Keep)
		if !stays.IsEmpty() {
			p := stays.Slice()[0]
			verdict := usage.Verdict(p)
			warnings = append(warnings, diag.Warnf(verdict.Position, "--drop does not remove %s from %s: %s", p, usage.Subject, verdict.Reason))
		}
	}
	return warnings
}
