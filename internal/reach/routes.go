package reach

// The routes that a Step can take. docs/escalation-paths.md gives each one's conditions.
const (
	RouteHeld              = "held"
	RouteAsAdmin           = "as-cluster-admin"
	RouteMintToken         = "mint-token"
	RouteRunPod            = "run-pod"
	RouteEnterPod          = "enter-pod"
	RouteReadTokenSecret   = "read-token-secret"
	RouteWriteTokenSecret  = "write-token-secret"
	RouteBootstrapToken    = "bootstrap-token"
	RoutePrivilegedPod     = "privileged-pod"
	RouteHostVolume        = "host-volume"
	RouteKubeletToken      = "kubelet-token"
	RouteNodeProxy         = "node-proxy"
	RouteControlPlane      = "control-plane-node"
	RouteImpersonate       = "impersonate"
	RouteAnonymous         = "anonymous"
	RouteCertificate       = "certificate"
	RouteNodeCertificate   = "node-certificate"
	RouteBind              = "bind"
	RouteEscalate          = "escalate"
	RouteMutatingAdmission = "mutating-admission"
	RouteApplier           = "applier"
	RouteAWSAuth           = "aws-auth"
	RouteMount             = "mount"
)
