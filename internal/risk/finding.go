package risk

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs"
	"leastwise/internal/origin"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
)

// Finding is one rule firing for one subject and one cause.
type Finding struct {
	Rule     *Rule
	Severity diag.Severity
	// Subject is as the binding names it, and zero where the finding concerns nobody in particular.
	Subject rbac.Subject
	// Cause is the title of the object to change, most often a binding: "RoleBinding shop/ci".
	Cause string
	// Position is the line to change, as nearly as it is known.
	Position diag.Position
	// Message says what was found, in a clause that leaves out the subject and the cause.
	Message string
	// Details list the parts of a finding that has several, each with its place.
	Details []diag.Warning
	// Remedy is set where there is a more exact one than the rule's.
	Remedy string
	// Permissions are the part of the grant that the rule is about. Baselines and
	// acceptances stop matching when they grow.
	Permissions rbac.Set
	// Grants give them: the cause's first, then those of any permission that it is combined with.
	Grants []access.Grant
	// Tokens name the Secrets of a finding about tokens that never expire. Another one makes the finding new.
	Tokens []string
	// Includes are the rules that a wildcard also matches.
	Includes []*Rule
	// Path is set for a finding about acting as another subject. It searches again, since the steps of all
	// paths would take much memory.
	Path func() reach.Path

	// Usage is set where there is evidence about the subject, and is Unused only if all of
	// Permissions are. Evidence is set with it.
	Usage    needs.Status
	Evidence *Evidence

	Origin origin.Origin
	Status diag.Status
	// Acceptance is the one that makes it Accepted.
	Acceptance *Acceptance
}

// Evidence explains a finding's Usage.
type Evidence struct {
	Reason string
	At     diag.Position
	// Unused are the finding's permissions that are unused, whatever its Usage is.
	Unused rbac.Set
	// Enough is the part of them to keep, where that is less than all and more than none.
	Enough rbac.Set
	// Used and Granted count the single permissions of a needed finding that is broad and little used. Otherwise both are 0.
	Used, Granted int
}

// pointAt moves the finding to a role's rule, unless that is Kubernetes' own and so not the user's
// to change, even where a dump gives it a line.
func (f *Finding) pointAt(rule *snapshot.Rule) {
	if rule != nil && !rule.Default && rule.Position.File != "" {
		f.Position = rule.Position
	}
}

// Route names each step of the finding's path, if it has one, by its kind and by what it gains. Pods move, so
// all nodes have one name.
func (f *Finding) Route() []string {
	if f.Path == nil {
		return nil
	}
	return lists.Map(f.Path().Steps, func(step reach.Step) string {
		if strings.HasPrefix(step.To, string(rbac.KindNode)+":") {
			step.To = "a node"
		}
		return step.Route + " to " + step.To
	})
}

// IsRankedByReach reports whether the finding can become worse with no change to its permissions or its binding.
func (f *Finding) IsRankedByReach() bool { return f.Path != nil || f.Rule.ID == staticToken }

// Fingerprint identifies the finding by its rule, subject, cause and permissions. Moving or
// reformatting the input leaves it as it is.
func (f *Finding) Fingerprint() string {
	text := make([]byte, 0, 512)
	add := func(fields ...string) {
		for _, field := range fields {
			text = append(append(text, field...), 0)
		}
	}
	add(f.Rule.ID, f.Subject.String(), f.Cause)
	for p := range f.Permissions.All() {
		add(p.Verb, p.Group, p.Resource, p.Scope.Namespace(), p.Name, p.URL)
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:8])
}

// sortKey has what findings are sorted by, which is quicker to compare than they are to reach.
type sortKey struct {
	rank, rule int32
	cause      string
	finding    *Finding
}

func sortKeyOf(f *Finding) sortKey {
	rank := int32(f.Severity)
	if f.Usage == needs.Unused {
		rank += int32(diag.Critical)
	}
	if f.Status == diag.Open {
		rank += 2 * int32(diag.Critical)
	}
	return sortKey{rank, int32(f.Rule.order), f.Cause, f}
}

func (a sortKey) compare(b sortKey) int {
	if order := cmp.Or(cmp.Compare(b.rank, a.rank), cmp.Compare(a.rule, b.rule)); order != 0 {
		return order
	}
	if order := strings.Compare(a.cause, b.cause); order != 0 {
		return order
	}
	return a.finding.Subject.Compare(b.finding.Subject)
}

// compareFindings puts first what is open, then what is unused, then what is worst.
func compareFindings(a, b *Finding) int { return sortKeyOf(a).compare(sortKeyOf(b)) }

func sortFindings(findings []*Finding) {
	keys := lists.Map(findings, sortKeyOf)
	slices.SortFunc(keys, sortKey.compare)
	for i := range keys {
		findings[i] = keys[i].finding
	}
}
