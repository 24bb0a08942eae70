# A tenant that can edit its own namespace, and nothing else.
apiVersion: v1
kind: Namespace
metadata:
  name: blog
  labels: {pod-security.kubernetes.io/enforce: restricted}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: writers, namespace: blog}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: edit}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: writers}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: site, namespace: blog}
spec:
  interval: 10m
  prune: true
  path: ./examples/flux/site
  sourceRef: {kind: GitRepository, name: flux-system}
