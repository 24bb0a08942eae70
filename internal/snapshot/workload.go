package snapshot

import (
	"cmp"
	"slices"
	"sort"

	"leastwise/internal/rbac"
)

// DefaultAccount is the service account that every namespace has.
const DefaultAccount = "default"

// SystemNamespace has the service accounts and Secrets of the control plane.
const SystemNamespace = "kube-system"

// Workload is a Pod, or anything with a pod template.
type Workload struct {
	Meta
	Group string
	// OwnerKind and OwnerName are its controller, if it has one.
	OwnerKind string
	OwnerName string
	Pod       PodSpec
}

// podSpecPaths lead to the pod spec of the groups and kinds that do not have it at spec.template.spec.
var podSpecPaths = map[[2]string][]string{
	{"", KindPod}:                                {"spec"},
	{"batch", "CronJob"}:                         {"spec", "jobTemplate", "spec", "template", "spec"},
	{"keda.sh", "ScaledJob"}:                     {"spec", "jobTargetRef", "template", "spec"},
	{"monitoring.coreos.com", "Alertmanager"}:    {"spec"},
	{"monitoring.coreos.com", "Prometheus"}:      {"spec"},
	{"monitoring.coreos.com", "PrometheusAgent"}: {"spec"},
	{"monitoring.coreos.com", "ThanosRuler"}:     {"spec"},
}

var templateSpecPath = []string{"spec", "template", "spec"}

// PodSpecPath returns where a kind has its pod spec, if known, or else where a Deployment has it.
func PodSpecPath(group, kind string) (path []string, known bool) {
	if path, known = podSpecPaths[[2]string{group, kind}]; known {
		return path, true
	}
	return templateSpecPath, false
}

// PodSpec is the part of a pod that affects access.
type PodSpec struct {
	*PodTemplate
	NodeName string
	// Mirror marks a static pod's mirror.
	Mirror bool
	// Finished marks a pod in phase Succeeded or Failed.
	Finished bool
}

// PodTemplate is what replicas usually have in common. Workloads may share one, so nothing may change it.
type PodTemplate struct {
	// ServiceAccount is as written; "" runs as the default account.
	ServiceAccount string
	AutomountToken *bool
	// ProjectsAPIToken is set when a projected volume holds a token with no audience, which is for
	// the API server. TokenAudiences lists the audiences of the other projected tokens.
	ProjectsAPIToken bool
	TokenAudiences   []string
	// CSIDrivers are those of its inline volumes.
	CSIDrivers []string
	// HostAccess says how the pod can take over its node: "privileged", "hostPID", "hostPath /".
	HostAccess []string
	// UsesHost is set if it has any of the host's namespaces, files or ports, or more capabilities than the baseline
	// Pod Security level allows.
	UsesHost bool
	// Containers holds the regular containers first, then the init and ephemeral ones.
	Containers []Container

	// The objects in its namespace that it refers to, as the Node authorizer counts them.
	Secrets        []string
	ConfigMaps     []string
	Claims         []string
	ResourceClaims []string
}

// Container is what tells which program runs, and how it is configured.
type Container struct {
	Name    string
	Image   string
	Command []string
	Args    []string
	// Namespaces holds the environment variables with NAMESPACE in their name. A value may be
	// empty, and is a Reference where it comes from elsewhere.
	Namespaces map[string]string
	// Foreign names those that come from a ConfigMap, a Secret or any other place than the pod's own namespace.
	Foreign []string
	// ConfigMapNames holds the ConfigMapVariables that are set, with what ConfigMapNameIn keeps of each.
	ConfigMapNames map[string]string
	// Partial is set where Redacted dropped one of Namespaces, so that a variable it lacks may well be set.
	Partial bool
	// Environment is set only where it, Command and Args are all that the container is launched
	// with. It is nil in a cluster, in a snapshot file and in a pod that has a controller.
	Environment *Environment `json:"-"`
	// HookWords are the words of the commands in its probes and lifecycle hooks, where Environment is set.
	HookWords []string `json:"-"`
}

// Reference replaces the value of a variable that gets it from elsewhere.
func Reference(variable string) string { return "$(" + variable + ")" }

// Subject returns the account that the workload runs as.
func (w *Workload) Subject() rbac.Subject {
	return rbac.ServiceAccount(w.Namespace, w.account())
}

func (w *Workload) account() string { return cmp.Or(w.Pod.ServiceAccount, DefaultAccount) }

// MountsToken reports whether the workload's pods hold an API token for their account.
func (s *Snapshot) MountsToken(w *Workload) bool {
	return !w.Pod.Mirror && (w.Pod.ProjectsAPIToken || s.AutomountsToken(w) || slices.ContainsFunc(w.Pod.TokenAudiences, s.IsAPIAudience))
}

// AutomountsToken reports whether admission adds the usual token volume to the workload's pods.
func (s *Snapshot) AutomountsToken(w *Workload) bool {
	automount := w.Pod.AutomountToken
	if account := s.ServiceAccount(w.Subject()); automount == nil && account != nil {
		automount = account.AutomountToken
	}
	return automount == nil || *automount
}

// WorkloadsAs returns every workload that runs as the account, pods included.
func (s *Snapshot) WorkloadsAs(account rbac.Subject) []*Workload {
	if account.Kind != rbac.KindServiceAccount {
		return nil
	}
	sorted := s.workloadsAs()[account.Namespace]
	start := sort.Search(len(sorted), func(i int) bool { return sorted[i].account() >= account.Name })
	end := sort.Search(len(sorted), func(i int) bool { return sorted[i].account() > account.Name })
	if start == end {
		return nil
	}
	return sorted[start:end:end]
}

// TopWorkloadsAs is WorkloadsAs without those whose controller is in the list too, so that a
// Deployment represents its ReplicaSets and their pods.
func (s *Snapshot) TopWorkloadsAs(account rbac.Subject) []*Workload {
	all := s.WorkloadsAs(account)
	if !slices.ContainsFunc(all, func(w *Workload) bool { return w.OwnerName != "" }) {
		return slices.Clone(all)
	}
	present := make(map[[2]string]bool, len(all))
	for _, w := range all {
		present[[2]string{w.Kind, w.Name}] = true
	}
	var top []*Workload
	for _, w := range all {
		if !present[[2]string{w.OwnerKind, w.OwnerName}] {
			top = append(top, w)
		}
	}
	return top
}

// PodsOn returns the pods that are bound to the node, in any phase.
func (s *Snapshot) PodsOn(node string) []*Workload { return s.podsOn()[node] }

// indexWorkloadsByAccount lists each namespace's workloads in the order of their accounts.
func (s *Snapshot) indexWorkloadsByAccount() map[string][]*Workload {
	index := byNamespace(slices.DeleteFunc(slices.Clone(s.Workloads), func(w *Workload) bool { return w.Pod.Mirror }))
	for _, workloads := range index {
		slices.SortStableFunc(workloads, func(a, b *Workload) int { return cmp.Compare(a.account(), b.account()) })
	}
	return index
}

func (s *Snapshot) indexPodsByNode() map[string][]*Workload {
	index := make(map[string][]*Workload, len(s.Nodes))
	for _, w := range s.Workloads {
		if w.Kind == KindPod && w.Pod.NodeName != "" {
			index[w.Pod.NodeName] = append(index[w.Pod.NodeName], w)
		}
	}
	return index
}
