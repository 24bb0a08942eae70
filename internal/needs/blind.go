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
	Follows      []string    `yaml:"follows"`
}

// BlindSpots returns the table of them.
var BlindSpots = sync.OnceValue(func() []BlindSpot {
	return embedded.Table[BlindSpot]("blind.yaml", blindTable)
})

// AffectsLog reports whether the log has this blind spot.
func (b BlindSpot) AffectsLog(log Log) bool {
	return (len(b.Logs) == 0 || slices.Contains(b.Logs, log.Kind)) && (!b.WithoutReads || !log.HasReads)
}

// OfSomeLogs reports whether only some logs have this blind spot.
func (b BlindSpot) OfSomeLogs() bool { return len(b.Logs) > 0 || b.WithoutReads }

// Concerns returns the permissions that b keeps, as far as they do not depend on the logged requests.
func (b BlindSpot) Concerns() []rbac.Permission {
	var permissions []rbac.Permission
	for i := range b.Keeps {
		permissions = append(permissions, b.Keeps[i].Permissions(rbac.ClusterWide)...)
	}
	return permissions
}

// HidesFromLog returns the part of granted that may be in use although a log shows only seen.
func (b BlindSpot) HidesFromLog(granted, seen rbac.Set) rbac.Set {
	hidden := b.Concerns()
	for request := range seen.All() {
		if request.URL != "" || request.Subresource() != "" || !slices.Contains(b.Follows, request.Verb) {
			continue
		}
		for _, rule := range b.Keeps {
			hidden = append(hidden, lists.Map(rule.Verbs, request.WithVerb)...)
		}
	}
	return granted.Intersect(rbac.NewSet(hidden...))
}

// HidesFromSource returns the part of granted that may be in use although the code does not ask
// for it. That is kept only where a rule spells out its URL or resource.
func (b BlindSpot) HidesFromSource(granted []rbac.Permission) rbac.Set {
	if !b.Source {
		return rbac.Set{}
	}
	spelledOut := lists.Filter(granted, func(p rbac.Permission) bool { return p.URL != rbac.Wildcard && p.Resource != rbac.Wildcard })
	return rbac.NewSet(spelledOut...).Intersect(rbac.NewSet(b.Concerns()...))
}
