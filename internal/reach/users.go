package reach

import (
	"slices"
	"strconv"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

var (
	impersonates       = &move{route: route.Impersonate, clause: "impersonate {to}"}
	impersonatesMember = &move{route: route.Impersonate, clause: "impersonate a member of {to}"}
	approvesClient     = &move{route: route.Certificate, clause: "request and approve a client certificate for {to}"}
	approvesKubelet    = &move{route: route.NodeCertificate, clause: "request and approve a kubelet certificate for {to}"}
	joinsAsNode        = &move{route: route.NodeCertificate, clause: "request a kubelet certificate for {to}, which is approved automatically"}
	dropsCredential    = &move{route: route.Anonymous, clause: "send requests without credentials and so act as {to}", assumption: "the API server accepts anonymous requests"}
	mapsCloudRole      = &move{route: route.AWSAuth, clause: "map an AWS identity to {to} in ConfigMap kube-system/aws-auth",
		assumption: "the cluster authenticates through aws-auth"}
)

func (t *abilities) addImpersonation(s *snapshot.Snapshot) {
	verb := []string{"impersonate"}
	accounts := t.register(ability{requests: requests(verb, "serviceaccounts"), impersonation: true, linkGains: func(b *builder, from vertex, within scope) {
		b.impersonateAccounts(from, within, impersonates)
	}})
	users := t.register(ability{requests: requests(verb, "users"), impersonation: true, clusterWide: true, linkGains: func(b *builder, from vertex, within scope) {
		b.linkUsers(from, within.name, byImpersonation, impersonates)
	}})
	groups := t.register(ability{requests: requests(verb, "groups"), impersonation: true, clusterWide: true, names: namesLimitRole})
	t.inOneRequest(groups, users, &ability{impersonation: true, linkGains: (*builder).impersonateUsersInGroups})
	t.inOneRequest(groups, accounts, &ability{impersonation: true, linkGains: func(b *builder, from vertex, within scope) {
		b.linkGroups(from, within.role, byImpersonation, impersonatesMember, true)
	}})
	if s.Version.HasConstrainedImpersonation() {
		t.addConstrainedImpersonation(s)
	}
}

func (b *builder) impersonated(subject rbac.Subject) vertex {
	return b.identity(subject, byImpersonation)
}

// impersonateAccounts needs no account to exist, so any name gives a namespace's groups.
func (b *builder) impersonateAccounts(from vertex, within scope, how *move) {
	b.linkAccounts(from, within, how, "impersonated accounts", b.impersonated)
	for _, group := range b.groupsOfAccounts(within) {
		b.link(from, b.impersonated(group), how)
	}
}

// groupsOfAccounts returns the groups that an account in the scope would have, where no known account stands for them.
func (b *builder) groupsOfAccounts(within scope) []rbac.Subject {
	switch own := rbac.Group(rbac.GroupServiceAccounts + ":" + within.namespace); {
	case within.namespace == "":
		return lists.Filter(b.subjectsOf(rbac.KindGroup, ""), func(group rbac.Subject) bool {
			return group.Name == rbac.GroupServiceAccounts || strings.HasPrefix(group.Name, rbac.GroupServiceAccounts+":")
		})
	case b.knows(own):
		return []rbac.Subject{own}
	case within.name != "":
		return []rbac.Subject{rbac.Group(rbac.GroupServiceAccounts)}
	default:
		return nil
	}
}

// linkUsers links to the users of a name, or all. A node's name without its group is a plain user,
// with the bindings that name it and no NodeRestriction.
func (b *builder) linkUsers(from vertex, name string, as mode, how *move) {
	for _, user := range b.subjectsOf(rbac.KindUser, "") {
		if fits(name, user.Name) && !b.isOnlyInAWS(user) {
			b.link(from, b.identity(user, as), how)
		}
	}
	for _, node := range b.subjectsOf(rbac.KindNode, "") {
		if len(b.authorizer.AttachedTo(node)) > 0 && fits(name, node.Username()) {
			b.link(from, b.identity(rbac.Subject{Kind: rbac.KindUser, Name: node.Username()}, as), how)
		}
	}
}

func (b *builder) linkGroups(from vertex, name string, as mode, how *move, mastersToo bool) {
	if name != "" {
		if group := rbac.Group(name); mastersToo || group != masters {
			b.link(from, b.identity(group, as), how)
		}
		return
	}
	// Of all groups that are cluster-admin, a path should name the one that every cluster has.
	if mastersToo {
		b.link(from, b.identity(masters, as), how)
	}
	b.link(from, b.set(setKey{kind: "groups", name: strconv.Itoa(int(as))}, func(set vertex) {
		for _, group := range b.subjectsOf(rbac.KindGroup, "") {
			if group != masters {
				b.link(set, b.identity(group, as), emptyMove)
			}
		}
	}), how)
}

func (b *builder) linkKubelets(from vertex, node string, how *move) {
	if node == "" {
		b.link(from, b.anyKubelet(), how)
		return
	}
	b.link(from, b.identity(rbac.Node(node), asKubelet), how)
}

func (b *builder) impersonateUsersInGroups(from vertex, within scope) {
	user := rbac.FromUsername(within.name)
	if user.Kind == rbac.KindServiceAccount {
		return // The server checks such a name against serviceaccounts, not users.
	}
	isNode := user.Kind == rbac.KindNode
	if fits(within.role, rbac.GroupNodes) && (isNode || within.name == "") {
		b.linkKubelets(from, user.Name, impersonates)
	}
	if !isNode || within.role != rbac.GroupNodes {
		b.linkGroups(from, within.role, byImpersonation, impersonatesMember, true)
	}
}

// linkAnonymous lets everyone use what was added for those who present no credential.
func (b *builder) linkAnonymous() {
	anonymous := rbac.FromUsername(rbac.UserAnonymous)
	if slices.ContainsFunc(b.authorizer.Attachments(anonymous.User()), func(a access.Attachment) bool { return !a.Bound.Default }) {
		for _, everyone := range b.verticesOf(rbac.Group(rbac.GroupAuthenticated)) {
			b.link(everyone, b.identity(anonymous, withCredential), dropsCredential)
		}
	}
}

func (t *abilities) addCertificates() {
	const requestsResource = "certificatesigningrequests.certificates.k8s.io"
	signer := func(name string) *ability {
		return t.register(ability{requests: requests([]string{"approve"}, "signers.certificates.k8s.io"),
			names: namesIgnored, only: []string{name, "kubernetes.io/*"}, clusterWide: true})
	}
	toKubelets := func(how *move) *ability {
		return &ability{anywhere: true, linkGains: func(b *builder, from vertex, _ scope) { b.linkKubelets(from, "", how) }}
	}
	asking := t.register(ability{requests: requests(create, requestsResource), clusterWide: true})
	askingAsAnyNode := t.register(ability{requests: requests(create, requestsResource), clusterWide: true, notForKubelets: true})
	// The reply to a write of the approval contains the certificate, so no read is needed.
	approving := t.register(ability{requests: requests(write, requestsResource+"/approval"), clusterWide: true})

	clients := t.inOneRequest(signer("kubernetes.io/kube-apiserver-client"), approving, &ability{})
	t.inTwoRequests(clients, asking, &ability{anywhere: true, linkGains: (*builder).issueClientCertificates})
	nodes := t.inOneRequest(signer("kubernetes.io/kube-apiserver-client-kubelet"), approving, &ability{})
	t.inTwoRequests(nodes, askingAsAnyNode, toKubelets(approvesKubelet))

	joining := t.register(ability{requests: requests(create, requestsResource+"/nodeclient"), names: namesNotAllowed, clusterWide: true})
	collecting := t.register(ability{requests: requests(read, requestsResource), clusterWide: true})
	t.inTwoRequests(t.inOneRequest(joining, askingAsAnyNode, &ability{}), collecting, toKubelets(joinsAsNode))

	t.register(ability{requests: requests(write, "configmaps"), names: namesIgnored, only: []string{"aws-auth"}, linkGains: (*builder).mapCloudRoles})
}

// issueClientCertificates gives any name and any group but system:masters, which admission refuses.
func (b *builder) issueClientCertificates(from vertex, _ scope) {
	how := approvesClient
	if b.snapshot.Cluster != nil && strings.Contains(b.snapshot.Cluster.Version, "-eks-") {
		how = how.assuming("the signer issues client certificates, which the EKS signer does not do by default")
	}
	b.linkGroups(from, "", withCredential, how, false)
	b.linkUsers(from, "", withCredential, how)
	b.linkAccounts(from, scope{}, how, "account names", func(account rbac.Subject) vertex { return b.identity(account, withCredential) })
	b.linkKubelets(from, "", how)
}

func (b *builder) mapCloudRoles(from vertex, within scope) {
	if fits(within.namespace, snapshot.SystemNamespace) && b.snapshot.AWSAuth() != nil {
		b.link(from, b.identity(masters, withCredential), mapsCloudRole)
	}
}
