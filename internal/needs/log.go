package needs

import (
	"fmt"
	"slices"
	"time"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// LogKind says who wrote a log, which decides what it leaves out.
type LogKind string

// The kinds of log.
const (
	LogAPIServer LogKind = "kube-apiserver"
	LogEKS       LogKind = "eks"
	LogGKE       LogKind = "gke"
	LogAKS       LogKind = "aks"
	// LogAKSAdmin is AKS's kube-audit-admin category.
	LogAKSAdmin LogKind = "aks-admin"
	// LogAKSTable and LogAKSAdminTable are rows of the AKSAudit and AKSAuditAdmin tables.
	LogAKSTable      LogKind = "aks-table"
	LogAKSAdminTable LogKind = "aks-admin-table"
)

// Log is what the audit logs of one kind covered.
type Log struct {
	Kind     LogKind   `json:"kind"`
	From     time.Time `json:"from,omitzero"`
	To       time.Time `json:"to,omitzero"`
	Requests int       `json:"requests"`
	// HasReads is set if anyone's get, list or watch was logged.
	HasReads bool `json:"hasReads"`
	// Subjects are those with at least one answered request, sorted.
	Subjects []LoggedSubject `json:"subjects"`
	// OtherAuthorizers are those besides RBAC and Node that allowed anyone's request: AKS, EKS, GKE or webhook.
	OtherAuthorizers []string `json:"otherAuthorizers,omitempty"`
	// Partial is set if the logs had more subjects, whose requests were left out.
	Partial bool `json:"partial,omitempty"`
}

// LoggedSubject is someone seen in a log, with every group that their requests carried.
type LoggedSubject struct {
	Subject rbac.Subject `json:"subject"`
	Groups  []string     `json:"groups,omitempty"`
}

// IsLogGap reports whether the gap is in a log rather than in a program's source.
func IsLogGap(gap diag.Gap) bool { return gap.Kind.Description().Area == diag.AreaLog }

// Window says in words when the log's requests were made.
func (l Log) Window() string {
	if l.From.IsZero() {
		return "an unknown time"
	}
	const layout = "2006-01-02 15:04:05"
	return fmt.Sprintf("%s to %s UTC (%s)", l.From.UTC().Format(layout), l.To.UTC().Format(layout), roughly(l.To.Sub(l.From)))
}

func roughly(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d >= 2*day:
		return fmt.Sprintf("%d days", d/day)
	case d >= 2*time.Hour:
		return fmt.Sprintf("%d hours", d/time.Hour)
	case d >= 2*time.Minute:
		return fmt.Sprintf("%d minutes", d/time.Minute)
	default:
		return fmt.Sprintf("%d s", d.Round(time.Second)/time.Second)
	}
}

// Limits returns what p's logs cannot show, as gaps. They are worked out for each report, and never merged.
func (p Profile) Limits() []diag.Gap {
	if len(p.Logs) == 0 {
		return nil
	}
	gaps := []diag.Gap{diag.GapLogLimit.New(diag.Position{},
		"a log shows only what happened in its time window and what the audit policy records; it has no event for "+
			"bind, escalate, approve, sign, use, owner-reference checks or calls to a kubelet")}
	for _, spot := range BlindSpots() {
		if spot.OfSomeLogs() && slices.ContainsFunc(p.Logs, spot.AffectsLog) {
			gaps = append(gaps, diag.GapLogLimit.New(diag.Position{}, "%s", spot.Reason).Concerning(spot.Concerns()...))
		}
	}
	return gaps
}

// GroupsOf returns the groups that the subject's logged requests carried.
func (p Profile) GroupsOf(subject rbac.Subject) []string {
	var groups []string
	for _, log := range p.Logs {
		for _, logged := range log.Subjects {
			if logged.Subject == subject {
				groups = lists.SortedUnion(groups, logged.Groups)
			}
		}
	}
	return groups
}

// PartOf returns p with its logs marked as partial if they lack subjects of the whole logs.
func (p Profile) PartOf(whole []Log) Profile {
	if len(Profile{Logs: p.Logs}.Subjects()) < len(Profile{Logs: whole}.Subjects()) {
		p.Logs = slices.Clone(p.Logs)
		for i := range p.Logs {
			p.Logs[i].Partial = true
		}
	}
	return p
}
