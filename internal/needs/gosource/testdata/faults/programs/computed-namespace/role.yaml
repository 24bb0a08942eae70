apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: computed-namespace}
rules:
- {apiGroups: [""], resources: [pods, services, configmaps], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: computed-namespace}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: computed-namespace}
subjects: [{kind: ServiceAccount, name: computed-namespace, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: computed-namespace, namespace: ops}
spec:
  selector: {matchLabels: {app: computed-namespace}}
  template:
    metadata: {labels: {app: computed-namespace}}
    spec:
      serviceAccountName: computed-namespace
      containers:
      - name: main
        image: ko://example.com/cases/computed-namespace
        env:
        - {name: TEAM, value: Billing}
        - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
