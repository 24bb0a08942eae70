# Optional: lets Leastwise see which service accounts have a long-lived token Secret.
#
# Leastwise asks only for the metadata of those Secrets, but RBAC cannot limit a list to metadata.
# Anyone who has this role can read every Secret in the cluster. Without this role, Leastwise
# reports a gap that does not change the exit status.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: leastwise-secrets
rules:
- apiGroups: [""]
  resources: [secrets]
  verbs: [list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: leastwise-secrets
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: leastwise-secrets
subjects:
- kind: ServiceAccount
  name: leastwise
  namespace: leastwise
