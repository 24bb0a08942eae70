package reach

import (
	"cmp"
	"slices"

	"leastwise/internal/lists"
	"leastwise/internal/rbac"
	"leastwise/internal/snapshot"
)

// Operator is a controller that acts for whoever can write its objects.
type Operator struct {
	Name    string `yaml:"name"`
	Product string `yaml:"product"`
	// SourceRead is the version of the controller whose source the record describes.
	SourceRead string      `yaml:"sourceRead"`
	Recognise  Recognition `yaml:"recognise"`
	// Action is its main action, if it has one, and Actions are the others.
	Action  `yaml:",inline"`
	Actions []Action `yaml:"actions"`
	// Harmless are the resources that it watches and that give their authors nothing.
	Harmless []string `yaml:"harmless"`

	// AccountField is where an object names an account of its own namespace to be applied as.
	AccountField string `yaml:"accountField"`
	// RemoteFields are set in an object that is applied to another cluster.
	RemoteFields []string `yaml:"remoteFields"`
	// Sources are the resources that objects take their manifests from.
	Sources []string      `yaml:"sources"`
	Flags   OperatorFlags `yaml:"flags"`
	// Lockdown lists the flags that keep tenants apart.
	Lockdown []Setting `yaml:"lockdown"`
}

func (o *Operator) allActions() []*Action {
	var all []*Action
	if o.Acts != "" {
		all = append(all, &o.Action)
	}
	for i := range o.Actions {
		all = append(all, &o.Actions[i])
	}
	return all
}

// hasGroup reports whether some of the operator's objects are in an API group.
func (o *Operator) hasGroup(group string) bool {
	return slices.ContainsFunc(o.allActions(), func(action *Action) bool {
		return slices.ContainsFunc(action.Objects, func(kind ObjectKind) bool { return kind.group() == group })
	})
}

// Recognition picks out an Operator's workload. Any one of Images, Names and Labels is enough.
type Recognition struct {
	// Images are parts of an image's name, and NotImages those that rule a container out.
	Images    []string `yaml:"images"`
	NotImages []string `yaml:"notImages"`
	// Names are those of the workload, the container or its program. NotNames rule a container out.
	Names    []string `yaml:"names"`
	NotNames []string `yaml:"notNames"`
	// Labels must all be on the workload.
	Labels map[string]string `yaml:"labels"`
	// BuiltInto names the distributions whose server runs the controller itself, with no workload.
	BuiltInto []string `yaml:"builtInto"`
}

// Action is one thing that an Operator does for whoever writes some of its objects.
type Action struct {
	// Acts is one of route.Acts.
	Acts    string       `yaml:"acts"`
	Objects []ObjectKind `yaml:"objects"`
	// With are further kinds, one of which the author must write too.
	With []ObjectKind `yaml:"with"`
	// Through is set where an object counts only if another, existing object picks it up.
	Through Through `yaml:"through"`
	// Assuming is what must also be true, and cannot be seen.
	Assuming string `yaml:"assuming"`

	// Creates is the workload resource with which it runs pods; "" is pods.
	Creates string `yaml:"creates"`
	// Confined is set where it creates objects only in the namespace of the author's object.
	Confined bool `yaml:"confined"`
	// AnyNamespace is set where it acts in any namespace, not only in that of the author's object.
	AnyNamespace bool `yaml:"anyNamespace"`
	// NamespaceFlag, written NAME=DEFAULT, holds the namespace in which it acts.
	NamespaceFlag string `yaml:"namespaceFlag"`
	// RoleFlag holds the ClusterRole that it grants.
	RoleFlag string `yaml:"roleFlag"`
	// ReferenceFields are where an applied object has the kind, namespace and name of its source.
	ReferenceFields []string `yaml:"referenceFields"`
	// VerifyFields are set in an applied object that takes only signed manifests.
	VerifyFields []string `yaml:"verifyFields"`

	Watches Watches `yaml:"watches"`
	// OffWith is a switch that turns the action off, and OnlyWith one without which it is off.
	OffWith  string `yaml:"offWith"`
	OnlyWith string `yaml:"onlyWith"`
	// FixedIn is the first release without the action, and any older ones that got the same fix.
	FixedIn []string `yaml:"fixedIn"`
	// RestrictedBy is a setting beside the controller that limits objects in ways not evaluated here.
	RestrictedBy ConfigMapKey `yaml:"restrictedBy"`
}

// ConfigMapKey is a setting in the controller's namespace.
type ConfigMapKey struct {
	ConfigMap string `yaml:"configMap"`
	Key       string `yaml:"key"`
	// NameFlag and NameVariable can give the controller a ConfigMap of another name.
	NameFlag     string `yaml:"nameFlag"`
	NameVariable string `yaml:"nameVariable"`
}

// setting returns a value from the ConfigMap that the controller reads, or "" if the input lacks it.
func (x *Applier) setting(s *snapshot.Snapshot, k ConfigMapKey) (string, *snapshot.ConfigMap) {
	name := cmp.Or(x.flags.value(k.NameFlag), x.container.ConfigMapNames[k.NameVariable], k.ConfigMap)
	if found := s.ConfigMap(x.Workload.Namespace, name); found != nil {
		return found.Data[k.Key], found
	}
	return "", nil
}

// ObjectKind is a kind of object that an Operator acts on.
type ObjectKind struct {
	// Resource is written resource.group, or resource.group/subresource.
	Resource string `yaml:"resource"`
	Kind     string `yaml:"kind"`
	// Editable is set where changing an existing object is as good as creating one.
	Editable bool `yaml:"editable"`
	// EditOnly is set where a new object gives nothing, because nothing refers to it.
	EditOnly bool `yaml:"editOnly"`
	// ClusterScoped is set for a kind that has no namespace.
	ClusterScoped bool `yaml:"clusterScoped"`
	// Names are the only objects that count. They come with the controller, so they exist.
	Names []string `yaml:"names"`
	// Partial is set where the controller does more with the kind than the record says.
	Partial bool `yaml:"partial"`
	// Relays is set for a source that takes its manifests from another source of its namespace.
	Relays bool `yaml:"relays"`
	// GeneratedFrom is a reference to another source. An applied object that has it gets a source of this
	// kind from the controller, in the namespace of that reference, with the name NAMESPACE-NAME.
	GeneratedFrom string `yaml:"generatedFrom"`
	// IncludeField is where a source names others of its kind and namespace, whose files it adds to its own.
	IncludeField string `yaml:"includeField"`
}

// Titles returns the kind, or each of its named objects.
func (k ObjectKind) Titles() []string {
	if len(k.Names) == 0 {
		return []string{k.Kind}
	}
	return lists.Map(k.Names, func(name string) string { return k.Kind + " " + name })
}

func (k ObjectKind) group() string {
	group, _ := rbac.ParseTarget(k.Resource)
	return group
}

func (k ObjectKind) describes(object *snapshot.Custom) bool {
	return object.Kind == k.Kind && object.Group == k.group()
}

// Through describes the existing objects that pick up an author's object.
type Through struct {
	Objects []ObjectKind `yaml:"objects"`
	// AccountField names the account, in the existing object's namespace, that is then used.
	AccountField string `yaml:"accountField"`
	// SelectorField must be set, whatever it selects: the author chooses the labels.
	SelectorField string `yaml:"selectorField"`
	// NamespaceSelectorField selects namespaces. Without it, only the object's own counts.
	NamespaceSelectorField string `yaml:"namespaceSelectorField"`
	// OffWith are fields, written PATH=true or PATH=false, any of which turns the action off.
	OffWith []string `yaml:"offWith"`
}

// Watches says which settings limit the namespaces whose objects count. Values are lists with commas.
type Watches struct {
	// Flags and then Variable are tried in order, and the first that is set counts.
	Flags    []string `yaml:"flags"`
	Variable string   `yaml:"variable"`
	// Own is set where, without any of those, only the controller's own namespace counts.
	Own bool `yaml:"own"`
	// ExceptFlag holds namespaces that do not count, unless one of Flags is set.
	ExceptFlag string `yaml:"exceptFlag"`
	// ExceptIn is a setting in which the first group of Pattern finds wildcards for such namespaces.
	ExceptIn struct {
		ConfigMapKey `yaml:",inline"`
		Pattern      string `yaml:"pattern"`
	} `yaml:"exceptIn"`
}

// OperatorFlags name the container flags that change what an Operator does, without their dashes.
type OperatorFlags struct {
	// DefaultAccount holds the account for objects that name none.
	DefaultAccount string `yaml:"defaultAccount"`
	// Namespace holds the only namespace that it watches.
	Namespace string `yaml:"namespace"`
	// OwnNamespace is a switch, as NAME=true or NAME=false, that keeps it to its own namespace.
	OwnNamespace string `yaml:"ownNamespace"`
	// LocalSources is a switch that keeps an object to the sources of its own namespace.
	LocalSources string `yaml:"localSources"`
}

// Setting is a flag to set, and what it does.
type Setting struct {
	Flag   string `yaml:"flag"`
	Effect string `yaml:"effect"`
}
