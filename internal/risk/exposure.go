package risk

import (
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/diag/words"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// powerfulBinding is a binding that gives an account something of high severity or worse.
type powerfulBinding struct {
	access.Attachment
	// worst is the finding that makes it so.
	worst *Finding
}

// powerfulBindings returns, in a stable order, the powerful bindings of accounts among the findings.
func powerfulBindings(findings []*Finding) []powerfulBinding {
	var all []powerfulBinding
	index := map[access.Attachment]int{}
	for _, f := range findings {
		if f.Severity < diag.High || f.Subject.Kind != rbac.KindServiceAccount || len(f.Grants) == 0 || f.Grants[0].Bound == nil ||
			f.Grants[0].Bound.Subject != f.Subject {
			continue
		}
		attachment := f.Grants[0].Attachment
		if i, seen := index[attachment]; !seen {
			index[attachment], all = len(all), append(all, powerfulBinding{attachment, f})
		} else if compareFindings(f, all[i].worst) < 0 {
			all[i].worst = f
		}
	}
	return all
}

// checkExposure reports where the tokens of powerful service accounts are exposed.
func (a *auditor) checkExposure(findings []*Finding) []*Finding {
	var exposed []*Finding
	powerful := powerfulBindings(findings)
	for _, p := range powerful {
		if daemonSets := a.daemonSetsAs(p.Bound.Subject); len(daemonSets) > 0 {
			finding := aboutBinding(ruleFor(daemonSetToken), p.Attachment)
			finding.Message = fmt.Sprintf("DaemonSet %s puts this token on each node that it runs on", words.Few(daemonSets, 3))
			exposed = append(exposed, finding)
		}
		if secrets := a.tokenSecretsOf(p.Bound.Subject); len(secrets) > 0 {
			finding := aboutBinding(ruleFor(staticToken), p.Attachment)
			finding.Severity, finding.Tokens = p.worst.Severity, secrets
			if finding.Message = fmt.Sprintf("Secret %s contains a token that never expires", secrets[0]); len(secrets) > 1 {
				finding.Message = fmt.Sprintf("Secrets %s contain tokens that never expire", words.Few(secrets, 3))
			}
			exposed = append(exposed, finding)
		}
	}
	return append(exposed, a.sharedRoles(powerful)...)
}

func (a *auditor) daemonSetsAs(account rbac.Subject) []string {
	var names []string
	for _, w := range a.snapshot.TopWorkloadsAs(account) {
		switch {
		case !a.snapshot.MountsToken(w):
		case w.Kind == snapshot.KindDaemonSet:
			names = append(names, w.Name)
		case w.OwnerKind == snapshot.KindDaemonSet:
			names = append(names, w.OwnerName)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (a *auditor) tokenSecretsOf(account rbac.Subject) []string {
	var names []string
	for _, secret := range snapshot.InNamespace(a.snapshot.TokenSecrets, account.Namespace) {
		if secret.ServiceAccount == account.Name {
			names = append(names, secret.Name)
		}
	}
	return names
}

// sharedRoles leaves built-in roles out, since they are meant to be bound many times.
func (a *auditor) sharedRoles(powerful []powerfulBinding) []*Finding {
	powerful = slices.DeleteFunc(slices.Clone(powerful), func(p powerfulBinding) bool { return p.Role.BuiltIn || p.worst.Rule.ID == ClusterAdmin })
	programs := map[*snapshot.Role]map[string]bool{}
	running := map[rbac.Subject][]string{}
	for _, p := range powerful {
		if programs[p.Role] == nil {
			programs[p.Role] = map[string]bool{}
		}
		running[p.Bound.Subject] = a.programsAs(p.Bound.Subject)
		for _, program := range running[p.Bound.Subject] {
			programs[p.Role][program] = true
		}
	}
	var findings []*Finding
	for _, p := range powerful {
		if count := len(programs[p.Role]); count > 1 && len(running[p.Bound.Subject]) > 0 {
			finding := aboutBinding(ruleFor(sharedRole), p.Attachment)
			finding.Message = fmt.Sprintf("%d workloads share %s", count, p.Role.Title())
			findings = append(findings, finding)
		}
	}
	return findings
}

// programsAs identifies the workloads that mount the service account's token. Jobs, and pods whose
// controller is not in the input, count once for each set of images, so that runs and replicas are one.
func (a *auditor) programsAs(account rbac.Subject) []string {
	var programs []string
	for _, w := range a.snapshot.TopWorkloadsAs(account) {
		if !a.snapshot.MountsToken(w) {
			continue
		}
		parts := []string{w.Title()}
		if w.Kind == snapshot.KindPod || w.Kind == "Job" || w.OwnerKind != "" {
			parts = []string{account.String()}
			for _, container := range w.Pod.Containers {
				parts = append(parts, container.Image)
			}
		}
		programs = append(programs, strings.Join(parts, " "))
	}
	return programs
}

// checkAggregation reports ClusterRoles that put into a built-in role a kind of danger that it
// does not have by default.
func (a *auditor) checkAggregation() []*Finding {
	var findings []*Finding
	reported := map[*snapshot.Role]bool{}
	for _, name := range snapshot.UserFacingRoles() {
		builtIn := a.snapshot.Role(snapshot.Ref{Name: name})
		if builtIn == nil {
			continue
		}
		hits := slices.DeleteFunc(slices.Clone(a.matcher.hitsIn(builtIn)), func(h hit) bool { return len(h.pattern.With) > 0 })
		var standard []rbac.Permission
		for _, h := range hits {
			if builtIn.Rules[h.source].Default {
				standard = append(standard, h.dangerous)
			}
		}
		had := rbac.NewSet(standard...)
		added := map[*snapshot.Role][]rbac.Permission{}
		var sources []*snapshot.Rule
		for _, h := range hits {
			source := &builtIn.Rules[h.source]
			if from := source.From; from != builtIn && !reported[from] && !had.Contains(h.dangerous) {
				if added[from] == nil {
					sources = append(sources, source)
				}
				added[from] = append(added[from], h.dangerous)
			}
		}
		for _, source := range sources {
			rule, permissions := ruleFor(widensBuiltInRole), rbac.NewSet(added[source.From]...)
			reported[source.From] = true
			findings = append(findings, &Finding{Rule: rule, Severity: rule.Severity, Cause: source.From.Title(), Position: source.Position,
				Permissions: permissions, Message: "adds to " + name + ": " + strings.ReplaceAll(words.Permissions(permissions.Slice()), " cluster-wide", "")})
		}
	}
	return findings
}
