apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: logged-error}
rules:
- {apiGroups: [""], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: logged-error}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: logged-error}
subjects: [{kind: ServiceAccount, name: logged-error, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: logged-error, namespace: ops}
spec:
  selector: {matchLabels: {app: logged-error}}
  template:
    metadata: {labels: {app: logged-error}}
    spec:
      serviceAccountName: logged-error
      containers:
      - name: main
        image: ko://example.com/cases/logged-error
