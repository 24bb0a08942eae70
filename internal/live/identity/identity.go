package identity

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"

	"leastwise/internal/rbac"
)

// Predicted is the Method of an Identity that no server has confirmed.
const Predicted = "the kubeconfig and flags alone"

// Identity is who a Connection is, and why.
type Identity struct {
	// Subject is zero where that cannot be told.
	Subject rbac.Subject
	Groups  []string
	// Method says how Subject was learned.
	Method string
	// GroupsKnown is false where there may be more groups than Groups.
	GroupsKnown bool
	// Credential is the one that the server uses.
	Credential Credential
	// ImpersonatedBy is the flag or kubeconfig user that asks to act as Subject, if one does.
	ImpersonatedBy string
	Ignored        []Ignored
	// Notes are other surprises in how the identity came about.
	Notes []string
}

// Ignored is a credential that is not used.
type Ignored struct {
	Credential
	Reason string
	// Command, after the program's name, presents this credential alone. $TOKEN in it means
	// the value of --token.
	Command string
}

// User returns the identity as an authorizer sees it.
func (i *Identity) User() rbac.User { return rbac.User{Name: i.Subject.Username(), Groups: i.Groups} }

// IgnoredFlags returns the credentials that were given by flag and are not used.
func (i *Identity) IgnoredFlags() []Ignored {
	return slices.DeleteFunc(slices.Clone(i.Ignored), func(ignored Ignored) bool { return !ignored.ByFlag })
}

// Predict works out the identity from the kubeconfig and flags alone. It takes it that the server
// trusts every credential that has not expired.
func (c *Connection) Predict() *Identity { return c.decide(c.credentials) }

// decide applies the server's rule: of the credentials that are sent, the first accepted one wins.
func (c *Connection) decide(credentials []Credential) *Identity {
	id := &Identity{Method: Predicted, Credential: Credential{Kind: None}, Ignored: []Ignored{}, Notes: c.shadowedUsers()}
	unauthorized := false
	for _, credential := range credentials {
		reason := cmp.Or(credential.unsent, credential.refused)
		switch {
		case reason == "" && id.Credential.Kind == None:
			id.Credential = credential
			continue
		case reason == "":
			reason = "the server accepts a valid client certificate first, and then ignores other credentials"
		case credential.unsent == "" && credential.Kind != Password:
			unauthorized = true
		}
		ignored := Ignored{Credential: credential, Reason: reason}
		if c.usesTLS() && credential.refused == "" {
			ignored.Command = c.flags.commandFor(credential)
		}
		id.Ignored = append(id.Ignored, ignored)
	}
	if c.flags.givenEmpty("token") {
		id.Ignored = append(id.Ignored, Ignored{Credential: Credential{Kind: Token, Source: "--token", ByFlag: true}, Reason: "it is empty"})
	}
	switch {
	case id.Credential.Kind != None:
		id.Subject, id.Groups = id.Credential.Subject, id.Credential.groups
	case !unauthorized: // a bad credential is a 401, never anonymous
		id.Subject, id.Groups = rbac.FromUsername(rbac.UserAnonymous), []string{rbac.GroupUnauthenticated}
	}
	c.impersonate(id)
	id.Groups, id.GroupsKnown = append([]string{}, id.Groups...), len(id.Groups) > 0
	return id
}

// impersonate applies --as and --as-group, and notes what they leave out.
func (c *Connection) impersonate(id *Identity) {
	as, flags := c.Config.Impersonate, c.flags.Overrides.AuthInfo
	if as.UserName == "" {
		if flags.Impersonate != "" {
			id.Ignored = append(id.Ignored, Ignored{
				Credential: Credential{Kind: Impersonation, Source: "--as", ByFlag: true, Subject: rbac.FromUsername(flags.Impersonate)},
				Reason:     "with no kubeconfig, inside a pod, kubectl does not impersonate",
			})
		}
		return
	}
	id.Subject, id.ImpersonatedBy = rbac.FromUsername(as.UserName), c.userSource
	if flags.Impersonate != "" {
		id.ImpersonatedBy = "--as"
	}
	id.Groups = impersonatedGroups(id.Subject, as.Groups)

	loseGroups := func(source string, groups []string, reason string) {
		lost := slices.DeleteFunc(slices.Clone(groups), func(group string) bool { return slices.Contains(id.Groups, group) })
		if len(lost) > 0 {
			id.Ignored = append(id.Ignored, Ignored{
				Credential: Credential{Kind: Groups, Source: source, Detail: strings.Join(lost, ", ")},
				Reason:     reason, Command: c.flags.commandAs(as.UserName, slices.Concat(as.Groups, lost)),
			})
		}
	}
	loseGroups(c.userSource, c.user.ImpersonateGroups, "--as-group replaces the kubeconfig's as-groups")
	switch id.Subject.Kind {
	case rbac.KindServiceAccount:
		loseGroups(id.Subject.String(), id.Subject.User().Groups, "an impersonated service account gets its usual groups only when you name no group")
	case rbac.KindNode:
		loseGroups(id.Subject.String(), []string{rbac.GroupNodes}, "impersonating a node's name does not add the group system:nodes, so the Node authorizer does not treat you as a node")
	}
	if flags.Impersonate != "" && len(flags.ImpersonateGroups) == 0 && len(as.Groups) > 0 {
		id.Notes = append(id.Notes, fmt.Sprintf("--as keeps the as-groups of %s: %s", c.userSource, strings.Join(as.Groups, ", ")))
	}
}

func impersonatedGroups(subject rbac.Subject, named []string) []string {
	if len(named) == 0 && subject.Kind == rbac.KindServiceAccount {
		return subject.User().Groups
	}
	implicit := rbac.GroupAuthenticated
	if subject.Username() == rbac.UserAnonymous {
		implicit = rbac.GroupUnauthenticated
	}
	if slices.Contains(named, implicit) || slices.Contains(named, rbac.GroupUnauthenticated) {
		return named
	}
	return append(slices.Clone(named), implicit)
}

// shadowedUsers notes the later files in KUBECONFIG that define the same user.
func (c *Connection) shadowedUsers() []string {
	notes := []string{}
	for _, path := range c.files {
		if path == c.user.LocationOfOrigin {
			continue
		}
		if file, err := clientcmd.LoadFromFile(path); err == nil && file.AuthInfos[c.userName] != nil {
			notes = append(notes, fmt.Sprintf("%s defines user %q too, but only the first definition in KUBECONFIG is used, and entries are not merged", path, c.userName))
		}
	}
	return notes
}
