// Package rbac holds the vocabulary of Kubernetes authorization (subjects, requests, rules and
// permissions) and Set, the one permission algebra that every analysis shares.
package rbac

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// SubjectKind is the prefix that a subject is written with.
type SubjectKind string

// The kinds of subject.
const (
	KindServiceAccount SubjectKind = "sa"
	KindUser           SubjectKind = "user"
	KindGroup          SubjectKind = "group"
	KindNode           SubjectKind = "node"
)

// Names that the API server gives a meaning to.
const (
	GroupAuthenticated   = "system:authenticated"
	GroupUnauthenticated = "system:unauthenticated"
	GroupMasters         = "system:masters"
	GroupNodes           = "system:nodes"
	GroupServiceAccounts = "system:serviceaccounts"
	UserAnonymous        = "system:anonymous"

	// ServiceAccountPrefix starts the user name of every service account.
	ServiceAccountPrefix = "system:serviceaccount:"
	nodePrefix           = "system:node:"
)

// Subject is someone who can have permissions. The zero Subject is nobody and prints as "".
type Subject struct {
	Kind      SubjectKind
	Namespace string // service accounts only
	Name      string
}

// ServiceAccount returns the subject for an account.
func ServiceAccount(namespace, name string) Subject {
	return Subject{Kind: KindServiceAccount, Namespace: namespace, Name: name}
}

// Group returns the subject for a group.
func Group(name string) Subject { return Subject{Kind: KindGroup, Name: name} }

// Node returns the subject for a node's kubelet.
func Node(name string) Subject { return Subject{Kind: KindNode, Name: name} }

// FromUsername returns the service account, node or plain user that a user name means.
func FromUsername(username string) Subject {
	if rest, ok := strings.CutPrefix(username, ServiceAccountPrefix); ok {
		namespace, name, _ := strings.Cut(rest, ":")
		if namespace != "" && name != "" && !strings.Contains(name, ":") && !strings.Contains(rest, "/") {
			return ServiceAccount(namespace, name)
		}
	}
	if name, ok := strings.CutPrefix(username, nodePrefix); ok && name != "" {
		return Node(name)
	}
	return Subject{Kind: KindUser, Name: username}
}

// ParseSubject reads sa:NAMESPACE/NAME, user:NAME, group:NAME, node:NAME and Kubernetes' own
// system: spellings.
func ParseSubject(text string) (Subject, error) {
	prefix, rest, _ := strings.Cut(text, ":")
	if rest != "" {
		switch strings.ToLower(prefix) {
		case "sa", "serviceaccount":
			namespace, name, found := strings.Cut(rest, "/")
			if !found {
				namespace, name, _ = strings.Cut(rest, ":")
			}
			if namespace == "" || name == "" || strings.ContainsAny(namespace+name, "/:") {
				return Subject{}, fmt.Errorf("%q is not a service account: write sa:NAMESPACE/NAME", text)
			}
			return ServiceAccount(namespace, name), nil
		case "user":
			return FromUsername(rest), nil
		case "group":
			return Group(rest), nil
		case "node":
			return Node(rest), nil
		case "system":
			if isBuiltInGroup(text) {
				return Group(text), nil
			}
			return FromUsername(text), nil
		}
	}
	return Subject{}, fmt.Errorf("%q is not a subject: write sa:NAMESPACE/NAME, user:NAME, group:NAME or node:NAME", text)
}

func isBuiltInGroup(name string) bool {
	switch name {
	case GroupAuthenticated, GroupUnauthenticated, GroupMasters, GroupNodes, "system:monitoring":
		return true
	}
	return slices.ContainsFunc([]string{GroupServiceAccounts, "system:bootstrappers"}, func(family string) bool {
		return name == family || strings.HasPrefix(name, family+":")
	})
}

// IsZero reports whether s is nobody.
func (s Subject) IsZero() bool { return s == Subject{} }

// IsEveryone reports whether s is a group that nobody is put into: all users who have signed in,
// all who have not, or all service accounts.
func (s Subject) IsEveryone() bool {
	return s == Group(GroupAuthenticated) || s == Group(GroupUnauthenticated) || s == Group(GroupServiceAccounts)
}

// IsKubelet reports whether s is a node, or the group of all nodes.
func (s Subject) IsKubelet() bool { return s.Kind == KindNode || s == Group(GroupNodes) }

// IsPeople reports whether the subject is a user or a group that Kubernetes itself does not name.
func (s Subject) IsPeople() bool {
	return (s.Kind == KindUser || s.Kind == KindGroup) && !strings.HasPrefix(s.Name, "system:")
}

func (s Subject) String() string {
	switch s.Kind {
	case "":
		return ""
	case KindServiceAccount:
		return "sa:" + s.Namespace + "/" + s.Name
	default:
		return string(s.Kind) + ":" + s.Name
	}
}

// MarshalText writes the subject as String does.
func (s Subject) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (s *Subject) UnmarshalText(text []byte) (err error) {
	*s = Subject{}
	if len(text) > 0 {
		*s, err = ParseSubject(string(text))
	}
	return err
}

// Compare orders subjects by kind, namespace and name.
func (s Subject) Compare(other Subject) int {
	if s.Kind != other.Kind {
		return strings.Compare(string(s.Kind), string(other.Kind))
	}
	return cmp.Or(strings.Compare(s.Namespace, other.Namespace), strings.Compare(s.Name, other.Name))
}

// Username is the name that the API server knows s by, or "" for a group.
func (s Subject) Username() string {
	switch s.Kind {
	case KindServiceAccount:
		return ServiceAccountPrefix + s.Namespace + ":" + s.Name
	case KindNode:
		return nodePrefix + s.Name
	case KindUser:
		return s.Name
	default:
		return ""
	}
}

// User is who makes a request: a name and exactly these groups.
type User struct {
	Name   string
	Groups []string
}

// User returns s as it would be after authenticating, with any extra groups. For a group, that is
// a member with no name.
func (s Subject) User(extraGroups ...string) User {
	name, groups := s.Username(), make([]string, 0, 3+len(extraGroups))
	switch s.Kind {
	case KindServiceAccount:
		groups = append(groups, GroupServiceAccounts, GroupServiceAccounts+":"+s.Namespace)
	case KindNode:
		groups = append(groups, GroupNodes)
	case KindGroup:
		groups = append(groups, s.Name)
		if strings.HasPrefix(s.Name, GroupServiceAccounts+":") {
			groups = append(groups, GroupServiceAccounts)
		}
	}
	implicit := GroupAuthenticated
	if name == UserAnonymous || s == Group(GroupUnauthenticated) || slices.Contains(extraGroups, GroupUnauthenticated) {
		implicit = GroupUnauthenticated
	}
	for _, group := range append([]string{implicit}, extraGroups...) {
		if !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	return User{Name: name, Groups: slices.Clip(groups)}
}

// InGroup reports whether u carries the group.
func (u User) InGroup(group string) bool { return slices.Contains(u.Groups, group) }

// NodeName returns the node that u is. That takes both the name and the group system:nodes.
func (u User) NodeName() (string, bool) {
	name, ok := strings.CutPrefix(u.Name, nodePrefix)
	return name, ok && name != "" && u.InGroup(GroupNodes)
}

// SortedSubjects returns each subject of the lists once, in order. It does not change them.
func SortedSubjects(lists ...[]Subject) []Subject {
	all := slices.Concat(lists...)
	slices.SortFunc(all, Subject.Compare)
	return slices.Compact(all)
}
