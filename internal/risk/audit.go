package risk

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"leastwise/internal/access"
	"leastwise/internal/diag"
	"leastwise/internal/lists"
	"leastwise/internal/needs/check"
	"leastwise/internal/origin"
	"leastwise/internal/rbac"
	"leastwise/internal/reach"
	"leastwise/internal/snapshot"
)

// maxChokePoints is how many choke points an audit reports.
const maxChokePoints = 3

// Options hold what the user knows beyond the Snapshot. The zero Options are a plain audit.
type Options struct {
	// Evidence marks findings as needed, unused or unknown.
	Evidence    *check.Result
	Invariants  []Invariant
	Acceptances []Acceptance
	// Now is the time against which acceptances expire.
	Now time.Time
	// Baseline holds the findings that were open in an earlier audit.
	Baseline []BaselineFinding
	Installs origin.Choices
}

// Result is an audit.
type Result struct {
	// Findings are sorted: open ones first, then unused ones, then by severity.
	Findings []*Finding
	// Standings are those who are or can become cluster-admin, without Kubernetes' own identities.
	Standings        []reach.Standing
	ChokePoints      []reach.ChokePoint
	StaleAcceptances []StaleAcceptance
	// Resolved counts the findings of the baseline that are gone.
	Resolved int
	// Gaps and Warnings are the audit's own, without the Snapshot's.
	Gaps     []diag.Gap
	Warnings []diag.Warning
}

// auditor holds the state of one audit, or of one goroutine of it.
type auditor struct {
	authorizer *access.Authorizer
	snapshot   *snapshot.Snapshot
	graph      *reach.Graph
	matcher    *matcher
	// accountNamespaces lists, for each name, the namespaces that have an account of that name.
	accountNamespaces func() map[string][]string
	// aggregated marks the ClusterRoles whose rules another role aggregates.
	aggregated map[*snapshot.Role]bool
	// dangers and broadGrants hold what was found for one attachment, for the others that are like it.
	dangers     lists.Memo[dangerKey, dangers]
	seenRules   map[access.Rules]bool
	broadGrants lists.Memo[broadKey, broadGrant]
	defaults    lists.Memo[rbac.Subject, rbac.Set]
	gaps        []diag.Gap
	warnings    []diag.Warning
	usernames   lists.Memo[*Invariant, map[rbac.Subject][]rbac.Subject]
}

// Audit applies every rule to the authorizer's Snapshot, of which the graph must be too. It calls buildGraph once,
// and meanwhile applies the rules that need none. Kubernetes' default grants give no findings. It fails only if
// the context ends.
func Audit(ctx context.Context, authorizer *access.Authorizer, buildGraph func() *reach.Graph, options Options) (*Result, error) {
	a, result := newAuditor(authorizer, nil), &Result{}
	var beside sync.WaitGroup
	var graph *reach.Graph
	beside.Go(func() { graph = buildGraph() })
	tasks := lists.Map(slices.Collect(slices.Chunk(authorizer.Subjects(), subjectsPerTask)), func(subjects []rbac.Subject) *task { return &task{subjects: subjects} })
	runTasks(ctx, tasks, max(runtime.GOMAXPROCS(0)-1, 1), a, (*auditor).checkPermissions)
	ofRoles := a.checkRoles()
	beside.Wait()

	a.graph = graph
	defer beside.Wait()
	var graphGaps []diag.Gap
	beside.Go(func() { graphGaps = graph.Gaps(reach.ClusterAdmin) })
	beside.Go(func() {
		result.Standings = slices.DeleteFunc(graph.Standings(reach.ClusterAdmin), func(s reach.Standing) bool { return s.BuiltIn })
		result.ChokePoints = graph.ChokePoints(maxChokePoints)
	})
	runTasks(ctx, tasks, runtime.GOMAXPROCS(0), a, (*auditor).checkReach)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	findings := slices.Concat(lists.Map(tasks, func(t *task) []*Finding { return t.findings })...)
	findings = slices.Concat(findings, a.checkExposure(findings), ofRoles, a.checkAggregation(), a.checkAppliers(), a.checkCloud())
	findings = append(findings, a.checkMembers(findings)...)
	for i := range options.Invariants {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		findings = append(findings, a.checkInvariant(&options.Invariants[i])...)
	}
	for _, f := range findings {
		f.Status = diag.Open
	}
	markOrigins(findings, a.snapshot, origin.New(a.snapshot, options.Installs))
	if options.Evidence != nil {
		a.markUsage(findings, options.Evidence)
	}
	result.StaleAcceptances = accept(findings, options.Acceptances, options.Now)
	if len(options.Baseline) > 0 {
		result.Resolved = compareWithBaseline(findings, options.Baseline)
	}
	sortFindings(findings)
	unknownRoles := UnknownRoles(a.snapshot, nil)
	beside.Wait()
	result.Findings, result.Gaps, result.Warnings = findings, slices.Concat(unknownRoles, a.gaps, graphGaps), a.warnings
	return result, ctx.Err()
}

func newAuditor(authorizer *access.Authorizer, graph *reach.Graph) *auditor {
	a := &auditor{authorizer: authorizer, snapshot: authorizer.Snapshot, graph: graph, matcher: newMatcher(authorizer), seenRules: map[access.Rules]bool{}}
	a.accountNamespaces = sync.OnceValue(a.indexAccountNamespaces)
	return a
}

// subjectsPerTask is how many subjects a goroutine takes at a time.
const subjectsPerTask = 256

// task is the bindings of some subjects.
type task struct {
	subjects []rbac.Subject
	// byAttachment has what checkPermissions found, for each attachment that isAudited.
	byAttachment [][]*Finding
	findings     []*Finding
}

// runTasks gives each goroutine an auditor like the model. It stops early if the context ends.
func runTasks(ctx context.Context, tasks []*task, goroutines int, model *auditor, run func(*auditor, *task)) {
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range min(goroutines, len(tasks)) {
		workers.Go(func() {
			a := newAuditor(model.authorizer, model.graph)
			for i := int(taken.Add(1)) - 1; i < len(tasks) && ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
				run(a, tasks[i])
			}
		})
	}
	workers.Wait()
}

// isAudited leaves what an AWS identity has through its user name to the findings about that name.
func isAudited(t access.Attachment) bool {
	return t.Role != nil && !t.IsBuiltIn() && t.Bound.Subject != rbac.Group(rbac.GroupMasters) && t.Bound.SignsInAs.IsZero()
}

func (a *auditor) checkPermissions(t *task) {
	for _, subject := range t.subjects {
		for _, attachment := range a.authorizer.AttachedTo(subject) {
			if t.findings = appendFound(t.findings, a.checkMissingSubject(attachment)); isAudited(attachment) {
				t.byAttachment = append(t.byAttachment, a.checkRoleOf(attachment))
			}
		}
	}
}

func (a *auditor) checkReach(t *task) {
	for _, subject := range t.subjects {
		for _, attachment := range a.authorizer.AttachedTo(subject) {
			if isAudited(attachment) {
				t.findings, t.byAttachment = append(t.findings, a.checkAttachment(attachment, t.byAttachment[0])...), t.byAttachment[1:]
			}
		}
	}
	t.byAttachment = nil
}

func (a *auditor) checkRoles() []*Finding {
	a.aggregated = map[*snapshot.Role]bool{}
	for _, role := range snapshot.InNamespace(a.snapshot.Roles, "") {
		for _, rule := range role.Rules {
			a.aggregated[rule.From] = a.aggregated[rule.From] || rule.From != role
		}
	}
	bindings := make(map[*snapshot.Role][]*snapshot.Binding, len(a.snapshot.Roles))
	var findings []*Finding
	for _, binding := range a.snapshot.Bindings {
		role := a.snapshot.RoleOf(binding)
		if bindings[role] = append(bindings[role], binding); lacksRole(a.snapshot, binding) {
			findings = append(findings, a.checkMissingRole(binding))
		}
	}
	for _, role := range a.snapshot.Roles {
		dead := a.checkDeadRules(role, bindings[role])
		findings = appendFound(appendFound(findings, dead), a.checkCrossedGroups(role, bindings[role]))
		if dead == nil {
			findings = append(findings, a.checkDeadBindings(role, bindings[role])...)
		}
	}
	return findings
}

func appendFound(findings []*Finding, finding *Finding) []*Finding {
	if finding == nil {
		return findings
	}
	return append(findings, finding)
}
