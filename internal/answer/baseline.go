package answer

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
	"leastwise/internal/risk"
	"leastwise/internal/textfile"
)

// Baseline is the findings of a saved Audit.
type Baseline struct {
	at diag.Position
	// clusters is empty unless the audit was of several. findings then has their names as keys, and otherwise "".
	clusters []string
	findings map[string][]risk.BaselineFinding
}

// ForFleet returns an error unless the baseline says which finding is of which cluster. Nil is no baseline.
func (b *Baseline) ForFleet() error {
	if b == nil || len(b.clusters) > 0 {
		return nil
	}
	return diag.Errorf(b.at, "the baseline is of one input, and says nothing of other clusters").WithRemedy("make it from the same clusters, with audit -o json")
}

// Of returns the findings of one cluster of a fleet.
func (b *Baseline) Of(cluster string) []risk.BaselineFinding {
	if b == nil {
		return nil
	}
	return b.findings[cluster]
}

// OfOne returns the findings for an input that is one cluster, which a fleet may have known by any of these names.
func (b *Baseline) OfOne(names []string) ([]risk.BaselineFinding, error) {
	if b == nil || len(b.clusters) == 0 {
		return b.Of(""), nil
	}
	if i := slices.IndexFunc(names, func(name string) bool { return slices.Contains(b.clusters, name) }); i >= 0 {
		return b.Of(names[i]), nil
	}
	return nil, diag.Errorf(b.at, "the baseline is of %s, and the input is none of them", words.Few(b.clusters, 3)).WithRemedy("make a baseline from this input")
}

// ReadBaseline reads a saved Audit. Findings that were accepted in it are left out, so that one
// whose acceptance has since expired or been removed is new.
func ReadBaseline(path string, stdin io.Reader) (*Baseline, error) {
	text, err := textfile.ReadAll(path, stdin)
	if err != nil {
		return nil, err
	}
	const remedy = "make a baseline with: leastwise audit -o json > FILE"
	at := diag.Position{File: textfile.Name(path)}
	var head struct {
		SchemaVersion int             `json:"schemaVersion"`
		Clusters      []string        `json:"clusters"`
		Findings      json.RawMessage `json:"findings"`
	}
	err = json.Unmarshal(text, &head)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at.Line = 1 + bytes.Count(text[:syntax.Offset], []byte("\n"))
		return nil, diag.Errorf(at, "the baseline is not JSON: %w", err).WithRemedy(remedy)
	}
	switch {
	case head.SchemaVersion > report.SchemaVersion:
		return nil, diag.Errorf(at, "the baseline has schemaVersion %d, but this Leastwise reads only versions up to %d", head.SchemaVersion, report.SchemaVersion).
			WithRemedy("upgrade Leastwise, or make the baseline again")
	case err != nil, head.SchemaVersion < 1, head.Findings == nil:
		return nil, diag.Errorf(at, "the baseline is not the JSON of an audit").WithRemedy(remedy)
	}
	var findings []struct {
		Cluster     string            `json:"cluster"`
		Rule        string            `json:"rule"`
		Severity    diag.Severity     `json:"severity"`
		Subject     rbac.Subject      `json:"subject"`
		Cause       string            `json:"cause"`
		Status      diag.Status       `json:"status"`
		Permissions []rbac.Permission `json:"permissions"`
		Tokens      []string          `json:"tokens"`
	}
	if err := json.Unmarshal(head.Findings, &findings); err != nil {
		return nil, diag.Errorf(at, "the baseline has a finding that cannot be read: %w", err).WithRemedy(remedy)
	}
	earlier := map[string][]risk.BaselineFinding{}
	for _, f := range findings {
		if f.Status != diag.Accepted {
			earlier[f.Cluster] = append(earlier[f.Cluster], risk.BaselineFinding{Rule: f.Rule, Severity: f.Severity, Subject: f.Subject, Cause: f.Cause, Permissions: f.Permissions, Tokens: f.Tokens})
		}
	}
	return &Baseline{at, head.Clusters, earlier}, nil
}

// asBaseline is what ReadBaseline would read from the saved findings.
func asBaseline(findings []*risk.Finding) []risk.BaselineFinding {
	var earlier []risk.BaselineFinding
	for _, f := range findings {
		if f.Status != diag.Accepted {
			earlier = append(earlier, risk.BaselineFinding{Rule: f.Rule.ID, Severity: f.Severity, Subject: f.Subject, Cause: f.Cause, Permissions: f.Permissions.Slice(), Tokens: f.Tokens})
		}
	}
	return earlier
}
