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
)

// ByGain is the authorizer of a grant that does not exist until an earlier step makes it.
const ByGain = "gained"
