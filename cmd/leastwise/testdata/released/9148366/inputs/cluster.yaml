# What store.sh adds to a real cluster, besides shop.yaml, before it takes the snapshot.
apiVersion: v1
kind: Node
metadata: {name: n1, labels: {pool: web}}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
  namespace: default
  annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::111122223333:role/web"}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  name: backup-token
  namespace: shop
  finalizers: [example.com/keep]
  annotations: {kubernetes.io/service-account.name: backup}
type: kubernetes.io/service-account-token
---
apiVersion: v1
kind: ConfigMap
metadata: {name: aws-auth, namespace: kube-system}
data:
  mapRoles: '[{rolearn: "arn:aws:iam::111122223333:role/ops", username: ops, groups: ["system:masters"]}]'
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: monitoring}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {monitoring: "true"}}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: kustomization-reader, labels: {monitoring: "true"}}
rules: [{apiGroups: [kustomize.toolkit.fluxcd.io], resources: [kustomizations], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: monitoring}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: monitoring}
subjects: [{kind: Group, name: ops}]
---
apiVersion: v1
kind: Pod
metadata: {name: web, namespace: default}
spec:
  serviceAccountName: web
  nodeName: n1
  hostPID: true
  containers:
  - name: web
    image: example.com/web
    command: [/web]
    args: [--leader-elect, --feature-gates=Fast=true, --watch-namespace=shop]
    env:
    - {name: WATCH_NAMESPACE, value: shop}
    - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
    envFrom: [{secretRef: {name: web-login}}, {configMapRef: {name: settings}}]
    securityContext: {privileged: true}
  volumes:
  - {name: data, persistentVolumeClaim: {claimName: web-data}}
  - {name: host, hostPath: {path: /var/log}}
  - {name: tokens, projected: {sources: [{serviceAccountToken: {path: vault, audience: vault}}]}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: web-data}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  claimRef: {namespace: default, name: web-data}
  csi: {driver: disks.example.com, volumeHandle: web-data, nodeStageSecretRef: {namespace: storage, name: stage}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: web-data}
spec: {attacher: disks.example.com, nodeName: n1, source: {persistentVolumeName: web-data}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kustomizations.kustomize.toolkit.fluxcd.io}
spec:
  group: kustomize.toolkit.fluxcd.io
  scope: Namespaced
  names: {kind: Kustomization, plural: kustomizations, shortNames: [only-in-snapshot]}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
# The snapshot is taken as this user, who may not list CronJobs, so that it records a gap.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: reader}
rules:
- {apiGroups: ["", apps, rbac.authorization.k8s.io, storage.k8s.io, resource.k8s.io, admissionregistration.k8s.io, kustomize.toolkit.fluxcd.io], resources: ["*"], verbs: [list]}
- {apiGroups: [batch], resources: [jobs], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: reader}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: reader}
subjects: [{kind: User, name: reader}]
