package risk

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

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
	if awsAuth := a.snapshot.ConfigMap(snapshot.SystemNamespace, "aws-auth"); awsAuth != nil {
		findings = append(findings, a.checkAWSAuth(awsAuth)...)
	}
	return findings
}

// awsMapping is an entry of aws-auth's mapRoles or mapUsers.
type awsMapping struct {
	Role     string   `yaml:"rolearn"`
	User     string   `yaml:"userarn"`
	Username string   `yaml:"username"`
	Groups   []string `yaml:"groups"`
}

// checkAWSAuth names each subject by its ARN, since many may share one user name.
func (a *auditor) checkAWSAuth(awsAuth *snapshot.ConfigMap) []*Finding {
	var findings []*Finding
	rule := ruleFor(awsAuthAdmin)
	for _, key := range snapshot.ConfigMapKeys[awsAuth.Name] {
		var mappings []awsMapping
		if err := yaml.Unmarshal([]byte(awsAuth.Data[key]), &mappings); err != nil {
			a.gaps = append(a.gaps, diag.GapAWSAuth.New(awsAuth.Position,
				"%s of %s is not a YAML list of mappings, so Leastwise cannot tell who can authenticate through it", key, awsAuth.Title()))
			continue
		}
		for _, mapping := range mappings {
			subject := rbac.Subject{Kind: rbac.KindUser, Name: cmp.Or(mapping.Role, mapping.User)}
			user := rbac.User{Name: cmp.Or(mapping.Username, subject.Name), Groups: append(mapping.Groups, rbac.GroupAuthenticated)}
			grants := a.authorizer.Authorize(user, rbac.AllResources.Request()).Grants
			if len(grants) == 0 || subject.Name == "" || slices.ContainsFunc(findings, func(f *Finding) bool { return f.Subject == subject }) {
				continue
			}
			findings = append(findings, &Finding{Rule: rule, Severity: rule.Severity, Subject: subject, Cause: awsAuth.Title(),
				Position: awsAuth.Position, Grants: grants,
				Message: fmt.Sprintf("%s maps it to the user %q with the groups [%s]", key, user.Name, strings.Join(mapping.Groups, ", "))})
		}
	}
	return findings
}
