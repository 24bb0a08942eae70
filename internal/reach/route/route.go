// Package route names the ways in which one identity can act as another.
package route

// The routes that a step can take. docs/escalation-paths.md gives each one's conditions.
const (
	Held              = "held"
	AsAdmin           = "as-cluster-admin"
	MintToken         = "mint-token"
	RunPod            = "run-pod"
	EnterPod          = "enter-pod"
	ReadTokenSecret   = "read-token-secret"
	WriteTokenSecret  = "write-token-secret"
	BootstrapToken    = "bootstrap-token"
	PrivilegedPod     = "privileged-pod"
	HostVolume        = "host-volume"
	KubeletToken      = "kubelet-token"
	NodeProxy         = "node-proxy"
	ControlPlane      = "control-plane-node"
	Impersonate       = "impersonate"
	Anonymous         = "anonymous"
	Certificate       = "certificate"
	NodeCertificate   = "node-certificate"
	Bind              = "bind"
	Escalate          = "escalate"
	MutatingAdmission = "mutating-admission"
	Applier           = "applier"
	AWSAuth           = "aws-auth"
	CloudIdentity     = "cloud-identity"
	Mount             = "mount"
)

// What an Operator does with its objects.
const (
	// Applies means that it applies manifests, as itself or as an account that the object names.
	Applies = "applies"
	// RunsPods means that it runs the object's pod in the object's namespace.
	RunsPods = "runs-pods"
	// SyncsProjects means that it applies manifests within the bounds of Argo CD's projects.
	SyncsProjects = "syncs-projects"
	// SuppliesManifests means that the object is a source of the manifests that it applies.
	SuppliesManifests = "supplies-manifests"
	// CreatesObjects means that it creates what the object describes, with its own permissions.
	CreatesObjects = "creates-objects"
	// GrantsRole means that it runs the object's code under a new binding to a ClusterRole.
	GrantsRole = "grants-role"
	// ChangesPods means that it changes new pods as the object says.
	ChangesPods = "changes-pods"
	// EntersPods means that it runs the object's commands in existing pods.
	EntersPods = "enters-pods"
	// ReadsSecrets means that it sends a Secret that the object names to where the object says.
	ReadsSecrets = "reads-secrets"
	// WritesSecrets means that it writes a Secret of any type, as the object describes it.
	WritesSecrets = "writes-secrets"
	// RequestsTokens means that it sends the token of an account that the object names to where the object says.
	RequestsTokens = "requests-tokens"
	// SendsToken means that it sends its own token to where the object says.
	SendsToken = "sends-token"
)

// Acts lists what an Operator can do.
var Acts = []string{
	Applies, RunsPods, SyncsProjects, SuppliesManifests, CreatesObjects, GrantsRole, ChangesPods, EntersPods, ReadsSecrets, WritesSecrets, RequestsTokens, SendsToken,
}

// ByGain is the authorizer of a grant that does not exist until an earlier step makes it.
const ByGain = "gained"
