package review

import (
	"cmp"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

const (
	// fewestPerSubject is the least that is worth asking about a subject. Where the limit does not
	// stretch that far for everyone, some are left out instead.
	fewestPerSubject = 6
	// powerfulPerRound is how many of the powerful requests are asked in each round.
	powerfulPerRound = 3
	// ownShare is how many times more questions go to the cluster's own subjects than to Kubernetes'.
	ownShare = 8
	// inventedName is a name or URL that nothing in the cluster should mention.
	inventedName = "leastwise-probe"
)

// powerful are the requests that matter most if another authorizer allows them, most telling first.
// Those in "default" are asked for an account's own namespace too.
var powerful = []rbac.Request{
	{Verb: "list", Resource: "secrets"},
	{Verb: "get", Resource: "secrets", Namespace: "kube-system"},
	{Verb: "create", Resource: "pods", Namespace: "kube-system"},
	{Verb: "list", Resource: "pods", Namespace: "default"},
	{Verb: "create", Group: rbac.APIGroup, Resource: "clusterrolebindings"},
	{Verb: "get", Resource: "secrets", Namespace: "default"},
	{Verb: "create", Resource: "pods/exec", Namespace: "default"},
	{Verb: "create", Resource: "serviceaccounts/token", Namespace: "kube-system"},
	{Verb: "impersonate", Resource: "users"},
	{Verb: "get", Resource: "nodes/proxy"},
	{Verb: "delete", Resource: "pods", Namespace: "default"},
	{Verb: "patch", Group: "apps", Resource: "deployments", Namespace: "default"},
	{Verb: "list", Resource: "secrets", Namespace: "default"},
	{Verb: "create", Resource: "pods", Namespace: "default"},
	{Verb: "get", Resource: "pods", Namespace: "default"},
	{Verb: "get", Resource: "configmaps", Namespace: "default"},
	{Verb: "list", Resource: "configmaps"},
	{Verb: "list", Resource: "nodes"},
	{Verb: "delete", Resource: "nodes"},
	{Verb: "delete", Resource: "namespaces"},
	{Verb: "escalate", Group: rbac.APIGroup, Resource: "clusterroles"},
	rbac.AllResources.Request(),
}

// Plan says which subjects to ask about, and how many questions.
type Plan struct {
	// Limit is the most questions to ask.
	Limit int
	// Named are asked about first.
	Named []Asker
	// Everyone adds each subject that the Snapshot knows, and one user that it does not.
	Everyone bool
}

// Questions picks what to ask. For each subject in turn: some powerful requests, one request that it is
// allowed, a variation of that request, and a random request. The same Snapshot and plan give the same
// questions. It also returns how many of the subjects the limit left out.
func Questions(a *access.Authorizer, plan Plan) (questions []Question, leftOut int) {
	askers := slices.Clone(plan.Named)
	if plan.Everyone {
		for _, subject := range everyone(a) {
			if !slices.ContainsFunc(plan.Named, func(named Asker) bool { return named.Subject == subject }) {
				askers = append(askers, Asker{subject, subject.User()})
			}
		}
	}
	kept := min(len(askers), max(1, plan.Limit/fewestPerSubject))
	askers, leftOut = askers[:kept], len(askers)-kept

	share := func(asker Asker) int {
		if isBuiltIn(a, asker.Subject) {
			return 1
		}
		return ownShare
	}
	shares := 0
	for _, asker := range askers {
		shares += share(asker)
	}
	least := min(fewestPerSubject, plan.Limit)
	spare := plan.Limit - least*len(askers)
	resources := slices.DeleteFunc(a.Snapshot.Catalog.All(), func(r snapshot.APIResource) bool { return r.Unserved || len(r.Verbs) == 0 })
	for _, asker := range askers {
		extra := spare * share(asker) / shares
		spare, shares = spare-extra, shares-share(asker)
		for _, request := range newSampler(a, resources, asker.Subject, asker.User).take(least + extra) {
			questions = append(questions, Question{asker, request})
		}
	}
	return questions, leftOut
}

// isBuiltIn reports whether Kubernetes binds the subject, and nobody else has.
func isBuiltIn(a *access.Authorizer, subject rbac.Subject) bool {
	attached := a.AttachedTo(subject)
	return len(attached) > 0 && !slices.ContainsFunc(attached, func(t access.Attachment) bool { return !t.Bound.Default })
}

// everyone orders subjects so that any first few are a fair sample: the cluster's own before
// Kubernetes', with the kinds taking turns.
func everyone(a *access.Authorizer) []rbac.Subject {
	subjects := append(slices.Clone(a.Subjects()), rbac.FromUsername(inventedName))
	subjects = slices.DeleteFunc(subjects, func(subject rbac.Subject) bool { return subject == rbac.Group(rbac.GroupMasters) })
	slices.SortStableFunc(subjects, func(x, y rbac.Subject) int { return cmp.Compare(seed(x), seed(y)) })
	turn, taken := map[rbac.Subject]int{}, map[rbac.SubjectKind]int{}
	for _, subject := range subjects {
		turn[subject] = len(subjects)
		if !isBuiltIn(a, subject) {
			turn[subject] = taken[subject.Kind]
			taken[subject.Kind]++
		}
	}
	slices.SortStableFunc(subjects, func(x, y rbac.Subject) int { return cmp.Compare(turn[x], turn[y]) })
	return subjects
}

func seed(subject rbac.Subject) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(subject.String())) // never fails
	return hash.Sum64()
}

// sampler makes up requests for one subject.
type sampler struct {
	authorizer *access.Authorizer
	resources  []snapshot.APIResource
	subject    rbac.Subject
	// held are its permissions, those that not everyone has first.
	held   []rbac.Permission
	random *rand.Rand
}

func newSampler(a *access.Authorizer, resources []snapshot.APIResource, subject rbac.Subject, user rbac.User) *sampler {
	s := &sampler{authorizer: a, resources: resources, subject: subject, random: rand.New(rand.NewPCG(seed(subject), 0))}
	holdings, anyone := a.Holdings(user), rbac.Group(rbac.GroupAuthenticated).User()
	s.random.Shuffle(len(holdings), func(i, j int) { holdings[i], holdings[j] = holdings[j], holdings[i] })
	var common []rbac.Permission
	for _, holding := range holdings {
		if a.Allowed(anyone, holding.Permission.Request()) {
			common = append(common, holding.Permission)
		} else {
			s.held = append(s.held, holding.Permission)
		}
	}
	s.held = append(s.held, common...)
	return s
}

// take returns count distinct requests, or fewer if the cluster offers no more.
func (s *sampler) take(count int) []rbac.Request {
	var requests []rbac.Request
	seen := map[rbac.Request]bool{}
	add := func(request rbac.Request) {
		if request = s.authorizer.Realistic(request); !seen[request] && len(requests) < count {
			seen[request] = true
			requests = append(requests, request)
		}
	}
	for i := 0; len(requests) < count && i < 4*count; i++ {
		for _, request := range powerful[min(powerfulPerRound*i, len(powerful)):min(powerfulPerRound*(i+1), len(powerful))] {
			add(request)
			if request.Namespace == "default" && s.subject.Namespace != "" {
				request.Namespace = s.subject.Namespace
				add(request)
			}
		}
		if i < len(s.held) {
			allowed := s.within(s.held[i])
			add(allowed)
			add(s.variation(allowed))
		}
		add(s.within(rbac.AllResources.In(rbac.InNamespace(s.namespace()))))
	}
	return requests
}

// within returns a request that the permission covers, with its wildcards filled in where it can.
func (s *sampler) within(permission rbac.Permission) rbac.Request {
	request := permission.Request()
	if permission.URL != "" {
		request.URL = strings.Replace(request.URL, rbac.Wildcard, inventedName, 1)
		request.Verb = strings.Replace(request.Verb, rbac.Wildcard, "get", 1)
		return request
	}
	if !permission.HasWildcard() {
		return request
	}
	var covered []rbac.Permission
	for _, resource := range s.resources {
		candidate := rbac.Permission{Verb: pick(s, resource.Verbs), Group: resource.Group, Resource: resource.Name}
		if both, ok := permission.Intersect(candidate); ok {
			covered = append(covered, both)
		}
	}
	if len(covered) == 0 {
		return request
	}
	return pick(s, covered).Request()
}

// variation changes one thing about a request.
func (s *sampler) variation(request rbac.Request) rbac.Request {
	if request.URL != "" {
		request.Verb = "post"
		return request
	}
	switch change := s.random.IntN(4); {
	case change == 0 && request.Name != "":
		request.Name = pick(s, []string{"", inventedName})
	case change <= 1 && request.Namespace != "":
		request.Namespace = pick(s, []string{"", s.namespace()})
	case change == 2 && strings.Contains(request.Resource, "/"):
		request.Resource = request.Permission().BaseResource()
	default:
		request.Verb = pick(s, slices.DeleteFunc(slices.Clone(rbac.StandardVerbs), func(verb string) bool { return verb == request.Verb }))
	}
	return request
}

func (s *sampler) namespace() string { return pick(s, s.authorizer.Snapshot.Namespaces).Name }

func pick[T any](s *sampler, from []T) T { return from[s.random.IntN(len(from))] }
