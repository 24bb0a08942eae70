# A small web shop, with the mistakes that real installs have. Try:
#
#   leastwise audit -f examples/shop.yaml
#   leastwise paths -f examples/shop.yaml --from sa:shop/ci
#   leastwise can -f examples/shop.yaml sa:shop/storefront get secrets payment-keys
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
# The storefront has least privilege: it reads its configuration, and one Secret by name.
apiVersion: v1
kind: ServiceAccount
metadata: {name: storefront, namespace: shop}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: storefront, namespace: shop}
rules:
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [payment-keys]
  verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: storefront, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: storefront}
subjects:
- {kind: ServiceAccount, name: storefront, namespace: shop}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: storefront, namespace: shop}
spec:
  selector: {matchLabels: {app: storefront}}
  template:
    metadata: {labels: {app: storefront}}
    spec:
      serviceAccountName: storefront
      containers:
      - {name: storefront, image: example.com/shop/storefront:2.4.0}
---
# The nightly backup was given cluster-admin, because that was the quickest way to make it work.
apiVersion: v1
kind: ServiceAccount
metadata: {name: backup, namespace: shop}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: shop-backup}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects:
- {kind: ServiceAccount, name: backup, namespace: shop}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: backup, namespace: shop}
spec:
  schedule: "0 3 * * *"
  jobTemplate:
    spec:
      template:
        spec:
          serviceAccountName: backup
          restartPolicy: OnFailure
          containers:
          - {name: backup, image: example.com/shop/backup:1.1.0}
---
# The pipeline and the developers may only change Deployments in this namespace. But a Deployment
# can run as any service account here, including backup. So both can become cluster-admin.
apiVersion: v1
kind: ServiceAccount
metadata: {name: ci, namespace: shop}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: deployer, namespace: shop}
rules:
- apiGroups: [apps]
  resources: [deployments]
  verbs: [get, list, watch, create, patch]
- apiGroups: [""]
  resources: [pods, pods/log]
  verbs: [get, list]
# Ingresses are in networking.k8s.io, so this rule grants nothing.
- apiGroups: [""]
  resources: [ingresses]
  verbs: [get, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: deployers, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: deployer}
subjects:
- {kind: ServiceAccount, name: ci, namespace: shop}
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: shop-developers}
---
# The log agent needs one Secret, but can list all Secrets. Its token is on every node.
apiVersion: v1
kind: Namespace
metadata: {name: logging}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: log-agent, namespace: logging}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: log-agent}
rules:
- apiGroups: [""]
  resources: [namespaces, pods, secrets]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: log-agent}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: log-agent}
subjects:
- {kind: ServiceAccount, name: log-agent, namespace: logging}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: log-agent, namespace: logging}
spec:
  selector: {matchLabels: {app: log-agent}}
  template:
    metadata: {labels: {app: log-agent}}
    spec:
      serviceAccountName: log-agent
      containers:
      - {name: agent, image: example.com/logging/agent:0.9.3}
---
# The support team can only read. The built-in view role does not include Secrets.
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: support, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: shop-support}
