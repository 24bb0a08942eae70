# The controllers that stored/operators.yaml describes.
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: controllers, namespace: ops}}
- apiVersion: v1
  kind: Pod
  metadata: {name: a, namespace: ops}
  spec:
    serviceAccountName: controllers
    containers: [{name: main, image: example.com/deployer, args: [--fallback-account=tenant, --everywhere=false]}]
- apiVersion: v1
  kind: Pod
  metadata: {name: b, namespace: ops}
  spec: {serviceAccountName: controllers, containers: [{name: main, image: example.com/deployer-ui}]}
- apiVersion: v1
  kind: Pod
  metadata: {name: c, namespace: ops}
  spec:
    serviceAccountName: controllers
    containers: [{name: job-runner, image: example.com/c, args: [--watch-namespace=shop]}]
- apiVersion: v1
  kind: Pod
  metadata: {name: d, namespace: ops, labels: {app: syncer}}
  spec: {serviceAccountName: controllers, containers: [{name: main, image: example.com/d}]}
- {apiVersion: v1, kind: ConfigMap, metadata: {name: workflow-controller-configmap, namespace: ops}, data: {workflowRestrictions: "templateReferencing: Strict"}}
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: runner}
  rules: [{apiGroups: [example.com], resources: [runs], verbs: [create]}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRoleBinding
  metadata: {name: runner}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: runner}
  subjects: [{kind: User, name: runner}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: ClusterRole
  metadata: {name: controllers}
  rules: [{apiGroups: [""], resources: [pods], verbs: [create]}]
- apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: controllers, namespace: shop}
  roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: controllers}
  subjects: [{kind: ServiceAccount, name: controllers, namespace: ops}]
