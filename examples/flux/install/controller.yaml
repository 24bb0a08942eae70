# A minimal Flux install: one controller that is cluster-admin, and a role that lets everyone who
# can edit a namespace write Kustomizations there.
apiVersion: v1
kind: ServiceAccount
metadata: {name: kustomize-controller, namespace: flux-system}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: kustomize-controller, namespace: flux-system}
spec:
  selector: {matchLabels: {app: kustomize-controller}}
  template:
    metadata: {labels: {app: kustomize-controller}}
    spec:
      serviceAccountName: kustomize-controller
      containers:
      - name: manager
        image: example.com/fluxcd/kustomize-controller:v1
        args: [--watch-all-namespaces=true]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: cluster-reconciler}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects:
- {kind: ServiceAccount, name: kustomize-controller, namespace: flux-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: flux-edit
  labels: {rbac.authorization.k8s.io/aggregate-to-edit: "true"}
rules:
- apiGroups: [kustomize.toolkit.fluxcd.io, source.toolkit.fluxcd.io]
  resources: ["*"]
  verbs: [create, update, patch, delete]
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: platform, namespace: flux-system}
spec:
  serviceAccountName: kustomize-controller
  interval: 10m
  prune: true
  path: ./examples/flux/platform
  sourceRef: {kind: GitRepository, name: flux-system}
