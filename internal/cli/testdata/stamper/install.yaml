apiVersion: v1
kind: ServiceAccount
metadata: {name: stamper, namespace: stamper}
---
apiVersion: v1
kind: Secret
metadata: {name: stamp, namespace: stamper}
stringData: {text: approved}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: stamper-admin}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects:
- {kind: ServiceAccount, name: stamper, namespace: stamper}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: stamper, namespace: stamper}
spec:
  selector: {matchLabels: {app: stamper}}
  template:
    metadata: {labels: {app: stamper}}
    spec:
      serviceAccountName: stamper
      containers:
      - name: stamper
        image: example.com/stamper
        env:
        - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
