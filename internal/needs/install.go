package needs

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"leastwise/internal/diag"
	"leastwise/internal/rbac"
)

// Tool is what applies manifests.
type Tool string

// The tools.
const (
	Kubectl             Tool = "kubectl"
	Helm                Tool = "helm"
	KustomizeController Tool = "kustomize-controller"
	HelmController      Tool = "helm-controller"
)

// Install is a set of manifests that a subject installs, upgrades and removes. It holds what the
// manifests say and no more. Their needs depend on the cluster's kinds and roles too.
type Install struct {
	Subject rbac.Subject `json:"subject"`
	// Name is the path of the manifests, or the Flux object.
	Name string `json:"name"`
	diag.Position
	// Tool is kubectl, helm, kustomize-controller or helm-controller.
	Tool Tool `json:"tool"`
	// Automatic is true if a Flux object names the subject, and false for --applies.
	Automatic bool `json:"automatic,omitempty"`
	// Incomplete is true if some of the manifests could not be read.
	Incomplete bool `json:"incomplete,omitempty"`
	// Namespace is that of the Helm release, or the one for objects that name none.
	Namespace string `json:"namespace,omitempty"`
	// NamespaceAssumed is true if Namespace is "default" only because no other was given.
	NamespaceAssumed bool            `json:"namespaceAssumed,omitempty"`
	Settings         InstallSettings `json:"settings,omitzero"`
	// Objects are in the order of the manifests. The result of check leaves them out.
	Objects []InstalledObject `json:"objects,omitempty"`
}

// InstallSettings are the options of the tool that decide what it asks for.
type InstallSettings struct {
	// StorageNamespace is where Helm keeps the Secrets of the release.
	StorageNamespace string `json:"storageNamespace,omitempty"`
	// Waits is true if Flux checks the health of every object.
	Waits bool `json:"waits,omitempty"`
	// LegacyWait is true if helm-controller waits as Helm 3 does.
	LegacyWait bool `json:"legacyWait,omitempty"`
	// CreatesNamespace is true if helm-controller creates the namespace of the release.
	CreatesNamespace bool `json:"createsNamespace,omitempty"`
	// RolesFirst is true if kustomize-controller creates Roles before it tries their bindings.
	RolesFirst bool `json:"rolesFirst,omitempty"`
}

// ObjectUse says how a tool treats an object.
type ObjectUse string

// The uses, besides "" for an object that is applied in the usual way.
const (
	AsChartCRD    ObjectUse = "crds"
	AsHook        ObjectUse = "hook"
	AsHealthCheck ObjectUse = "health-check"
	AsIgnored     ObjectUse = "ignored"
	AsPossible    ObjectUse = "possible"
	AsUpgradeOnly ObjectUse = "upgrade-only"
	AsLookup      ObjectUse = "lookup"
	AsListLookup  ObjectUse = "list-lookup"
)

// InstalledObject is the part of one manifest that decides which permissions it takes.
type InstalledObject struct {
	// Group and Kind are "*" where a chart's template works them out.
	Group string `json:"group,omitempty"`
	Kind  string `json:"kind"`
	// Namespace is as written. It is "*" for a lookup in all namespaces, and "?" if it is not known.
	Namespace string `json:"namespace,omitempty"`
	// Name is absent if it is not known before the install.
	Name string `json:"name,omitempty"`
	diag.Position
	// Use is crds or hook for those parts of a chart. It is health-check, ignored, lookup or list-lookup for an object that is only read.
	// It is possible or upgrade-only for an object that a chart might render in a real cluster, or in an upgrade.
	Use ObjectUse `json:"use,omitempty"`
	// Hook is set for a Helm hook.
	Hook *Hook `json:"hook,omitempty"`
	// Stays is true if the tool never deletes the object.
	Stays bool `json:"stays,omitempty"`
	// Replaced is true if Flux may replace the object instead of patching it.
	Replaced bool `json:"replaced,omitempty"`
	// Sorted is true if kubectl gets the object from Kustomize, which puts roles before bindings.
	Sorted bool `json:"sorted,omitempty"`
	// Listed is true if the object is an item of a List.
	Listed bool `json:"listed,omitempty"`
	// Owned and Finalized are true if the object has owner references, or finalizers.
	Owned     bool `json:"owned,omitempty"`
	Finalized bool `json:"finalized,omitempty"`

	// Rules are those of a role, and Aggregates is true if it has an aggregationRule.
	Rules      []rbac.Rule `json:"rules,omitempty"`
	Aggregates bool        `json:"aggregates,omitempty"`
	// Binds and Subjects are the role and the subjects of a binding.
	Binds    *BoundRole     `json:"binds,omitempty"`
	Subjects []rbac.Subject `json:"subjects,omitempty"`
	// Defines is the kind that a CRD adds.
	Defines *DefinedKind `json:"defines,omitempty"`
	// Signer is that of a ClusterTrustBundle.
	Signer string `json:"signer,omitempty"`
	// Params are the parameters of an admission policy, or of its binding.
	Params *PolicyParams `json:"params,omitempty"`
}

// Hook says when Helm creates an object.
type Hook struct {
	Events []string `json:"events"`
	Weight int      `json:"weight,omitempty"`
	// Logs is true if Helm prints the logs of the hook's pods.
	Logs bool `json:"logs,omitempty"`
}

// DefinedKind is a kind of custom resource.
type DefinedKind struct {
	Group      string `json:"group"`
	Kind       string `json:"kind"`
	Resource   string `json:"resource"`
	Namespaced bool   `json:"namespaced"`
}

// PolicyParams is the paramKind of an admission policy, or the policyName and paramRef of its binding.
type PolicyParams struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind,omitempty"`
	Policy    string `json:"policy,omitempty"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
}

// Title reads as "Deployment web".
func (o *InstalledObject) Title() string {
	if o.Name == "" {
		return "a " + o.Kind
	}
	return o.Kind + " " + o.Name
}

// IsInstallGap reports whether the gap is in manifests that a subject applies.
func IsInstallGap(gap diag.Gap) bool { return gap.Kind.Description().Area == diag.AreaApplied }

// compareInstalls is 0 only for installs that are alike in everything.
func compareInstalls(a, b Install) int {
	if order := cmp.Or(a.Subject.Compare(b.Subject), cmp.Compare(a.Name, b.Name)); order != 0 {
		return order
	}
	x, _ := json.Marshal(a) // They have only plain data.
	y, _ := json.Marshal(b)
	return slices.Compare(x, y)
}

func (i *Install) validate() error {
	switch {
	case i.Subject.IsZero():
		return errors.New("an install needs a subject")
	case !slices.Contains([]Tool{Kubectl, Helm, KustomizeController, HelmController}, i.Tool):
		return fmt.Errorf("the tool %q is not known", i.Tool)
	case i.Namespace == "" || (i.Tool == Helm || i.Tool == HelmController) && i.Settings.StorageNamespace == "":
		return errors.New("an install needs a namespace, and with Helm a storageNamespace too")
	}
	for n, o := range i.Objects {
		known := slices.Contains([]ObjectUse{"", AsChartCRD, AsHook, AsHealthCheck, AsIgnored, AsPossible, AsUpgradeOnly, AsLookup, AsListLookup}, o.Use)
		if o.Kind == "" || !known || (o.Use == AsHook) != (o.Hook != nil) {
			return fmt.Errorf("objects[%d] has no kind, or its use or hook is wrong", n)
		}
	}
	return nil
}
