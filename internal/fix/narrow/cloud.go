package narrow

import (
	"fmt"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// reportCloud is for a grant that no RBAC binding states for the subject.
func (sp *subjectPlanner) reportCloud(attachment access.Attachment) {
	if sp.grantsUnneeded(attachment) {
		message, remedy := whyNotStated(attachment)
		sp.reportLeftover(attachment.Binding, message, remedy)
	}
}

func whyNotStated(attachment access.Attachment) (message, remedy string) {
	if cloud := attachment.Binding.Cloud; cloud != "" {
		return cloud + " grants this, and fix changes only RBAC", "remove the grant in the cloud, or replace it with a smaller one"
	}
	return fmt.Sprintf("it binds %s, which is the name that this AWS identity signs in with", attachment.Bound.SignsInAs), "run fix for that subject"
}

// addAWSIdentities adds to the subjects each AWS identity that signs in as one of them, and so loses what that one loses.
func addAWSIdentities(subjects map[rbac.Subject]bool, s *snapshot.Snapshot) {
	for _, granted := range s.CloudBindings {
		for _, bound := range granted.Binding.Subjects {
			if !bound.SignsInAs.IsZero() && subjects[bound.SignsInAs] {
				subjects[bound.Subject] = true
			}
		}
	}
}
