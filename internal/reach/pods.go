package reach

import (
	"slices"
	"strconv"
	"strings"

	"leastwise/internal/access"
	"leastwise/internal/reach/route"
	"leastwise/internal/snapshot"
)

var (
	runsPod        = &move{route: route.RunPod, clause: "run a pod as {to}"}
	runsPrivileged = &move{route: route.PrivilegedPod, clause: "run a privileged pod in {object} to take control of {to}",
		assumption: "the pod can be scheduled on that node"}
	changesTemplate     = &move{clause: "change the pod template of {object}"}
	turnsOffPodSecurity = &move{clause: "turn off Pod Security in {object}"}

	execs            = &move{route: route.EnterPod, clause: "run a command in {pod}"}
	attaches         = &move{route: route.EnterPod, clause: "attach to {pod}", assumption: "the pod's process reads commands from standard input"}
	changesImage     = &move{route: route.EnterPod, clause: "change the image of {pod}"}
	addsContainer    = &move{route: route.EnterPod, clause: "add a container to {pod}"}
	addsSecretReader = &move{clause: "add a container to {pod} with a Secret in its environment"}
	addsPrivileged   = &move{route: route.PrivilegedPod, clause: "add a privileged container to {pod} to take control of {to}"}

	findsToken  = &move{clause: "read the token of {to}"}
	findsSecret = &move{clause: "read the token of {to} from Secret {object}"}
	findsHost   = &move{clause: "take control of {to} through the pod's host access ({object})"}

	findsControlPlane = &move{clause: "use the control plane's credentials in hostPath {object} to become {to}",
		assumption: "the pod runs on a control plane node"}
)

const (
	assumeRunning   = "a pod of that workload is running"
	assumeScheduled = "the workload is scheduled on that node"
)

// templateResources are the workloads whose pod template can be changed. A Job's cannot.
var templateResources = []struct{ kind, resource string }{
	{"Deployment", "deployments.apps"}, {"DaemonSet", "daemonsets.apps"}, {"StatefulSet", "statefulsets.apps"},
	{"ReplicaSet", "replicasets.apps"}, {"ReplicationController", "replicationcontrollers"}, {"CronJob", "cronjobs.batch"},
}

// podIndex knows which workloads represent running pods.
type podIndex struct {
	// running holds the pods that have not finished, and the templates whose pods the input lacks.
	running []*snapshot.Workload
	// templates holds every workload that is not a pod.
	templates []*snapshot.Workload
	// unscheduled holds the running ones that are not pods on a node, by the node that they name or "".
	unscheduled map[string][]*snapshot.Workload
	byKey       map[workloadKey]*snapshot.Workload
}

type workloadKey struct{ namespace, kind, name string }

func (x *podIndex) owner(w *snapshot.Workload) *snapshot.Workload {
	if w.OwnerName == "" {
		return nil
	}
	return x.byKey[workloadKey{w.Namespace, w.OwnerKind, w.OwnerName}]
}

func indexPods(s *snapshot.Snapshot) podIndex {
	x := podIndex{byKey: map[workloadKey]*snapshot.Workload{}, unscheduled: map[string][]*snapshot.Workload{}}
	for _, w := range s.Workloads {
		if w.Kind != snapshot.KindPod {
			x.templates = append(x.templates, w)
			x.byKey[workloadKey{w.Namespace, w.Kind, w.Name}] = w
		}
	}
	hasPod := map[*snapshot.Workload]bool{}
	for _, w := range s.Workloads {
		if w.Kind == snapshot.KindPod && !w.Pod.Finished {
			for owner := x.owner(w); owner != nil && !hasPod[owner]; owner = x.owner(owner) {
				hasPod[owner] = true
			}
		}
	}
	for _, w := range s.Workloads {
		switch {
		case w.Kind == snapshot.KindPod:
			if !w.Pod.Finished {
				x.running = append(x.running, w)
			}
		case w.Kind == "Job" && w.Live && !s.Unlisted("pods", w.Namespace):
			// It has finished, or else its pod represents it.
		case !hasPod[w] && x.owner(w) == nil:
			x.running = append(x.running, w)
		}
	}
	for _, w := range x.running {
		if !isScheduled(w) {
			x.unscheduled[w.Pod.NodeName] = append(x.unscheduled[w.Pod.NodeName], w)
		}
	}
	return x
}

// covered returns the running workloads whose pods a scope covers. Of a template's pods, only a
// StatefulSet's have names that a rule can know.
func (x *podIndex) covered(covered scope) []*snapshot.Workload {
	all := within(x.running, covered.namespace, snapshot.InNamespace)
	if covered.name == "" {
		return all
	}
	var named []*snapshot.Workload
	for _, w := range all {
		ordinal, isPrefix := strings.CutPrefix(covered.name, w.Name+"-")
		_, err := strconv.Atoi(ordinal)
		if w.Kind == snapshot.KindPod && w.Name == covered.name || w.Kind == "StatefulSet" && isPrefix && err == nil {
			named = append(named, w)
		}
	}
	return named
}

// ifRunning marks a move as assumed where the workload may have no pod just now.
func (b *builder) ifRunning(how *move, w *snapshot.Workload) *move {
	idle := w.Live && w.Pod.NodeName == "" && !b.snapshot.Unlisted("pods", w.Namespace)
	if idle || w.Kind == "CronJob" || w.Kind == "Job" {
		return how.assuming(assumeRunning)
	}
	return how
}

func (t *abilities) addPods(version snapshot.Version) {
	creating := requests(create, "pods", "jobs.batch")
	for _, template := range templateResources {
		creating = append(creating, requests(create, template.resource)...)
	}
	t.runPod = t.register(ability{requests: creating, names: namesIgnored, linkGains: (*builder).runPods})
	for _, template := range templateResources {
		t.register(ability{requests: requests(write, template.resource), hasTargets: (*builder).hasTemplates, linkGains: func(b *builder, from vertex, within scope) {
			b.changeTemplates(from, within, template.kind)
		}})
	}

	connect := []string{"create", "get"}
	if version.WebSocketNeedsCreate() {
		connect = create
	}
	enters := func(how *move, staticToo bool) func(*builder, vertex, scope) {
		return func(b *builder, from vertex, within scope) { b.enterPods(from, within, how, staticToo) }
	}
	t.register(ability{requests: requests(connect, "pods/exec"), linkGains: enters(execs, true)})
	t.register(ability{requests: requests(connect, "pods/attach"), linkGains: enters(attaches, true)})
	t.register(ability{requests: requests(write, "pods"), linkGains: enters(changesImage, false)})
	debug := t.register(ability{requests: requests(write, "pods/ephemeralcontainers"), linkGains: (*builder).addContainers})

	t.relabel = t.register(ability{
		requests: slices.Concat(requests(write, "namespaces", "namespaces/status"), requests([]string{"update"}, "namespaces/finalize")),
		names:    namesLimitNamespace,
		linkGains: func(b *builder, from vertex, within scope) {
			b.addDetour(Support{Kind: PrivilegedPods, Object: snapshot.Ref{Name: within.namespace}}, from)
		},
	})
	t.inTwoRequests(t.runPod, t.relabel, &ability{hasTargets: (*builder).allEnforce, linkGains: (*builder).turnOffPodSecurityAndRun})
	t.inTwoRequests(debug, t.relabel, &ability{linkGains: func(b *builder, from vertex, within scope) {
		relabelled := b.addVertex(vertexInfo{})
		b.link(from, relabelled, turnsOffPodSecurity.about("the namespace"))
		b.addPrivilegedContainers(relabelled, within, func(namespace string) bool { return !b.admitsPrivileged(namespace) })
	}})
	t.inTwoRequests(t.runPod, t.createNamespace, &ability{
		hasTargets: func(_ *builder, within scope) bool { return within.namespace == "" },
		linkGains:  func(b *builder, from vertex, _ scope) { b.runPrivileged(from, "a namespace that it creates", nil) },
	})
}

func (b *builder) admitsPrivileged(namespace string) bool {
	return b.authorizer.PodSecurityLevel(namespace) == access.LevelPrivileged
}

func (b *builder) runPods(from vertex, covered scope) {
	b.podRunners[covered.namespace] = from
	b.linkTokens(from, covered, runsPod)
	for _, namespace := range b.namespaces(covered) {
		if b.admitsPrivileged(namespace.Name) {
			b.runPrivileged(from, namespace.Name, privilegedPodsIn(covered))
			return
		}
	}
}

func (b *builder) namespaces(covered scope) []*snapshot.Namespace {
	if covered.namespace == "" {
		return b.snapshot.Namespaces
	}
	if namespace := b.snapshot.Namespace(covered.namespace); namespace != nil {
		return []*snapshot.Namespace{namespace}
	}
	return nil
}

// privilegedPodsIn returns nil for all namespaces, since one of them always admits privileged pods.
func privilegedPodsIn(covered scope) *Support {
	if covered.namespace == "" {
		return nil
	}
	return &Support{Kind: PrivilegedPods, Object: snapshot.Ref{Name: covered.namespace}}
}

func (b *builder) runPrivileged(from vertex, namespace string, rests *Support) {
	how := runsPrivileged.assuming(b.admission.byAnything("create", "pods"))
	how.object, how.rests = namespace, rests
	b.link(from, b.anyHost(), how)
}

// allEnforce reports whether there are namespaces in the scope, and each refuses a privileged pod.
func (b *builder) allEnforce(covered scope) bool {
	namespaces := b.namespaces(covered)
	return len(namespaces) > 0 && !slices.ContainsFunc(namespaces, func(n *snapshot.Namespace) bool { return b.admitsPrivileged(n.Name) })
}

func (b *builder) turnOffPodSecurityAndRun(from vertex, covered scope) {
	namespace, relabelled := b.namespaces(covered)[0].Name, b.addVertex(vertexInfo{})
	b.link(from, relabelled, turnsOffPodSecurity.about(namespace))
	b.runPrivileged(relabelled, namespace, nil)
}

func (b *builder) hasTemplates(covered scope) bool {
	return len(within(b.pods.templates, covered.namespace, snapshot.InNamespace)) > 0
}

func (b *builder) changeTemplates(from vertex, covered scope, kind string) {
	last := ""
	for _, w := range within(b.pods.templates, covered.namespace, snapshot.InNamespace) {
		if w.Kind == kind && w.Namespace != last && covered.covers(w.Ref()) {
			last = w.Namespace
			b.link(from, b.capability(b.known.runPod, scope{namespace: last}), changesTemplate.about(w.Title()))
		}
	}
}

// enterPods links to the contents of the covered pods. A static pod cannot be changed through the API.
func (b *builder) enterPods(from vertex, covered scope, how *move, staticToo bool) {
	b.link(from, b.podSet(covered, false), how)
	if staticToo {
		b.link(from, b.podSet(covered, true), how)
	}
}

func (b *builder) podSet(covered scope, static bool) vertex {
	return b.set(setKey{"pods, static: " + strconv.FormatBool(static), covered.namespace, covered.name}, func(set vertex) {
		if covered == (scope{}) {
			b.addDetour(Support{Kind: Placement}, set)
		}
		last := ""
		for _, w := range b.pods.covered(covered) {
			switch {
			case w.Pod.Mirror != static:
			case covered != scope{}:
				b.linkContents(set, w)
			case w.Namespace != last:
				last = w.Namespace
				b.link(set, b.podSet(scope{namespace: last}, static), emptyMove)
			}
		}
	})
}

// linkContents links to what someone inside a pod has: its tokens, and perhaps its node.
func (b *builder) linkContents(from vertex, w *snapshot.Workload) {
	b.linkMounted(from, w)
	if len(w.Pod.HostAccess) > 0 {
		b.linkHostOf(from, w, findsHost.about(strings.Join(w.Pod.HostAccess, ", ")))
	}
	// Where the input has the node, its labels tell whether it has the control plane's files.
	if mounted := w.Pod.ControlPlaneMount(); mounted != "" && b.snapshot.Node(w.Pod.NodeName) == nil {
		b.linkThrough(from, adminVertex, findsControlPlane.about(mounted), w)
	}
}

func (b *builder) linkMounted(from vertex, w *snapshot.Workload) {
	if assumption, possible := b.mayMountToken(w); possible {
		how := findsToken
		if assumption != "" {
			how = how.assuming(assumption)
		}
		b.linkThrough(from, b.token(w.Subject()), b.ifRunning(how, w), w)
	}
	for _, secret := range b.mountedTokenSecrets(w) {
		b.linkThrough(from, b.accountOf(secret), b.ifRunning(findsSecret.throughSecret(secret), w), w)
	}
}

// mayMountToken reports whether a workload's pods may hold a token for the API server, and on what assumption.
func (b *builder) mayMountToken(w *snapshot.Workload) (assumption string, possible bool) {
	if b.snapshot.MountsToken(w) {
		return "", true
	}
	if i := slices.IndexFunc(w.Pod.TokenAudiences, b.snapshot.MayBeAPIAudience); i >= 0 && !w.Pod.Mirror {
		return assumeAudience(w.Pod.TokenAudiences[i]), true
	}
	return "", false
}

func assumeAudience(audience string) string { return "the API server accepts the audience " + audience }

func (b *builder) mountedTokenSecrets(w *snapshot.Workload) []*snapshot.TokenSecret {
	if len(b.snapshot.TokenSecrets) == 0 || len(w.Pod.Secrets) == 0 {
		return nil
	}
	return slices.DeleteFunc(b.tokenSecrets(scope{namespace: w.Namespace}), func(secret *snapshot.TokenSecret) bool {
		return !slices.Contains(w.Pod.Secrets, secret.Name)
	})
}

func (b *builder) linkHostOf(from vertex, w *snapshot.Workload, how *move) {
	if w.Pod.NodeName == "" {
		b.linkThrough(from, b.anyHost(), how.assuming(assumeScheduled), w)
		return
	}
	b.linkThrough(from, b.host(w.Pod.NodeName), b.ifRunning(how, w), w)
}

// addContainers follows ephemeral containers, which may also refer to any Secret of the namespace,
// and be privileged where Pod Security admits that.
func (b *builder) addContainers(from vertex, covered scope) {
	b.enterPods(from, covered, addsContainer, false)
	b.addPrivilegedContainers(from, covered, b.admitsPrivileged)
	last := ""
	for _, w := range b.pods.covered(covered) {
		if w.Namespace == last || w.Pod.Mirror {
			continue
		}
		last = w.Namespace
		if len(snapshot.InNamespace(b.snapshot.TokenSecrets, last)) > 0 {
			b.linkThrough(from, b.capability(b.known.readSecret, scope{namespace: last}), b.ifRunning(addsSecretReader, w), w)
		}
	}
}

func (b *builder) addPrivilegedContainers(from vertex, covered scope, admits func(namespace string) bool) {
	how := addsPrivileged.assuming(b.admission.byAnything("update", "pods/ephemeralcontainers")).restingOn(privilegedPodsIn(covered))
	reached, namespace, admitted := map[string]bool{}, "", false
	for _, w := range b.pods.covered(covered) {
		if w.Namespace != namespace {
			namespace, admitted = w.Namespace, admits(w.Namespace)
		}
		if admitted && !w.Pod.Mirror && !reached[w.Pod.NodeName] {
			reached[w.Pod.NodeName] = true
			b.linkHostOf(from, w, how)
		}
	}
}
