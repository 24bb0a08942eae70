package check_test

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"leastwise/internal/diag"
	"leastwise/internal/needs"
	"leastwise/internal/needs/check"
	"leastwise/internal/snapshot"
	"leastwise/internal/test/seeded"
)

const roles = "roles.rbac.authorization.k8s.io"

var elect = needs.Condition{Kind: needs.OnFlag, Name: "leader-elect", Value: "true"}

func TestVerdicts(t *testing.T) {
	own := workload("operator", "example.com/widgets:v1")
	withoutReads := logged(needs.LogGKE, "delete pods")
	withoutReads.Logs[0].HasReads = false
	applier := source("list pods")
	applier.Programs[0].Applier = true
	for name, test := range map[string]struct {
		evidence  []needs.Profile
		trustLog  bool
		workloads []*snapshot.Workload
		// granted defaults to the permissions in the other three lists.
		granted, needed, unknown, unused []string
	}{
		"source": {evidence: list(source("list,watch pods")),
			needed: list("get,list,watch pods"), unused: list("delete pods", "get secrets", "get pods/log")},
		"an optional feature": {evidence: list(when(elect, source("update leases.coordination.k8s.io@?"))),
			needed: list("update leases.coordination.k8s.io@shop"), unknown: list("update leases.coordination.k8s.io@elsewhere"),
			unused: list("delete leases.coordination.k8s.io@elsewhere")},
		"a gap keeps only what it concerns": {evidence: list(source("list pods"), gap(diag.Gap{Program: programPath}, "patch,list *.*")),
			unknown: list("get,list,patch secrets"), unused: list("create,delete secrets")},
		"source that did not load": {evidence: list(source("list pods"), gap(diag.Gap{Unreadable: true})), unknown: list("delete secrets")},
		"an applier":               {evidence: list(applier), unknown: list("delete secrets")},
		"what source cannot see": {evidence: list(source("list pods")),
			unknown: list("use securitycontextconstraints.security.openshift.io", "get nodes/metrics", "get /metrics", "approve-order orders.example.com"),
			unused:  list("escalate "+roles, "impersonate users", "update pods/finalizers")},
		"a plural that is a guess": {evidence: list(source("list cactuses.garden.example", "list widgets.example.com")),
			unknown: list("list cactus.garden.example"), unused: list("delete cactus.garden.example", "list cactusbeds.garden.example", "list widget.example.com")},
		"writing roles": {evidence: list(source("create " + roles)), unknown: list("escalate " + roles), unused: list("bind " + roles)},
		"a wildcard hides nothing from source": {evidence: list(source("list pods")), granted: list("* *.*"),
			needed: list("list pods"), unused: list("get nodes/proxy", "impersonate users")},
		"another program with the same account": {evidence: list(source("list pods")),
			workloads: list(own, workload("operator", "example.com/cleaner")), unknown: list("delete secrets")},
		"another program in the same image": {evidence: list(source("list pods")),
			workloads: list(own, workload("operator", "example.com/widgets:v2", "/bin/cleaner")), unknown: list("delete secrets")},
		"another program behind a shell": {evidence: list(source("list pods")),
			workloads: list(own, workload("operator", "example.com/widgets:v2", "sh", "-c", "/bin/kubectl get secrets")), unknown: list("delete secrets")},
		"a script": {evidence: list(source("list pods")),
			workloads: list(workload("operator", "example.com/widgets:v1", "sh", "-c", "kubectl get secrets; /manager")), unknown: list("delete secrets")},
		"which a trusted log can speak for": {evidence: list(source("list pods"), logged(needs.LogAPIServer, "delete pods")), trustLog: true,
			workloads: list(own, workload("operator", "example.com/cleaner")), needed: list("delete pods"), unused: list("delete secrets")},
		"a known sidecar": {evidence: list(source("list pods")), workloads: list(own, workload("operator", "example.com/kube-rbac-proxy:v1")),
			unknown: list("create tokenreviews.authentication.k8s.io"), unused: list("delete secrets")},
		"source and log together": {evidence: list(source("list pods"), logged(needs.LogAPIServer, "delete secrets"), gap(diag.Gap{Kind: diag.GapLogCut, Unreadable: true})),
			needed: list("list pods", "delete secrets"), unused: list("delete pods")},

		"a log alone":    {evidence: list(logged(needs.LogAPIServer, "list pods")), needed: list("get,list pods"), unknown: list("delete secrets")},
		"a trusted log":  {evidence: list(logged(needs.LogAPIServer, "list pods")), trustLog: true, unused: list("delete secrets", "create events", "watch pods")},
		"a damaged log":  {evidence: list(logged(needs.LogAPIServer, "list pods"), gap(diag.Gap{Kind: diag.GapLogCorrupt, Unreadable: true})), trustLog: true, unknown: list("delete secrets")},
		"a denied list":  {evidence: list(denied("list secrets")), trustLog: true, needed: list("list secrets"), unknown: list("watch secrets")},
		"EKS":            {evidence: list(logged(needs.LogEKS, "list pods")), trustLog: true, unknown: list("create,patch events"), unused: list("delete pods")},
		"AKS, for admin": {evidence: list(logged(needs.LogAKSAdmin, "delete pods")), trustLog: true, unknown: list("get,list secrets"), unused: list("delete secrets")},
		"no reads":       {evidence: list(withoutReads), trustLog: true, unknown: list("get,list,watch secrets"), unused: list("delete secrets")},
		"what no log shows": {evidence: list(logged(needs.LogAPIServer, "watch pods", "patch services", "get pods/exec")), trustLog: true,
			unknown: list("list pods", "create,delete services", "create pods/exec", "update widgets.example.com/finalizers", "bind,escalate "+roles, "impersonate users",
				"get nodes/proxy", "approve signers.certificates.k8s.io", "create certificatesigningrequests.certificates.k8s.io/nodeclient"),
			unused: list("create,delete pods")},
		"a wildcard's untraced rights": {evidence: list(logged(needs.LogAPIServer, "list pods")), trustLog: true, granted: list("* *.*"),
			unknown: list("get nodes/proxy"), unused: list("escalate "+roles, "impersonate users", "update pods/finalizers")},
		"rights held to pass them on": {evidence: list(logged(needs.LogAPIServer, "create "+roles+"@shop")), trustLog: true,
			unknown: list("get secrets@shop"), unused: list("get secrets@elsewhere")},
		"escalate in place of them": {evidence: list(logged(needs.LogAPIServer, "create "+roles+"@shop")), trustLog: true,
			unknown: list("escalate " + roles + "@shop"), unused: list("get secrets@shop")},
		"a logged update": {evidence: list(logged(needs.LogAPIServer, "update endpoints@shop", "update secrets@shop")), trustLog: true,
			unknown: list("create endpoints@shop"), unused: list("create secrets@shop", "create endpoints@elsewhere")},
		"an update in GKE's log": {evidence: list(logged(needs.LogGKE, "update secrets@shop")), trustLog: true, unknown: list("create secrets@shop")},
		"a service account is not a node": {evidence: list(logged(needs.LogAPIServer, "create serviceaccounts/token@shop")), trustLog: true,
			granted: list("* *"), unused: list("request-serviceaccounts-token-audience vault@shop")},
	} {
		t.Run(name, func(t *testing.T) {
			granted := test.granted
			if granted == nil {
				granted = slices.Concat(test.needed, test.unknown, test.unused)
			}
			u := usageOf(t, install(permissions(granted...), test.workloads...), test.trustLog, test.evidence...)
			for want, texts := range map[needs.Status][]string{needs.Needed: test.needed, needs.Unknown: test.unknown, needs.Unused: test.unused} {
				for _, p := range permissions(texts...) {
					if got := u.Verdict(p); got.Status != want || got.Reason == "" || u.Keep.Contains(p) == (want == needs.Unused) {
						t.Errorf("%s: got %+v, want %s", p, got, want)
					}
				}
			}
		})
	}
}

func TestTheNarrowerPartOfAGrant(t *testing.T) {
	named := workload("operator", "example.com/widgets:v1", "/manager", "--watch-namespaces=a,b")
	everywhere := workload("operator", "example.com/widgets:v1")
	everywhere.Pod.Containers[0].Namespaces = map[string]string{"WATCH_NAMESPACE": ""}
	for _, test := range []struct {
		evidence  []needs.Profile
		workloads []*snapshot.Workload
		want      string
	}{
		{list(source("get secrets@?")), nil, "[get secrets in shop]"},
		{list(source("get secrets@?")), list(named), "[get secrets in a get secrets in b get secrets in shop]"},
		{list(source("get secrets@?")), list(everywhere), "[]"},
		{list(source("get secrets@?#tls"), logged(needs.LogAPIServer, "get secrets@shop#tls")), nil, "[get secrets named tls in shop]"},
		{list(source("get secrets@?#tls"), logged(needs.LogAPIServer, "get secrets@shop#other")), nil, "[get secrets in shop]"},
		{list(logged(needs.LogAPIServer, "get secrets@shop#tls")), nil, "[get secrets in shop]"},
		{list(logged(needs.LogAPIServer, "get secrets@a", "watch nodes")), nil, "[get secrets in a]"},
		{list(logged(needs.LogAPIServer, "get secrets@a", "watch pods")), nil, "[]"},
		{list(logged(needs.LogAPIServer, "get secrets@shop", "watch pods", "patch pods@shop")), nil, "[get secrets in shop]"},
		{list(logged(needs.LogAPIServer, "get secrets@shop", "watch widgets.example.com", "patch widgets.example.com/status@shop")), nil, "[]"},
	} {
		granted := permissions("get secrets")
		verdict := usageOf(t, install(granted, test.workloads...), true, test.evidence...).Verdict(granted[0])
		if got := fmt.Sprint(verdict.Narrower.Slice()); got != test.want || verdict.Status != needs.Needed {
			t.Errorf("got %s %s, want %s", verdict.Status, got, test.want)
		}
	}
}

func TestJudgementsFollowWildcardsAndLeaveOutDefaults(t *testing.T) {
	u := usageOf(t, install(permissions("* *.example.com", "get /version")), false, source("list,watch,patch widgets.example.com"))
	var unused []string
	for _, j := range judgements(u) {
		if j.Status != needs.Needed {
			unused = append(unused, j.Permission.Verb+" "+j.Permission.Target())
		}
	}
	expect(t, unused, "create widgets.example.com", "update widgets.example.com", "delete widgets.example.com", "deletecollection widgets.example.com")
}

func TestMissing(t *testing.T) {
	electing := list(workload("operator", "example.com/widgets:v1", "/manager", "--leader-elect"))
	for name, test := range map[string]struct {
		granted   []string
		evidence  []needs.Profile
		workloads []*snapshot.Workload
		want      []string
	}{
		"a cache wider than the grant": {list("list secrets@shop"), list(source("list secrets")), nil,
			list("list secrets cluster-wide||it is granted only in shop|confine the cache")},
		"a verb": {list("get,list pods"), list(source("list,watch pods")), nil, list("watch pods cluster-wide||only get, list are granted on pods|confine the cache")},
		"another group": {list("create events"), list(source("create events.events.k8s.io")), nil,
			list(`create events.events.k8s.io cluster-wide||the rules name events in the API group "", not "events.k8s.io"|`)},
		"a condition":   {nil, list(when(elect, source("get pods@?"))), nil, list("get pods in shop|--leader-elect=true|no rule grants anything on pods|")},
		"a settled one": {nil, list(when(elect, source("get pods@?"))), electing, list("get pods in shop||no rule grants anything on pods|")},
		"a namespace that the workload names": {list("get pods@a"), list(source("get pods@?")),
			list(workload("operator", "example.com/widgets:v1", "/manager", "--namespace", "a")), nil},
		"a name known at run time": {list("get,list pods@shop#a"), list(source("get,list pods@shop")), nil, list(
			"list pods in shop||it is granted only for the name a in shop|confine the cache",
			"get pods in shop|it asks for an object other than a|it is granted only for the name a in shop|confine the cache")},
		"logged names that are granted": {list("get pods@shop#a"), list(logged(needs.LogAPIServer, "get pods@shop#a", "get /version")), nil, nil},
		"a logged name that is not": {list("get pods@shop#a"), list(logged(needs.LogAPIServer, "get pods@shop#b")), nil,
			list("get pods in shop||it is granted only for the name a in shop|")},
		"a denial":               {nil, list(denied("get nodes")), nil, list("get nodes cluster-wide||no rule grants anything on nodes|")},
		"a denial since granted": {list("get nodes"), list(denied("get nodes")), nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, m := range usageOf(t, install(permissions(test.granted...), test.workloads...), false, test.evidence...).Missing() {
				got = append(got, fmt.Sprintf("%s|%s|%s|%s", m.Permission, m.When, m.Reason, m.Unlock))
			}
			expect(t, got, test.want...)
		})
	}
}

func TestADenialIsTracedToItsConditionalCall(t *testing.T) {
	missing := usageOf(t, install(nil), false, when(elect, source("get pods")), denied("get pods")).Missing()
	if len(missing) != 1 || missing[0].When != "" || !missing[0].Denied || len(missing[0].Evidence) != 2 {
		t.Errorf("got %+v", missing)
	}
}

func TestKeepCoversNeedsGrantsNothingAndIsStable(t *testing.T) {
	texts := func(verbs, targets, scopes []string) *rapid.Generator[[]string] {
		return rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string {
			return rapid.SampledFrom(verbs).Draw(t, "verb") + " " + rapid.SampledFrom(targets).Draw(t, "target") + rapid.SampledFrom(scopes).Draw(t, "scope")
		}), 1, 6)
	}
	verbs, targets := list("get", "list", "watch", "patch", "create", "delete"), list("pods", "pods/exec", "secrets", roles)
	seeded.Check(t, func(r *rapid.T) {
		granted := permissions(texts(append(list("*", "escalate"), verbs...), append(list("*", "*.*"), targets...), list("", "@shop", "@a", "@shop#x")).Draw(r, "granted")...)
		evidence := source(texts(verbs, targets, list("", "@?", "@a", "@?#x")).Draw(r, "source")...)
		if rapid.Bool().Draw(r, "log") {
			evidence = logged(needs.LogEKS, texts(verbs, targets, list("", "@shop", "@shop#x")).Draw(r, "log")...)
		}
		u := usageOf(t, install(granted), true, evidence)
		if !u.Granted.ContainsAll(u.Keep) || !u.Keep.ContainsAll(u.Granted.Intersect(needs.Permissions(u.Needs))) {
			r.Fatalf("granted %v, keep %v", u.Granted, u.Keep)
		}
		for _, j := range judgements(u) {
			if j.Status == needs.Unused && needs.Permissions(u.Needs).Overlaps(j.Permission) {
				r.Fatalf("%s is needed", j.Permission)
			}
		}
		narrowed := u.Keep.Difference(usageOf(t, install(nil), false, source()).Used)
		if again := usageOf(t, install(narrowed.Slice()), true, evidence); !again.Keep.Equal(again.Granted) {
			r.Fatalf("a second pass would drop %v", again.Granted.Difference(again.Keep))
		}
	})
}

func TestVariablesThatWereNotKeptConfineNothing(t *testing.T) {
	whole, partial := workload("operator", "example.com/widgets:v1"), workload("operator", "example.com/widgets:v1")
	whole.Pod.Containers[0].Namespaces = map[string]string{"POD_NAMESPACE": snapshot.Reference("POD_NAMESPACE")}
	whole.Pod.Containers[0] = whole.Pod.Containers[0].Redacted()
	partial.Pod.Containers[0].Namespaces = map[string]string{"WATCH_NAMESPACE": ""}
	partial.Pod.Containers[0] = partial.Pod.Containers[0].Redacted()
	evidence, everywhere := source("list secrets@?"), permissions("list secrets")
	if usageOf(t, install(everywhere, whole), false, evidence).Keep.Contains(everywhere[0]) {
		t.Error("a manifest that names no namespace keeps the right cluster-wide")
	}
	if !usageOf(t, install(everywhere, partial), false, evidence).Keep.Contains(everywhere[0]) {
		t.Error("the right is confined, although WATCH_NAMESPACE may be empty")
	}
	if missing := usageOf(t, install(permissions("list secrets@other"), partial), false, evidence).Missing(); len(missing) > 0 {
		t.Errorf("WATCH_NAMESPACE may be other, but got %+v", missing)
	}
	unset := needs.Condition{Kind: needs.OnEnvironment, Name: "WATCH_NAMESPACE", Unset: true, Default: true}
	if missing := usageOf(t, install(nil, partial), false, when(unset, source("list secrets"))).Missing(); len(missing) != 1 || missing[0].When == "" {
		t.Errorf("WATCH_NAMESPACE may be set, but got %+v", missing)
	}
}

func judgements(u *check.Usage) (all []check.Judged) {
	for _, area := range u.Areas() {
		all = append(all, u.Judgements(area)...)
	}
	return all
}
