package answer

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/report"
	"leastwise/internal/risk"
	"leastwise/internal/textfile"
)

// ReadBaseline reads a saved Audit. Findings that were accepted in it are left out, so that one
// whose acceptance has since expired or been removed is new.
func ReadBaseline(path string, stdin io.Reader) ([]risk.BaselineFinding, error) {
	text, err := textfile.ReadAll(path, stdin)
	if err != nil {
		return nil, err
	}
	const remedy = "make a baseline with: leastwise audit -o json > FILE"
	at := diag.Position{File: textfile.Name(path)}
	var head struct {
		SchemaVersion int             `json:"schemaVersion"`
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
	var earlier []risk.BaselineFinding
	for _, f := range findings {
		if f.Status != diag.Accepted {
			earlier = append(earlier, risk.BaselineFinding{Cluster: f.Cluster, Rule: f.Rule, Severity: f.Severity, Subject: f.Subject, Cause: f.Cause, Permissions: f.Permissions, Tokens: f.Tokens})
		}
	}
	return earlier, nil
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
