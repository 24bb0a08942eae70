package cloud

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// result builds a Cloud.
type result struct {
	snapshot.Cloud
	// grantAt finds a grant by its name, its role, its being conditional and its namespaces.
	grantAt map[string]int
	unknown map[string]snapshot.CloudGrant
	// describeRoles is the remedy for unknown roles.
	describeRoles string
}

func newResult(authorizer string, gaps []diag.Gap) *result {
	return &result{
		Cloud:   snapshot.Cloud{Authorizer: authorizer, Roles: map[string][]rbac.Rule{}, Gaps: gaps},
		grantAt: map[string]int{}, unknown: map[string]snapshot.CloudGrant{},
	}
}

func (r *result) gap(gap diag.Gap) { r.Gaps = append(r.Gaps, gap) }

// grant leaves out a role that allows nothing in the cluster. Exports overlap, so it joins the grants of one name.
func (r *result) grant(grant snapshot.CloudGrant, rules []rbac.Rule) {
	if len(rules) == 0 || len(grant.Subjects) == 0 {
		return
	}
	if grant.Conditional {
		r.gap(diag.GapCloudCondition.New(grant.Position, "%s has %s under a condition, which counts as access that it may have, but meets no need", holders(grant), grant.Role))
	}
	r.Roles[grant.Role] = rules
	subjects := grant.Subjects
	grant.Subjects = nil
	key := strings.Join(append([]string{grant.Name, grant.Role, strconv.FormatBool(grant.Conditional)}, grant.Namespaces...), "\x00")
	i := lists.Intern(r.grantAt, &r.Grants, key, func() snapshot.CloudGrant { return grant })
	for _, bound := range subjects {
		if !slices.ContainsFunc(r.Grants[i].Subjects, func(other snapshot.CloudSubject) bool { return other.Subject == bound.Subject }) {
			r.Grants[i].Subjects = append(r.Grants[i].Subjects, bound)
		}
	}
}

func (r *result) unknownRole(grant snapshot.CloudGrant) {
	if earlier, found := r.unknown[grant.Role]; found {
		grant.Position, grant.Subjects = earlier.Position, slices.Concat(earlier.Subjects, grant.Subjects)
	}
	if len(grant.Subjects) > 0 {
		r.unknown[grant.Role] = grant
	}
}

func holders(grant snapshot.CloudGrant) string {
	return words.Few(lists.Distinct(lists.Map(grant.Subjects, func(bound snapshot.CloudSubject) string { return bound.Subject.String() })), 3)
}

func (r *result) finish() *snapshot.Cloud {
	if len(r.unknown) > 0 {
		gap := diag.GapCloudRole.New(diag.Position{}, "%s grants %s whose permissions Leastwise does not know, and does not count",
			r.Authorizer, words.Count(len(r.unknown), "role")).WithRemedy(r.describeRoles)
		for _, role := range slices.Sorted(maps.Keys(r.unknown)) {
			gap.Details = append(gap.Details, diag.Warnf(r.unknown[role].Position, "%s, for %s", role, holders(r.unknown[role])))
		}
		r.gap(gap)
	}
	slices.SortStableFunc(r.Grants, func(a, b snapshot.CloudGrant) int { return cmp.Compare(a.Name, b.Name) })
	r.Gaps = diag.SortGaps(r.Gaps)
	return &r.Cloud
}

// oneCluster returns the name that all of them have, or the zero value for none.
func oneCluster(what string, names []placed) (placed, error) {
	if len(names) == 0 {
		return placed{}, nil
	}
	for _, name := range names {
		if !strings.EqualFold(name.text, names[0].text) {
			return placed{}, otherCluster(name.at, "this export is for the %s %s, but %s is for %s", what, name.text, names[0].at, names[0].text)
		}
	}
	return names[0], nil
}

// checkServer compares the addresses in a cluster's description with the live server's. A proxy has another domain,
// and then nothing is known.
func (t Target) checkServer(domain string, at diag.Position, addresses ...string) error {
	server, err := url.Parse(strings.ToLower(t.Server))
	if err != nil || !strings.HasSuffix(server.Hostname(), domain) {
		return nil //nolint:nilerr // There is nothing to compare.
	}
	addresses = lists.Filter(addresses, func(address string) bool { return address != "" })
	isServer := func(address string) bool {
		return strings.TrimPrefix(strings.ToLower(address), "https://") == server.Hostname()
	}
	if len(addresses) == 0 || slices.ContainsFunc(addresses, isServer) {
		return nil
	}
	return otherCluster(at, "this export is for the cluster at %s, but the server is %s", addresses[0], server.Hostname())
}
