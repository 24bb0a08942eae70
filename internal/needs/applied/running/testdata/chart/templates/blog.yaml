# Each upgrade adds one object and prunes another.
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings-{{ .Release.Revision }}
  labels: {revision: "{{ .Release.Revision }}"}
data:
  {{- if .Release.IsUpgrade }}
  quotas: "{{ len (lookup "v1" "ResourceQuota" .Release.Namespace "") }}"
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: blog
  labels: {revision: "{{ .Release.Revision }}"}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: blog}
subjects: [{kind: ServiceAccount, name: default}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: blog
  labels: {revision: "{{ .Release.Revision }}"}
  annotations: {helm.sh/resource-policy: keep}
rules: [{apiGroups: [blog.example.com], resources: [posts], verbs: [list]}]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: blog
  labels: {revision: "{{ .Release.Revision }}"}
spec:
  selector: {matchLabels: {app: blog}}
  template:
    metadata: {labels: {app: blog}}
    spec:
      containers: [{name: blog, image: example.com/blog}]
---
apiVersion: batch/v1
kind: Job
metadata:
  name: migrate
  annotations: {helm.sh/hook: "pre-install, pre-upgrade", helm.sh/hook-delete-policy: hook-succeeded}
spec:
  template:
    spec:
      restartPolicy: Never
      containers: [{name: migrate, image: example.com/blog}]
