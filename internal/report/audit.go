package report

import (
	"fmt"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/rbac"
)

// Audit is the result of audit.
type Audit struct {
	Header
	Model   AssumedServer `json:"model"`
	Summary AuditSummary  `json:"summary"`
	// ClusterAdmins are the subjects that are cluster-admin. CanBecomeAdmin are the subjects that have a path
	// to cluster-admin. Neither list has Kubernetes' built-in subjects.
	ClusterAdmins  []rbac.Subject   `json:"clusterAdmins"`
	CanBecomeAdmin []PotentialAdmin `json:"canBecomeAdmin"`
	// ProviderAdmins are the subjects in those two lists whose bindings all came with the cluster. It is absent if there are none.
	ProviderAdmins []ProviderAdmin `json:"providerAdmins,omitempty"`
	// AWSIdentities are the AWS roles and users that aws-auth or an access entry lets in, without those of nodes.
	AWSIdentities []rbac.Subject `json:"awsIdentities,omitempty"`
	// ChokePoints are the few bindings that most paths to cluster-admin go through.
	ChokePoints []ChokePoint `json:"chokePoints"`
	// Advice lists changes that close paths to cluster-admin. Those that might break least come first.
	Advice []Advice `json:"advice"`
	// Change compares the permissions with those in the input of --base. It is absent without --base.
	Change *Diff `json:"change,omitempty"`
	// Fleet is present if there are several clusters. The other fields then have those of all the clusters together.
	Fleet *Fleet `json:"fleet,omitempty"`
	// Controls are present with --cis.
	Controls []Control `json:"controls,omitempty"`
	// FoldsAddOns is set if a view for people gives each add-on and each provider one line.
	FoldsAddOns bool `json:"-"`
	// Findings has one entry for each rule, subject and cause. They are sorted with open findings first, then
	// unused ones, then by severity.
	Findings []ListedFinding `json:"findings"`
	// StaleAcceptances are the acceptances that have expired, that match no finding, or whose grant is now
	// larger than what was accepted.
	StaleAcceptances []StaleAcceptance `json:"lapses"`
	// Files say what became of each file of the input. They are present only with --all.
	Files []InputFile `json:"files,omitempty"`
}

// InputFile is a file of the input.
type InputFile struct {
	// File is absent in the one entry that counts the files that are not manifests by their names.
	File string `json:"file,omitempty"`
	// Status is read, skipped (the file grants nothing, or you left it out) or gap.
	Status string `json:"status"`
	Reason string `json:"reason"`
}

// Installer is a Flux or Argo CD object that installs other objects.
type Installer struct {
	Object
	diag.Position
}

// Title reads as "HelmRelease shop/web".
func (i *Installer) Title() string { return i.Kind + " " + i.QualifiedName() }

// AuditSummary counts an audit's findings.
type AuditSummary struct {
	// Incomplete is true if input that could not be read might add findings.
	Incomplete bool `json:"incomplete"`
	// Bindings is how many bindings were audited, without Kubernetes' default bindings.
	Bindings int `json:"bindings"`
	// Open counts, for each severity, the findings that are neither accepted nor in the baseline.
	Open       map[string]int `json:"open"`
	Accepted   int            `json:"accepted"`
	InBaseline int            `json:"inBaseline"`
	// Baseline is the file or the input that the audit was compared with. Resolved counts its findings that no
	// longer exist.
	Baseline string `json:"baseline,omitempty"`
	Resolved int    `json:"resolved"`
	// Failing counts the open findings at or above the severity FailOn. FailOn is absent if no severity fails
	// the audit.
	FailOn  diag.Severity `json:"failOn,omitempty"`
	Failing int           `json:"failing"`
	// Only lists the subjects, rules, installs and fingerprints that the findings were limited to.
	Only []string `json:"only,omitempty"`
}

// PotentialAdmin is a subject that is not cluster-admin but has a path to cluster-admin.
type PotentialAdmin struct {
	Subject rbac.Subject `json:"subject"`
	// Assumed is true if every path depends on an assumption.
	Assumed bool `json:"assumed"`
}

// ProviderAdmin is a subject of a cloud or a distribution that is or can become cluster-admin.
type ProviderAdmin struct {
	Subject rbac.Subject `json:"subject"`
	// Provider is EKS, GKE, AKS, OpenShift, k3s or kubeadm.
	Provider string `json:"provider"`
}

// Finding is a risk that one rule reports for one subject and one cause.
type Finding struct {
	// Cluster is present if there are several.
	Cluster string `json:"cluster,omitempty"`
	// Rule is a stable ID, which you can give to leastwise explain.
	Rule     string        `json:"rule"`
	Severity diag.Severity `json:"severity"`
	// Subject is "" if the finding is not about one subject.
	Subject rbac.Subject `json:"subject"`
	// Cause is the object to change, most often a binding: "RoleBinding shop/ci".
	Cause string `json:"cause"`
	// Status is open, accepted or baseline. With a baseline, an open finding is a new one.
	Status diag.Status `json:"status"`
	// Origin is addon if the grant came with software from another author, provider if it came with the cluster, and otherwise own.
	// Install names the install or the provider that the cause belongs to, if that is known. A subject that someone added to an add-on's binding has its install, and is own.
	Origin  diag.Origin `json:"origin"`
	Install string      `json:"install,omitempty"`
	// Fingerprint is computed from the rule, subject, cause and permissions. It does not depend on the file or
	// line.
	Fingerprint string `json:"fingerprint"`
	// Position is the line to change, if it is known.
	diag.Position
	// InstalledBy is the GitOps object that installs the cause. If its values, patches or variables shape the
	// cause, Position is in that object.
	InstalledBy *Installer `json:"installedBy,omitempty"`
	Title       string     `json:"title"`
	// Message says what was found. Details lists the parts of the finding, if it has several.
	Message string         `json:"message"`
	Details []diag.Warning `json:"details,omitempty"`
	// Why and Remedy are plain text, with `code` in backticks.
	Why    string `json:"why"`
	Remedy string `json:"remedy"`
	// Permissions are the part of the grant that the rule is about.
	Permissions []rbac.Permission `json:"permissions"`
	Grants      []Grant           `json:"grants"`
	// Controls are the numbers of the CIS Kubernetes Benchmark's controls that the finding is about.
	Controls []string `json:"controls,omitempty"`
	// Tokens are the names of the Secrets, for the rule static-token.
	Tokens []string `json:"tokens,omitempty"`
	// Includes lists the other rules that a wildcard grant also matches.
	Includes []string `json:"includes,omitempty"`
	// Path is an example path, for a finding about acting as another subject or becoming cluster-admin.
	Path *Path `json:"path,omitempty"`
	// Usage is needed, unused or unknown. It is absent without evidence. Unused lists the unused permissions.
	// A needed finding can also have some.
	Usage       needs.Status      `json:"usage,omitempty"`
	UsageReason string            `json:"usageReason,omitempty"`
	UsageAt     diag.Position     `json:"usageAt,omitzero"`
	Unused      []rbac.Permission `json:"unused,omitempty"`
	// Uses is present if Usage is needed, but the grant is broad and at most half of it is known to be used.
	Uses Share `json:"uses,omitzero"`
	// Enough is the part of Permissions to keep. It is absent if all or none of them must be kept.
	Enough []rbac.Permission `json:"enough,omitempty"`
	// Acceptance is present if Status is accepted.
	Acceptance *Acceptance `json:"acceptance,omitempty"`
}

// Share counts the permissions that a grant stands for, and those of them that are known to be used.
type Share struct {
	Used    int `json:"used"`
	Granted int `json:"granted"`
}

func (s Share) String() string { return fmt.Sprintf("uses %d of %d", s.Used, s.Granted) }

// UsageWords reads as "unused", or as "uses 1 of 612" where "needed" would mislead.
func (f *Finding) UsageWords() string {
	if f.Uses.Granted > 0 {
		return f.Uses.String()
	}
	return string(f.Usage)
}

// ListedFinding has what sorts, groups and counts a Finding. The rest costs much more, and is made when it is read.
type ListedFinding struct {
	Rule     string
	Severity diag.Severity
	Subject  rbac.Subject
	Cause    string
	Status   diag.Status
	Origin   diag.Origin
	Install  string
	Usage    needs.Status
	Uses     Share
	Read     func() *Finding `json:"-"`
}

// MarshalJSONTo writes the whole Finding.
func (f *ListedFinding) MarshalJSONTo(encoder *jsontext.Encoder) error {
	return json.MarshalEncode(encoder, f.Read())
}

// Acceptance says why a risk is accepted, and where that is written.
type Acceptance struct {
	Reason string `json:"reason"`
	// Expires is the last day on which the acceptance applies.
	Expires string `json:"expires,omitempty"`
	// Install is present if the acceptance is for a whole add-on.
	Install string `json:"install,omitempty"`
	diag.Position
}

// StaleAcceptance is an acceptance that no longer accepts any finding, or accepts only part of a grant.
type StaleAcceptance struct {
	// Kind is expired, outgrown (the grant, the severity or the route is beyond what was accepted) or unused (no finding
	// matches).
	Kind    string `json:"kind"`
	Message string `json:"message"`
	diag.Position
}
