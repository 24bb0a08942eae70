# Three teams on a cluster with add-ons, as they should be. mistakes.yaml adds what should not be.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: platform-admins}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: Group, name: platform, apiGroup: rbac.authorization.k8s.io}]
---
apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels: {pod-security.kubernetes.io/enforce: baseline}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: developers, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: developer}
subjects: [{kind: Group, name: team-shop, apiGroup: rbac.authorization.k8s.io}]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
  namespace: shop
  labels: {app.kubernetes.io/managed-by: Helm, app.kubernetes.io/instance: shop-web, app.kubernetes.io/name: web}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  labels: {app.kubernetes.io/managed-by: Helm, app.kubernetes.io/instance: shop-web, app.kubernetes.io/name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {serviceAccountName: web, containers: [{name: web, image: example.com/shop/web:1}]}
---
apiVersion: v1
kind: Namespace
metadata:
  name: search
  labels: {pod-security.kubernetes.io/enforce: baseline}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: developers, namespace: search}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: developer}
subjects: [{kind: Group, name: team-search, apiGroup: rbac.authorization.k8s.io}]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
  namespace: search
  labels: {app.kubernetes.io/managed-by: Helm, app.kubernetes.io/instance: search-web, app.kubernetes.io/name: web}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: search
  labels: {app.kubernetes.io/managed-by: Helm, app.kubernetes.io/instance: search-web, app.kubernetes.io/name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {serviceAccountName: web, containers: [{name: web, image: example.com/search/web:1}]}
---
apiVersion: v1
kind: Namespace
metadata:
  name: billing
  labels: {pod-security.kubernetes.io/enforce: baseline}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: developers, namespace: billing}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: developer}
subjects: [{kind: Group, name: team-billing, apiGroup: rbac.authorization.k8s.io}]
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
  namespace: billing
  labels: {app.kubernetes.io/managed-by: Helm, app.kubernetes.io/instance: billing-web, app.kubernetes.io/name: web}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: billing
  labels: {app.kubernetes.io/managed-by: Helm, app.kubernetes.io/instance: billing-web, app.kubernetes.io/name: web}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {serviceAccountName: web, containers: [{name: web, image: example.com/billing/web:1}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: developer}
rules:
- {apiGroups: ["", apps, batch], resources: ["*"], verbs: [get, list, watch]}
- {apiGroups: [""], resources: [pods, pods/exec, configmaps, services, secrets], verbs: [create, update, patch, delete]}
- {apiGroups: [apps], resources: [deployments], verbs: [create, update, patch, delete]}
