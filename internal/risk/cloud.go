package risk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
)

// checkCloud reports where access crosses between the cluster and its provider.
func (a *auditor) checkCloud() []*Finding {
	var findings []*Finding
	rule := ruleFor(cloudIdentity)
	for _, identity := range reach.CloudIdentities(a.snapshot) {
		message := fmt.Sprintf("the annotation %s gives it the cloud identity %s", identity.Annotation, identity.Identity)
		if n := len(findings); n > 0 && findings[n-1].Subject == identity.Account.Subject() {
			findings[n-1].Message += "; " + message
			continue
		}
		finding := &Finding{Rule: rule, Severity: rule.Severity, Subject: identity.Account.Subject(), Cause: identity.Account.Title(),
			Position: identity.Account.Position, Message: message}
		if identity.Account.Name == snapshot.DefaultAccount {
			finding.Severity = diag.Medium
		}
		findings = append(findings, finding)
	}
	return append(findings, a.checkAWSAuth()...)
}

// checkAWSAuth reports the AWS identities that aws-auth makes cluster-admin.
func (a *auditor) checkAWSAuth() []*Finding {
	var findings []*Finding
	rule := ruleFor(awsAuthAdmin)
	for _, p := range a.snapshot.Principals {
		if p.Key == "" || slices.ContainsFunc(findings, func(f *Finding) bool { return f.Subject == p.Subject() }) {
			continue
		}
		user := rbac.User{Name: cmp.Or(p.Username, p.ARN), Groups: append(slices.Clip(p.Groups), rbac.GroupAuthenticated)}
		if grants := a.authorizer.Authorize(user, rbac.AllResources.Request()).Grants; len(grants) > 0 {
			findings = append(findings, &Finding{Rule: rule, Severity: rule.Severity, Subject: p.Subject(), Cause: a.snapshot.AWSAuth().Title(),
				Position: p.Position, Grants: grants,
				Message: fmt.Sprintf("%s maps it to the user %q with the groups [%s]", p.Key, user.Name, strings.Join(p.Groups, ", "))})
		}
	}
	return findings
}

// withCloudRemedy replaces the remedies, which speak of RBAC objects, if the findings are about a grant of a cloud.
func withCloudRemedy(findings []*Finding, binding *snapshot.Binding) []*Finding {
	if binding.Cloud != "" {
		for _, finding := range findings {
			finding.Remedy = binding.Cloud + " grants this, so change it there. Remove the grant, or replace it with a smaller one or with an RBAC binding."
		}
	}
	return findings
}
