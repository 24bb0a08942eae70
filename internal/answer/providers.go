package answer

import (
	"slices"

	"leastwise/internal/access"
	"leastwise/internal/origin"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/report"
	"leastwise/internal/snapshot"
)

// providerAdmins returns those among the standings whose every binding came with the cluster.
func providerAdmins(a *access.Authorizer, origins *origin.Index, standings []reach.Standing) (admins []report.ProviderAdmin) {
	for _, standing := range standings {
		if provider := providerOfAll(a, origins, standing.Subject); provider != "" {
			admins = append(admins, report.ProviderAdmin{Subject: standing.Subject, Provider: provider})
		}
	}
	return admins
}

func providerOfAll(a *access.Authorizer, origins *origin.Index, subject rbac.Subject) (provider string) {
	if origin.IsBroad(subject) || len(a.Snapshot.Memberships(subject)) > 0 {
		return ""
	}
	attachments := slices.DeleteFunc(slices.Clone(a.AttachedTo(subject)), access.Attachment.IsBuiltIn)
	for _, t := range attachments {
		if provider = origins.ProviderOf(t.Binding, subject); provider == "" {
			break
		}
	}
	return provider
}

func awsIdentities(s *snapshot.Snapshot) (subjects []rbac.Subject) {
	for _, principal := range s.Principals {
		if !principal.IsNode() {
			subjects = append(subjects, principal.Subject())
		}
	}
	return rbac.SortedSubjects(subjects)
}

func cloudGrants(s *snapshot.Snapshot) int {
	if s.Cloud == nil {
		return 0
	}
	return len(s.Cloud.Grants)
}
