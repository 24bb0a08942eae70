package needs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// SchemaVersion is the newest version of the saved format.
const SchemaVersion = 1

// Record is a Need as JSON has it.
type Record struct {
	Subject rbac.Subject `json:"subject,omitzero"`
	rbac.PermissionFields
	// When is the unsettled Conditions in words.
	When       string                 `json:"when,omitempty"`
	Conditions []Condition            `json:"conditions,omitempty"`
	Instead    *rbac.PermissionFields `json:"instead,omitempty"`
	Program    string                 `json:"program,omitempty"`
	// Applied is true for a need of manifests that the subject applies.
	Applied bool `json:"applied,omitempty"`
	// FromRequests is true if the need was worked out from the requests of the program, or from an install.
	FromRequests bool       `json:"fromRequests,omitempty"`
	Evidence     []Evidence `json:"evidence"`
}

// Record returns n as JSON has it.
func (n Need) Record() Record {
	r := Record{Subject: n.Subject, PermissionFields: n.Permission.Fields(), When: n.WhenText(), Conditions: n.When,
		Program: n.Program, Applied: n.Applied, FromRequests: n.FromRequests, Evidence: append([]Evidence{}, n.Evidence...)}
	if n.Instead != nil {
		r.Instead = new(n.Instead.Fields())
	}
	return r
}

// Records returns the needs as JSON has them. The result is never nil.
func Records(needs []Need) []Record {
	records := make([]Record, len(needs))
	for i, n := range needs {
		records[i] = n.Record()
	}
	return records
}

// Saved is a Profile as JSON has it, without the schemaVersion and gaps that every document has.
type Saved struct {
	Needs    []Record  `json:"needs"`
	Denied   []Record  `json:"denied"`
	Programs []Program `json:"programs"`
	Logs     []Log     `json:"logs"`
	// Requests are what the calls in the programs may ask for. When the file is read, the needs and gaps
	// that came from them are worked out again for the workload.
	Requests []Request `json:"requests"`
	// Installs are the manifests that subjects apply. When the file is read, their needs and gaps are worked
	// out again for the kinds and roles of the input.
	Installs []Install `json:"installs"`
}

// Saved returns p as JSON has it. No list is nil.
func (p Profile) Saved() Saved {
	counted := func(program Program) Program {
		program.Requests = len(p.RequestsOf(program))
		return program
	}
	return Saved{Needs: Records(p.Needs), Denied: Records(p.Denied), Requests: lists.NonNil(p.Requests), Installs: lists.NonNil(p.Installs),
		Programs: lists.Map(p.Programs, counted), Logs: append([]Log{}, p.Logs...)}
}

const saveRemedy = "--needs reads what `leastwise needs -o json` wrote"

// Decode reads a saved profile. The name is for errors.
func Decode(name string, data []byte) (Profile, error) {
	at := diag.Position{File: name}
	var head struct {
		SchemaVersion *int            `json:"schemaVersion"`
		Needs         json.RawMessage `json:"needs"`
	}
	switch err := json.Unmarshal(data, &head); {
	case err != nil:
		return Profile{}, jsonError(at, data, err)
	case head.SchemaVersion != nil && *head.SchemaVersion > SchemaVersion:
		return Profile{}, diag.Errorf(at, "these saved needs have schemaVersion %d, and this Leastwise reads up to %d",
			*head.SchemaVersion, SchemaVersion).WithRemedy("upgrade Leastwise")
	case head.SchemaVersion == nil || *head.SchemaVersion < 1 || head.Needs == nil:
		return Profile{}, diag.Errorf(at, "not saved needs: it lacks schemaVersion or needs").WithRemedy(saveRemedy)
	}
	var document struct {
		Saved
		Gaps []diag.Gap `json:"gaps"`
	}
	if err := json.Unmarshal(data, &document); err != nil {
		return Profile{}, jsonError(at, data, err)
	}
	p := Profile{Requests: document.Requests, Programs: document.Programs, Logs: document.Logs, Installs: document.Installs,
		Gaps: lists.Filter(document.Gaps, func(gap diag.Gap) bool { return gap.Kind != diag.GapLogLimit })}
	var needsErr, deniedErr error
	p.Needs, needsErr = p.adopt("needs", document.Needs)
	p.Denied, deniedErr = p.adopt("denied", document.Denied)
	if err := cmp.Or(needsErr, deniedErr, p.adoptRequests(), p.adoptInstalls()); err != nil {
		return Profile{}, diag.Errorf(at, "%w", err).WithRemedy(saveRemedy)
	}
	if len(p.Programs)+len(p.Logs)+len(p.Installs) == 0 {
		return Profile{}, diag.Errorf(at, "these saved needs hold no evidence").WithRemedy(saveRemedy)
	}
	return Merge(p), nil
}

func jsonError(at diag.Position, data []byte, err error) error {
	var offset int64
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = syntax.Offset
	} else if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		offset = mistyped.Offset
		err = fmt.Errorf("%s cannot be a JSON %s", cmp.Or(mistyped.Field, "the document"), mistyped.Value)
	}
	if offset > 0 {
		at.Line = 1 + bytes.Count(data[:min(offset-1, int64(len(data)))], []byte("\n"))
	}
	return diag.Errorf(at, "not saved needs: %w", err).WithRemedy(saveRemedy)
}

// adopt turns records into needs. Where the file was edited or filtered and lacks the program or
// log that a record comes from, it adds one, so that no need is left without an owner.
func (p *Profile) adopt(list string, records []Record) ([]Need, error) {
	logged := map[rbac.Subject]bool{}
	for _, subject := range (Profile{Logs: p.Logs}).Subjects() {
		logged[subject] = true
	}
	needs := make([]Need, len(records))
	for i, record := range records {
		n, err := record.need()
		if err != nil {
			return nil, fmt.Errorf("%s[%d]: %w", list, i, err)
		}
		needs[i] = n
		switch {
		case n.IsLogged() && !logged[n.Subject]:
			logged[n.Subject] = true
			p.Logs = append(p.Logs, Log{Kind: LogAPIServer, HasReads: true, Subjects: []LoggedSubject{{Subject: n.Subject}}})
		case n.Program != "" && !slices.ContainsFunc(p.Programs, func(program Program) bool { return program.Owns(n.Subject, n.Program) }):
			p.Programs = append(p.Programs, Program{Path: n.Program, Subject: n.Subject})
		}
	}
	return needs, nil
}

// adoptRequests drops what will be worked out again from each program's requests. Where some of those
// are missing, it keeps everything, and trusts the program no more than an old analysis.
func (p *Profile) adoptRequests() error {
	for i, r := range p.Requests {
		if err := r.validate(); err != nil {
			return fmt.Errorf("requests[%d]: %w", i, err)
		}
		if !slices.ContainsFunc(p.Programs, func(program Program) bool { return program.Owns(r.Subject, r.Program) }) {
			p.Programs = append(p.Programs, Program{Path: r.Program, Subject: r.Subject})
		}
	}
	for i := range p.Programs {
		program := &p.Programs[i]
		if len(p.RequestsOf(*program)) < program.Requests {
			program.Analysis = 0
		}
		if program.Requests = 0; !program.IsOld() {
			p.Needs = slices.DeleteFunc(p.Needs, func(n Need) bool { return n.FromRequests && program.Owns(n.Subject, n.Program) })
			p.Gaps = slices.DeleteFunc(p.Gaps, func(gap diag.Gap) bool { return gap.FromRequests && program.Owns(gap.Subject, gap.Program) })
		}
	}
	return nil
}

// adoptInstalls drops what will be worked out again from the installs. Where a subject's are missing, it
// keeps the needs, and trusts them no more than those of manifests that could not be read.
func (p *Profile) adoptInstalls() error {
	installed := map[rbac.Subject]bool{}
	for i := range p.Installs {
		if err := p.Installs[i].validate(); err != nil {
			return fmt.Errorf("installs[%d]: %w", i, err)
		}
		installed[p.Installs[i].Subject] = installed[p.Installs[i].Subject] || len(p.Installs[i].Objects) > 0 || p.Installs[i].Incomplete
	}
	p.Needs = slices.DeleteFunc(p.Needs, func(n Need) bool { return n.Applied && n.FromRequests && installed[n.Subject] })
	p.Gaps = slices.DeleteFunc(p.Gaps, func(gap diag.Gap) bool { return gap.FromRequests && IsInstallGap(gap) && installed[gap.Subject] })
	for i, n := range p.Needs {
		p.Needs[i].FromRequests = n.FromRequests && !n.Applied
		if n.Applied && !installed[n.Subject] {
			installed[n.Subject] = true
			p.Installs = append(p.Installs, Install{Subject: n.Subject, Name: "manifests that the saved needs do not list", Tool: Kubectl, Namespace: "default", Incomplete: true})
		}
	}
	return nil
}

func (r Record) need() (Need, error) {
	n := Need{Permission: r.Permission(), Subject: r.Subject, Program: r.Program, Applied: r.Applied, When: r.Conditions, FromRequests: r.FromRequests, Evidence: r.Evidence}
	if r.Instead != nil {
		n.Instead = new(r.Instead.Permission())
	}
	if r.When != "" && !n.Conditional() {
		n.When = append(n.When, Condition{Kind: OnOther, Name: r.When})
	}
	for i, evidence := range n.Evidence {
		switch {
		case n.Applied || evidence.Kind == FromManifest:
			n.Evidence[i].Kind, n.Applied = FromManifest, true
		case evidence.Kind == FromAuditLog || evidence.File == "" && evidence.Kind != FromSource:
			n.Evidence[i].Kind = FromAuditLog
		default:
			n.Evidence[i].Kind, n.Program = FromSource, cmp.Or(n.Program, "main")
		}
	}
	if n.Program == "" && n.Subject.IsZero() {
		return n, errors.New("it has neither a subject nor a program")
	}
	return n, r.Validate()
}
