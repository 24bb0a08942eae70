package auditlog

import (
	"bytes"

	"leastwise/internal/needs"
)

// allowedBy tells from the event's reason which authorizer allowed the actor's request. A refusal has
// the reasons of all authorizers, so only a decision to allow counts.
func (e *event) allowedBy(actor *identity) needs.Authorizers {
	if e.decision != allowed {
		return needs.ByBuiltIn
	}
	for _, start := range needs.ReasonStarts {
		if len(e.reason) >= len(start.Text) && string(e.reason[:len(start.Text)]) == start.Text {
			return start.By
		}
	}
	// A reason for a kubelet that is not a cloud's could be the Node authorizer's.
	if len(bytes.TrimSpace(e.reason)) == 0 || bytes.HasPrefix(actor.name, []byte("system:node:")) {
		return needs.ByBuiltIn
	}
	return needs.ByWebhook
}
