package snapshot

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
)

// Principal is an AWS role or user that can sign in. Its subject is named by its ARN, since many may share one user name.
type Principal struct {
	ARN string `json:"arn"`
	// Username may have placeholders, such as {{SessionName}}.
	Username string   `json:"username,omitempty"`
	Groups   []string `json:"groups,omitempty"`
	diag.Position
	// Key is the key of aws-auth that maps it, or "" for an access entry.
	Key string `json:"-"`

	usernames rbac.Glob
}

// Subject returns the principal as a subject.
func (p *Principal) Subject() rbac.Subject { return rbac.Subject{Kind: rbac.KindUser, Name: p.ARN} }

// IsNode reports whether it is the role of nodes.
func (p *Principal) IsNode() bool { return rbac.FromUsername(p.Username).Kind == rbac.KindNode }

// AWSAuth returns the ConfigMap that maps AWS identities, or nil if the cluster uses none.
func (s *Snapshot) AWSAuth() *ConfigMap {
	if s.Cloud != nil && s.Cloud.IgnoresAWSAuth {
		return nil
	}
	return s.ConfigMap(SystemNamespace, "aws-auth")
}

// addPrincipals puts each in its groups. An access entry takes the place of a mapping in aws-auth.
func (s *Snapshot) addPrincipals() {
	if s.Cloud != nil {
		s.Principals = slices.Clone(s.Cloud.Principals)
	}
	hasEntry := lists.SetOf(lists.Map(s.Principals, func(p Principal) string { return withoutPath(p.ARN) }))
	s.Principals = append(s.Principals, lists.Filter(s.readAWSAuth(), func(p Principal) bool { return !hasEntry[withoutPath(p.ARN)] })...)
	if len(s.Principals) == 0 {
		return
	}
	placeholder := regexp.MustCompile(`\{\{\w+\}\}`)
	for i := range s.Principals {
		p, source := &s.Principals[i], "an EKS access entry"
		if p.Key != "" {
			source = "ConfigMap kube-system/aws-auth"
		}
		p.usernames = rbac.NewGlob(placeholder.ReplaceAllString(p.Username, "*"))
		for _, group := range p.Groups {
			// The subject group:system:nodes stands for a node's role, with the limits that kubelets have.
			if !p.IsNode() || !slices.Contains([]string{rbac.GroupNodes, "system:bootstrappers", "system:node-proxier"}, group) {
				s.Members = append(s.Members, Member{Subject: p.Subject(), Group: group, Source: source, Position: p.Position})
			}
		}
	}
	s.Members = sortedMembers(s.Members)
}

// withoutPath returns an ARN as aws-auth must write it.
func withoutPath(arn string) string {
	start, _, _ := strings.Cut(arn, "/")
	return strings.ToLower(start + arn[max(strings.LastIndex(arn, "/"), len(start)):])
}

func (s *Snapshot) readAWSAuth() (principals []Principal) {
	awsAuth := s.AWSAuth()
	if awsAuth == nil {
		return nil
	}
	for _, key := range ConfigMapKeys[awsAuth.Name] {
		// The authenticator ignores the case of these keys.
		var mappings []map[string]yaml.Node
		err := yaml.Unmarshal([]byte(awsAuth.Data[key]), &mappings)
		for _, mapping := range mappings {
			p := Principal{Key: key, Position: awsAuth.Position}
			fields := map[string]any{"rolearn": &p.ARN, "userarn": &p.ARN, "username": &p.Username, "groups": &p.Groups}
			for name, value := range mapping {
				if field := fields[strings.ToLower(name)]; field != nil {
					err = cmp.Or(err, value.Decode(field))
				}
			}
			if p.ARN != "" {
				principals = append(principals, p)
			}
		}
		if err != nil {
			s.Gaps = append(s.Gaps, diag.GapAWSAuth.New(awsAuth.Position,
				"%s of %s is not a YAML list of mappings, so Leastwise cannot tell who can authenticate through it", key, awsAuth.Title()))
		}
	}
	return principals
}

// bindUsernames gives each principal what RBAC gives to a user name that it can have. Whoever assumes a role chooses
// the name of the session.
func (s *Snapshot) bindUsernames() {
	named := lists.Filter(s.Principals, func(p Principal) bool { return p.Username != "" && p.Username != p.ARN && !p.IsNode() })
	if len(named) == 0 {
		return
	}
	var holders lists.Memo[rbac.Subject, []Principal]
	for _, binding := range s.Bindings {
		var subjects []BoundSubject
		for _, bound := range binding.Subjects {
			if bound.Subject.Kind == rbac.KindGroup {
				continue
			}
			for _, p := range holders.Get(bound.Subject, func() []Principal {
				return lists.Filter(named, func(p Principal) bool { return p.canBe(bound.Subject.Username()) })
			}) {
				subjects = append(subjects, BoundSubject{Subject: p.Subject(), Position: bound.Position, SignsInAs: bound.Subject})
			}
		}
		if len(subjects) > 0 {
			again := new(*binding)
			again.Subjects, again.Derived = subjects, true
			s.CloudBindings = append(s.CloudBindings, CloudBinding{again, s.RoleOf(binding)})
		}
	}
}

// canBe knows that no placeholder stands for a colon.
func (p *Principal) canBe(username string) bool {
	return p.usernames.Matches(username) && strings.Count(username, ":") == strings.Count(p.Username, ":")
}

// PrincipalsThatFit returns every principal that can sign in with a user name, as logs show it.
func (s *Snapshot) PrincipalsThatFit(username string) []rbac.Subject {
	named, anyName := s.principalsFor(username)
	return lists.Distinct(append(named, anyName...))
}

// PrincipalsBehind is PrincipalsThatFit, but has those that can choose any name only if no other fits.
func (s *Snapshot) PrincipalsBehind(username string) []rbac.Subject {
	named, anyName := s.principalsFor(username)
	if len(named) > 0 {
		return named
	}
	return anyName
}

// PrincipalBehind returns the one principal that signs in with a user name. It returns the zero Subject if there is
// none, or if the name does not tell which.
func (s *Snapshot) PrincipalBehind(username string) rbac.Subject {
	if named, _ := s.principalsFor(username); len(named) == 1 {
		return named[0]
	}
	return rbac.Subject{}
}

func (s *Snapshot) principalsFor(username string) (named, anyName []rbac.Subject) {
	for i := range s.Principals {
		switch p := &s.Principals[i]; {
		case username == "" || p.ARN == username:
			return nil, nil
		case p.IsNode() || !p.canBe(username) || slices.Contains(named, p.Subject()) || slices.Contains(anyName, p.Subject()):
		case strings.HasPrefix(p.Username, "{{"):
			anyName = append(anyName, p.Subject())
		default:
			named = append(named, p.Subject())
		}
	}
	return named, anyName
}
