package answer

import (
	"slices"

	"leastwise/internal/rbac"
	"leastwise/internal/report"
)

// sequel is what programs ask for after a request. Both are written as a rule's verbs and a target.
type sequel struct {
	verbs []string
	// targets is nil for any resource that is no subresource.
	targets []string
	then    []string
	// on is "" for the request's own resource and object. Otherwise it is a target, and the object is the same
	// only if the target is the request's parent.
	on     string
	reason string
}

var (
	streams = []string{"pods/exec", "pods/attach", "pods/portforward"}
	writes  = []string{"update", "patch"}
)

const signers = "signers.certificates.k8s.io"

var sequels = []sequel{
	{verbs: []string{"list"}, then: []string{"watch"}, reason: "an informer watches what it has listed"},
	{verbs: []string{"watch"}, then: []string{"list"}, reason: "an informer lists what it watches"},
	{verbs: []string{"get", "create", "update"}, targets: []string{"leases.coordination.k8s.io"}, then: []string{"get", "create", "update"},
		reason: "leader election reads, creates and renews its Lease"},
	{verbs: []string{"create", "patch"}, targets: []string{"events", "events.events.k8s.io"}, then: []string{"create", "patch"},
		reason: "an event recorder creates an Event, and patches it when it happens again"},
	{verbs: []string{"get", "create"}, targets: streams, then: []string{"get", "create"},
		reason: "a client needs get for a WebSocket and create for the older protocol, and from Kubernetes 1.35 both for a WebSocket"},
	{verbs: []string{"get", "create"}, targets: append([]string{"pods/log"}, streams...), then: []string{"get"}, on: "pods", reason: "kubectl reads the pod first"},
	{verbs: []string{"get"}, targets: []string{"deployments.apps/scale", "statefulsets.apps/scale", "replicasets.apps/scale"}, then: []string{"update"},
		reason: "a program that reads the scale usually changes it next"},
	{verbs: writes, targets: []string{"certificatesigningrequests.certificates.k8s.io/approval"}, then: []string{"approve"}, on: signers,
		reason: "the server also checks approve on the request's signer; grant that yourself, for the signer's name only"},
	{verbs: writes, targets: []string{"certificatesigningrequests.certificates.k8s.io/status"}, then: []string{"sign"}, on: signers,
		reason: "the server also checks sign on the request's signer; grant that yourself, for the signer's name only"},
}

// after returns the requests that follow p, if the sequel is about p.
func (s *sequel) after(p rbac.Permission) []rbac.Permission {
	matches := slices.Contains(s.targets, p.Target()) || s.targets == nil && p.URL == "" && p.Subresource() == ""
	if !matches || !slices.Contains(s.verbs, p.Verb) {
		return nil
	}
	if s.on != "" {
		if s.on != p.BaseResource() {
			p.Name = ""
		}
		p.Group, p.Resource = rbac.ParseTarget(s.on)
	}
	var following []rbac.Permission
	for _, verb := range s.then {
		next := p.WithVerb(verb)
		if next.Naming().NeedsAnyName() {
			next.Name = ""
		}
		following = append(following, next)
	}
	return following
}

// nextRequests returns the sequels that neither the input nor the grant allows.
func (e *explainer) nextRequests() []report.NextRequest {
	granted := map[rbac.Subject]rbac.Set{}
	for subject, permissions := range e.wanted {
		granted[subject] = rbac.NewSet(permissions...)
	}
	type key struct {
		subject    rbac.Subject
		permission rbac.Permission
	}
	next, listed := []report.NextRequest{}, map[key]bool{}
	for _, d := range e.Log.Denials {
		subject := rbac.FromUsername(d.User)
		if d.User == "" || d.Request.Permission().HasWildcard() {
			continue
		}
		for i := range sequels {
			for _, p := range sequels[i].after(d.Request.Permission()) {
				if granted[subject].Contains(p) || e.in.Allowed(e.user(subject), p.Request()) {
					continue
				}
				if p = e.toGrant(p); !listed[key{subject, p}] {
					listed[key{subject, p}] = true
					// No message names the signer, and every signer would be too much.
					isGranted := e.WithNext && p.Target() != signers
					next = append(next, report.NextRequest{Subject: subject, PermissionFields: p.Fields(), Reason: sequels[i].reason, Granted: isGranted})
					if isGranted {
						e.want(subject, p)
					}
				}
			}
		}
	}
	return next
}
