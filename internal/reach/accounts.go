package reach

import (
	"slices"
	"strings"

	"leastwise/internal/rbac"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

var (
	mintsToken         = &move{route: route.MintToken, clause: "request a token for {to}"}
	createsAccount     = &move{clause: "create the missing service account"}
	createsNamespace   = &move{clause: "create the missing namespace"}
	readsToken         = &move{route: route.ReadTokenSecret, clause: "read the token of {to} from Secret {object}"}
	deletesToken       = &move{route: route.ReadTokenSecret, clause: "delete Secret {object}, which has a finalizer, and read the token of {to} in the response"}
	createsTokenSecret = &move{route: route.WriteTokenSecret, clause: "create a token Secret for {to} and read the Secret after Kubernetes adds the token"}
	replacesSecret     = &move{route: route.WriteTokenSecret, clause: "replace Secret {object} with a token Secret for {to} and read the Secret after Kubernetes adds the token"}
	retargetsToken     = &move{route: route.WriteTokenSecret, clause: "change the service account of token Secret {object} to {to} and read the Secret after Kubernetes adds the new token"}
	writesBootstrap    = &move{route: route.BootstrapToken, clause: "create a bootstrap token that authenticates as {to}",
		assumption: "the API server accepts bootstrap tokens"}
)

const tokenResource = "serviceaccounts/token"

// mintToken returns the ability to request a token, which is the first on its resource.
func (t *abilities) mintToken() *ability { return t.grantable[t.byResource[tokenResource][0]] }

func (t *abilities) addAccounts() {
	t.register(ability{requests: requests(create, tokenResource), linkGains: func(b *builder, from vertex, within scope) {
		b.linkTokens(from, within, mintsToken)
	}})
	t.createNamespace = t.register(ability{requests: requests(create, "namespaces"), clusterWide: true, names: namesIgnored})
	t.register(ability{requests: requests(create, "serviceaccounts"), linkGains: (*builder).createAccounts})
}

// exists reports whether an account can have a token. Files may leave out one that a workload runs as.
func (b *builder) exists(account rbac.Subject) bool {
	return b.snapshot.ServiceAccount(account) != nil || b.snapshot.Unlisted("serviceaccounts", account.Namespace) ||
		slices.ContainsFunc(b.snapshot.WorkloadsAs(account), func(w *snapshot.Workload) bool { return !w.Live })
}

// token returns the account or, if that does not exist, the waypoint from which creating it leads there.
func (b *builder) token(account rbac.Subject) vertex {
	if account != b.latest.account {
		token, absent := b.absent[account]
		if !absent {
			token = b.identity(account, withCredential)
		}
		b.latest.account, b.latest.token = account, token
	}
	return b.latest.token
}

// linkTokens links to the accounts in a scope, for a route that gets a token of each.
func (b *builder) linkTokens(from vertex, within scope, how *move) {
	b.linkAccounts(from, within, how, "tokens", b.token)
}

func (b *builder) createAccounts(from vertex, within scope) {
	for _, account := range b.subjectsOf(rbac.KindServiceAccount, within.namespace) {
		if b.absent[account] == noVertex || !fits(within.name, account.Name) {
			continue
		}
		creates := from
		if b.snapshot.Namespace(account.Namespace) == nil {
			creates = b.addVertex(vertexInfo{})
			b.join(b.capability(b.known.createNamespace, scope{}), from, creates, createsNamespace)
		}
		created := b.addVertex(vertexInfo{})
		b.link(creates, created, createsAccount)
		b.join(created, b.token(account), b.identity(account, withCredential), emptyMove)
	}
}

func (t *abilities) addSecrets() {
	// The responses to a patch and to a deletecollection also contain the Secret.
	reading := requests(slices.Concat(read, []string{"patch", "deletecollection"}), "secrets")
	deleting := requests([]string{"delete"}, "secrets")
	t.readSecret = t.register(ability{requests: reading, hasTargets: (*builder).hasTokenSecrets, linkGains: func(b *builder, from vertex, within scope) {
		b.readTokenSecrets(from, within, readsToken)
	}})
	removing := t.register(ability{requests: deleting, linkGains: func(b *builder, from vertex, within scope) {
		b.readTokenSecrets(from, within, deletesToken)
	}})

	// Whoever writes a Secret can give it a finalizer, and then a delete reads it.
	readBack := t.register(ability{requests: slices.Concat(reading, deleting)})
	creating := t.register(ability{requests: requests(create, "secrets"), linkGains: (*builder).createBootstrapToken})
	writing := t.register(ability{requests: requests(write, "secrets"), hasTargets: (*builder).hasTokenSecrets})
	forging := t.inTwoRequests(creating, readBack, &ability{linkGains: (*builder).createTokenSecret})
	t.inTwoRequests(forging, removing, &ability{
		hasTargets: func(_ *builder, within scope) bool { return within.name != "" },
		linkGains: func(b *builder, from vertex, within scope) {
			b.linkTokens(from, scope{namespace: within.namespace}, replacesSecret.about(within.name))
		},
	})
	t.inTwoRequests(writing, readBack, &ability{linkGains: (*builder).retargetTokenSecrets})
}

func (b *builder) tokenSecrets(covered scope) []*snapshot.TokenSecret {
	var found []*snapshot.TokenSecret
	for _, secret := range within(b.snapshot.TokenSecrets, covered.namespace, snapshot.InNamespace) {
		if covered.covers(secret.Ref()) {
			found = append(found, secret)
		}
	}
	return found
}

func (b *builder) hasTokenSecrets(covered scope) bool { return len(b.tokenSecrets(covered)) > 0 }

// accountOf returns the identity that a token Secret authenticates as, if any.
func (b *builder) accountOf(secret *snapshot.TokenSecret) vertex {
	account := rbac.ServiceAccount(secret.Namespace, secret.ServiceAccount)
	if _, cleanedUp := secret.Labels["kubernetes.io/legacy-token-invalid-since"]; cleanedUp || !b.exists(account) {
		return noVertex
	}
	return b.identity(account, withCredential)
}

func (b *builder) readTokenSecrets(from vertex, within scope, how *move) {
	for _, secret := range b.tokenSecrets(within) {
		if how != deletesToken || secret.Finalized {
			b.link(from, b.accountOf(secret), how.throughSecret(secret))
		}
	}
}

func (b *builder) createTokenSecret(from vertex, within scope) {
	how := createsTokenSecret
	if within.name != "" {
		// A Secret's type cannot change, so the one name that it may use must be free.
		if name := (snapshot.Ref{Namespace: within.namespace, Name: within.name}); b.snapshot.HasSecret(name) {
			b.addDetour(Support{Kind: TokenSecret, Object: name}, from)
			return
		}
		how = how.assuming("no Secret named " + within.name + " exists there yet")
	}
	b.linkTokens(from, scope{namespace: within.namespace}, how)
}

func (b *builder) retargetTokenSecrets(from vertex, within scope) {
	for _, secret := range b.tokenSecrets(within) {
		b.linkTokens(from, scope{namespace: secret.Namespace}, retargetsToken.throughSecret(secret))
	}
}

func (b *builder) createBootstrapToken(from vertex, within scope) {
	id, named := strings.CutPrefix(within.name, "bootstrap-token-")
	if !fits(within.namespace, snapshot.SystemNamespace) || within.name != "" && !named {
		return
	}
	for _, group := range b.subjectsOf(rbac.KindGroup, "") {
		if group.Name == "system:bootstrappers" || strings.HasPrefix(group.Name, "system:bootstrappers:") {
			b.link(from, b.identity(group, withCredential), writesBootstrap)
		}
	}
	for _, user := range b.subjectsOf(rbac.KindUser, "") {
		if userID, ok := strings.CutPrefix(user.Name, "system:bootstrap:"); ok && fits(id, userID) {
			b.link(from, b.identity(user, withCredential), writesBootstrap)
		}
	}
}
