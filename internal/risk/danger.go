package risk

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// This file ranks a role's permissions once for all the bindings that are alike.

// dangerKey holds all that the rank of a hit depends on, unless the hit is personal or has partners.
type dangerKey struct {
	access.Likeness
	// namespace is set if a rule treats it specially.
	namespace                           string
	isOwn, isHomeless, isBroad, kubelet bool
}

// dangers are the findings about a role's permissions in one kind of binding.
type dangers struct {
	wildcards *sketch
	// byRule has one entry for each rule with hits.
	byRule []*ruleDanger
	others *sketch
	// isPersonal is set if even wildcards depends on the subject, so that nothing here holds for another.
	isPersonal bool
}

// ruleDanger has its result, or else the hits that must be ranked for each subject.
type ruleDanger struct {
	result     *sketch
	hits       []hit
	isPersonal bool
	// withs are the permissions that the hits are combined with. byPartners has a result for each list of
	// attachments that give those.
	withs      []*Pattern
	byPartners lists.Memo[lists.Key, *sketch]
}

// dangerous applies the rules about a role's permissions. Everything that a wildcard resource
// includes is one finding, and is not reported again.
func (a *auditor) dangerous(attachment access.Attachment) []*Finding {
	found := a.dangersOf(attachment)
	findings := appendFound(nil, found.wildcards.finding(attachment))
	for _, danger := range found.byRule {
		findings = appendFound(findings, a.checkRule(attachment, danger, found.wildcards))
	}
	return appendFound(findings, found.others.finding(attachment))
}

func (a *auditor) checkRule(attachment access.Attachment, danger *ruleDanger, wildcards *sketch) *Finding {
	rank := func(partners ...access.Attachment) *sketch {
		return a.draftRule(attachment, danger.hits, wildcards.covered(attachment)).sketch(attachment, partners...)
	}
	switch {
	case danger.hits == nil:
		return danger.result.finding(attachment)
	case danger.isPersonal || attachment.Binding.Namespace == "":
		return rank().finding(attachment)
	}
	var key lists.Key
	partners := slices.DeleteFunc(a.authorizer.AttachmentsIn(a.snapshot.User(attachment.Bound.Subject), attachment.Binding.Namespace), func(t access.Attachment) bool {
		return !slices.ContainsFunc(danger.withs, func(with *Pattern) bool { return len(a.matcher.partnersIn(t.Role, with)) > 0 })
	})
	for _, partner := range partners {
		key = key.With(partnerLikeness{a.authorizer.Likeness(partner), partner == attachment})
	}
	return danger.byPartners.Get(key, func() *sketch { return rank(partners...) }).finding(attachment, partners...)
}

type partnerLikeness struct {
	access.Likeness
	isSame bool
}

func (a *auditor) dangersOf(attachment access.Attachment) dangers {
	subject, namespace := attachment.Bound.Subject, attachment.Binding.Namespace
	key := dangerKey{Likeness: a.authorizer.Likeness(attachment), isOwn: namespace == namespaceOf(subject), isHomeless: namespaceOf(subject) == "",
		isBroad: broadSubjectRule(subject) != "", kubelet: subject.IsKubelet()}
	// Many roles are bound once, and what is found in those is not worth its memory.
	if !a.seenRules[key.Rules] {
		a.seenRules[key.Rules] = true
		return a.findDangers(attachment, a.matcher.findHits(attachment.Role))
	}
	if a.matcher.namespaces[namespace] {
		key.namespace = namespace
	}
	find := func() dangers { return a.findDangers(attachment, a.matcher.hitsIn(attachment.Role)) }
	if found := a.dangers.Get(key, find); !found.isPersonal {
		return found
	}
	return find()
}

func (a *auditor) findDangers(attachment access.Attachment, hits []hit) dangers {
	found := dangers{wildcards: a.draftWildcardResources(attachment, hits).sketch(attachment)}
	covered := found.wildcards.covered(attachment)
	for len(hits) > 0 {
		danger, end := &ruleDanger{}, 0
		for ; end < len(hits) && hits[end].rule == hits[0].rule; end++ {
			h := &hits[end]
			for i := range h.pattern.With {
				if !slices.Contains(danger.withs, &h.pattern.With[i]) {
					danger.withs = append(danger.withs, &h.pattern.With[i])
				}
			}
			danger.isPersonal = danger.isPersonal || h.isPersonal()
			found.isPersonal = found.isPersonal || h.written.BaseResource() == rbac.Wildcard && (h.isPersonal() || len(h.pattern.With) > 0)
		}
		if danger.isPersonal || len(danger.withs) > 0 {
			danger.hits = hits[:end]
		} else {
			danger.result = a.draftRule(attachment, hits[:end], covered).sketch(attachment)
		}
		found.byRule, hits = append(found.byRule, danger), hits[end:]
	}
	found.others = a.draftOtherWildcards(attachment, covered).sketch(attachment)
	return found
}
