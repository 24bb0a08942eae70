package needs

import (
	_ "embed"
	"slices"
	"sync"

	"leastwise/internal/embedded"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

//go:embed blind.yaml
var blindTable []byte

// BlindSpot is a kind of use that evidence does not show. The table explains the fields.
type BlindSpot struct {
	Reason       string      `yaml:"reason"`
	Keeps        []rbac.Rule `yaml:"keeps"`
	Source       bool        `yaml:"source"`
	Logs         []LogKind   `yaml:"logs"`
	WithoutReads bool        `yaml:"withoutReads"`
	Trace        []rbac.Rule `yaml:"trace"`
	Follows      string      `yaml:"follows"`
	Unless       []rbac.Rule `yaml:"unless"`
}

// BlindSpots returns the table of them.
var BlindSpots = sync.OnceValue(func() []BlindSpot {
	return embedded.Table[BlindSpot]("blind.yaml", blindTable)
})

// AffectsLog reports whether the log has this blind spot.
func (b BlindSpot) AffectsLog(log Log) bool {
	return (len(b.Logs) == 0 || slices.Contains(b.Logs, log.Kind)) && (!b.WithoutReads || !log.HasReads)
}

func (b BlindSpot) ofSomeLogs() bool { return len(b.Logs) > 0 || b.WithoutReads }

// Concerns returns the rights that b keeps, as far as they do not depend on the traced requests.
func (b BlindSpot) Concerns() []rbac.Permission {
	if b.Follows != "" {
		return nil
	}
	return inScope(b.Keeps, rbac.ClusterWide)
}

// HidesFromLog returns the part of granted that may be in use although a log shows only seen.
// A log may have missed the trace, so a right that a rule spells out is kept without one.
func (b BlindSpot) HidesFromLog(granted []rbac.Permission, seen rbac.Set) rbac.Set {
	if len(b.Trace) > 0 && b.traced(seen).IsEmpty() {
		granted = b.spelledOut(granted)
	}
	return b.hides(rbac.NewSet(granted...), seen)
}

// HidesFromSource returns the part of granted that may be in use although the code asks only for
// seen. A right that leaves no trace is kept only where a rule spells it out.
func (b BlindSpot) HidesFromSource(granted []rbac.Permission, seen rbac.Set) rbac.Set {
	switch {
	case !b.Source || len(b.Trace) > 0 && b.traced(seen).IsEmpty():
		return rbac.Set{}
	case len(b.Trace) == 0:
		granted = b.spelledOut(granted)
	}
	return b.hides(rbac.NewSet(granted...), seen)
}

func (b BlindSpot) traced(seen rbac.Set) rbac.Set {
	return seen.Intersect(rbac.NewSet(inScope(b.Trace, rbac.ClusterWide)...))
}

func (b BlindSpot) hides(granted, seen rbac.Set) rbac.Set {
	hidden := b.Concerns()
	if b.Follows != "" {
		for request := range b.traced(seen).All() {
			hidden = append(hidden, b.following(request, granted)...)
		}
	}
	return granted.Intersect(rbac.NewSet(hidden...))
}

func (b BlindSpot) following(request rbac.Permission, granted rbac.Set) []rbac.Permission {
	if len(b.Unless) > 0 && granted.ContainsAll(rbac.NewSet(inScope(b.Unless, request.Scope)...)) {
		return nil
	}
	if b.Follows == "scope" {
		return inScope(b.Keeps, request.Scope)
	}
	if (request.Subresource() != "") != (b.Follows == "subresource") {
		return nil
	}
	var same []rbac.Permission
	for _, rule := range b.Keeps {
		for _, request.Verb = range rule.Verbs {
			same = append(same, request)
		}
	}
	return same
}

// spelledOut returns the grants that name the word which sets one of b's rights apart: its URL,
// its subresource or its special verb.
func (b BlindSpot) spelledOut(granted []rbac.Permission) []rbac.Permission {
	concerns := b.Concerns()
	return lists.Filter(granted, func(grant rbac.Permission) bool {
		return slices.ContainsFunc(concerns, func(concern rbac.Permission) bool {
			switch {
			case concern.URL != "":
				return grant.URL != rbac.Wildcard
			case slices.Contains(rbac.StandardVerbs, concern.Verb):
				return grant.Resource != rbac.Wildcard
			default:
				return grant.Verb == concern.Verb
			}
		})
	})
}

func inScope(rules []rbac.Rule, scope rbac.Scope) []rbac.Permission {
	var permissions []rbac.Permission
	for i := range rules {
		permissions = append(permissions, rules[i].Permissions(scope)...)
	}
	return permissions
}
