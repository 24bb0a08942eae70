package reach

import (
	"cmp"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

// stepDraft is a step whose edges are still being gathered.
type stepDraft struct {
	// actor is the identity that acts. partner is the other tail of the latest joint.
	actor, partner vertex
	route          string
	moves          []*move
	uses           []Use
	pod            *snapshot.Workload
}

// describeSteps turns edges from source to start, and then start's path, into steps.
func (s *solution) describeSteps(source vertex, pathStart []edgeID, start vertex) []Step {
	rest, end := s.pathEdges(start)
	drafts := map[vertex]stepDraft{source: {actor: source}}
	steps := []Step{}
	for _, id := range slices.Concat(pathStart, rest) {
		e := &s.edges[id]
		d := drafts[e.from]
		if e.with != noVertex {
			d = d.joined(drafts[e.with])
		}
		d = s.advance(d, e.move, e.pod)
		if to := s.vertices[e.to]; to.kind != waypoint && d.route != "" {
			name := to.String()
			steps = append(steps, s.finish(d, name, cmp.Or(to.label, name)))
			d = (stepDraft{actor: d.actor})
			if to.kind == identity {
				d.actor = e.to
			}
		}
		drafts[e.to] = d
	}
	if last := s.goals[end]; last.route != "" {
		steps = append(steps, s.finish(s.advance(drafts[end], last, nil), s.target, s.target))
	}
	return steps
}

func (d stepDraft) joined(other stepDraft) stepDraft {
	// The two halves may start with the same moves.
	added := slices.DeleteFunc(slices.Clone(other.moves), func(how *move) bool { return slices.Contains(d.moves, how) })
	d.moves, d.partner, d.pod = slices.Concat(d.moves, added), other.actor, cmp.Or(d.pod, other.pod)
	if other.route == "" {
		d.uses = slices.Concat(d.uses, other.uses)
		return d
	}
	d.actor, d.route, d.uses = other.actor, other.route, slices.Concat(other.uses, d.uses)
	return d
}

func (g *Graph) advance(d stepDraft, how *move, pod *snapshot.Workload) stepDraft {
	if how == emptyMove {
		return d
	}
	d.route, d.pod = cmp.Or(how.route, d.route), cmp.Or(pod, d.pod)
	d.moves, d.uses = append(slices.Clip(d.moves), how), slices.Clip(d.uses)
	actor := g.vertices[d.actor].subject
	for _, r := range how.uses {
		permission := r.permission
		permission.Scope = rbac.InNamespace(r.namespace)
		d.uses = append(d.uses, Use{actor, permission, r.grant})
	}
	if how.route == route.KubeletToken {
		d.uses = append(d.uses, kubeletUse(actor, pod))
	}
	return d
}

func kubeletUse(node rbac.Subject, pod *snapshot.Workload) Use {
	return Use{
		By:         node,
		Permission: rbac.Permission{Verb: "create", Resource: "serviceaccounts/token", Scope: rbac.InNamespace(pod.Namespace), Name: pod.Subject().Name},
		Grant:      access.Grant{Authorizer: rbac.ByNode, Reason: describePod(pod) + " on this node runs as this service account"},
	}
}

func describePod(w *snapshot.Workload) string {
	switch {
	case w == nil:
		return ""
	case w.Kind == snapshot.KindPod:
		return "pod " + w.Ref().String()
	default:
		return "a pod of " + w.Title()
	}
}

func (g *Graph) finish(d stepDraft, to, toDisplayName string) Step {
	step := Step{From: g.vertices[d.actor].subject, To: to, Route: d.route}
	for _, use := range d.uses {
		if !slices.Contains(step.Uses, use) {
			step.Uses = append(step.Uses, use)
		}
	}
	var assumptions []string
	for _, how := range d.moves {
		if how.assumption != "" && !strings.Contains(strings.Join(assumptions, "\n"), how.assumption) {
			assumptions = append(assumptions, how.assumption)
		}
	}
	step.Assumption = strings.Join(assumptions, ", and ")
	if d.route == route.Held {
		step.Text = g.displayName(d.actor) + " is cluster-admin" + asMember(step.From, step.Uses[0].Grant) + "."
	} else {
		step.Text = g.displayName(d.actor) + togetherWith(step) + " can " + g.clauses(d, toDisplayName) + "."
	}
	return step
}

func (g *Graph) displayName(v vertex) string {
	return cmp.Or(g.vertices[v].label, g.vertices[v].String())
}

func asMember(subject rbac.Subject, grant access.Grant) string {
	through := masters
	if grant.Bound != nil {
		through = grant.Bound.Subject
	}
	if through == subject || through.Kind != rbac.KindGroup {
		return ""
	}
	return " as a member of " + through.String()
}

// togetherWith names the other identities whose permissions a step uses.
func togetherWith(step Step) string {
	var others []string
	for _, use := range step.Uses {
		if use.By != step.From && !slices.Contains(others, use.By.String()) {
			others = append(others, use.By.String())
		}
	}
	if len(others) == 0 {
		return ""
	}
	return ", together with " + strings.Join(others, " and ") + ","
}

func (g *Graph) clauses(d stepDraft, to string) string {
	var text strings.Builder
	separator := ""
	for _, how := range d.moves {
		if how.clause == "" {
			continue
		}
		text.WriteString(separator)
		for rest := how.clause; rest != ""; {
			var plain, name string
			plain, rest, _ = strings.Cut(rest, "{")
			name, rest, _ = strings.Cut(rest, "}")
			text.WriteString(plain)
			switch name {
			case "to":
				text.WriteString(to)
			case "object":
				text.WriteString(how.object)
			case "pod":
				text.WriteString(describePod(d.pod))
			case "partner":
				text.WriteString(g.displayName(d.partner))
			}
		}
		switch {
		case how.continues:
			separator = " "
		case how.route != "":
			separator = " and "
		default:
			separator = ", then "
		}
	}
	return text.String()
}
