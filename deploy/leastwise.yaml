# The permissions that Leastwise needs to read a cluster. They allow no change, and no access to
# Secrets. The binding is for a job that runs in the cluster. For a person or a CI user, run:
#
#   kubectl create clusterrolebinding leastwise-alice --clusterrole leastwise --user alice
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: leastwise
rules:
# The RBAC policy.
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterroles, clusterrolebindings, roles, rolebindings]
  verbs: [list]
# Which service accounts and nodes exist, and the Pod Security level of each namespace.
- apiGroups: [""]
  resources: [serviceaccounts, namespaces, nodes]
  verbs: [list]
# Which pods run as each service account, on which node, and with what access to the host.
- apiGroups: [""]
  resources: [pods, replicationcontrollers]
  verbs: [list]
- apiGroups: [apps]
  resources: [daemonsets, deployments, replicasets, statefulsets]
  verbs: [list]
- apiGroups: [batch]
  resources: [cronjobs, jobs]
  verbs: [list]
# The other objects that the Node authorizer and NodeRestriction link to a kubelet.
- apiGroups: [""]
  resources: [persistentvolumes]
  verbs: [list]
- apiGroups: [storage.k8s.io]
  resources: [csidrivers, volumeattachments]
  verbs: [list]
- apiGroups: [resource.k8s.io]
  resources: [resourceslices]
  verbs: [list]
# EKS's map of cloud identities, and the settings of Argo CD, Argo Workflows and Kyverno. No other ConfigMap.
- apiGroups: [""]
  resources: [configmaps]
  resourceNames: [argocd-cm, argocd-cmd-params-cm, aws-auth, kyverno, workflow-controller-configmap]
  verbs: [list]
# Which service accounts Flux and Argo CD act as, and for which objects.
- apiGroups: [kustomize.toolkit.fluxcd.io]
  resources: [kustomizations]
  verbs: [list]
- apiGroups: [helm.toolkit.fluxcd.io]
  resources: [helmreleases]
  verbs: [list]
- apiGroups: [argoproj.io]
  resources: [applications, appprojects]
  verbs: [list]
# Which of Flux's sources exist, and which others they include.
- apiGroups: [source.toolkit.fluxcd.io]
  resources: [buckets, gitrepositories, helmrepositories, ocirepositories]
  verbs: [list]
# Which monitors each Prometheus uses, and as which service account OLM installs operators.
- apiGroups: [monitoring.coreos.com]
  resources: [prometheusagents, prometheuses]
  verbs: [list]
- apiGroups: [operators.coreos.com]
  resources: [operatorgroups]
  verbs: [list]
# Admission that may block a step of an escalation path.
- apiGroups: [admissionregistration.k8s.io]
  resources: [validatingadmissionpolicies, validatingwebhookconfigurations]
  verbs: [list]
# Only for `verify` and `can --verify`. The server answers a review and stores nothing.
- apiGroups: [authorization.k8s.io]
  resources: [subjectaccessreviews]
  verbs: [create]
---
apiVersion: v1
kind: Namespace
metadata:
  name: leastwise
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: leastwise
  namespace: leastwise
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: leastwise
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: leastwise
subjects:
- kind: ServiceAccount
  name: leastwise
  namespace: leastwise
