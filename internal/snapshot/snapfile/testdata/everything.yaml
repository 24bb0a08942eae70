# Sets every field that a Snapshot keeps, in objects that an API server accepts. The word PLANTED
# stands wherever a value must not be kept.
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {pod-security.kubernetes.io/warn: baseline}}
---
apiVersion: v1
kind: Node
metadata: {name: n1, labels: {pool: web}, annotations: {note: PLANTED}}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
  namespace: shop
  annotations: {eks.amazonaws.com/role-arn: "arn:aws:iam::111122223333:role/web", note: PLANTED}
automountServiceAccountToken: false
---
apiVersion: v1
kind: Secret
metadata:
  name: web-token
  namespace: shop
  finalizers: [example.com/keep]
  annotations:
    kubernetes.io/service-account.name: web
    kubectl.kubernetes.io/last-applied-configuration: '{"stringData":{"extra":"PLANTED"}}'
type: kubernetes.io/service-account-token
stringData: {extra: PLANTED}
---
apiVersion: v1
kind: Secret
metadata: {name: web-login, namespace: shop}
stringData: {password: PLANTED}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: shop}
data: {password: PLANTED}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: aws-auth, namespace: kube-system}
data: {mapRoles: "[]", other: PLANTED}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: monitoring}
aggregationRule:
  clusterRoleSelectors:
  - matchLabels: {monitoring: "true"}
    matchExpressions: [{key: tier, operator: NotIn, values: [test]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: metrics, labels: {monitoring: "true"}}
rules:
- {nonResourceURLs: [/metrics], verbs: [get]}
- {apiGroups: [""], resources: [nodes/proxy], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: monitoring}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: monitoring}
subjects:
- {kind: Group, name: ops, namespace: ignored}
- {kind: User, name: "system:node:n1"}
- {kind: User, name: "system:serviceaccount:shop:as-user"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: web, namespace: shop, annotations: {note: PLANTED}}
rules:
- {apiGroups: [""], resources: [secrets], resourceNames: [web-login], verbs: [get]}
- {apiGroups: [batch], resources: [jobs], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: web, namespace: shop}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: web}
subjects:
- {kind: ServiceAccount, name: web, namespace: shop}
- {kind: User, name: "dana <dana@example.com>"}
---
apiVersion: v1
kind: Pod
metadata:
  name: web-0
  namespace: shop
  annotations: {note: PLANTED}
  ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: web, uid: 00000000-0000-0000-0000-000000000001, controller: true}]
spec:
  serviceAccountName: web
  automountServiceAccountToken: false
  nodeName: n1
  hostPID: true
  imagePullSecrets: [{name: registry}]
  resourceClaims: [{name: gpu, resourceClaimName: web-gpu}]
  containers:
  - name: web
    image: example.com/web
    command: [/web, PLANTED]
    args: [--leader-elect, --password=PLANTED, --token, PLANTED, -pPLANTED, --feature-gates, Fast=true, --watch-namespace=shop, --debug=false]
    env:
    - {name: PASSWORD, value: PLANTED}
    - {name: INIT_CONFIG, value: PLANTED}
    - {name: WATCH_NAMESPACE, value: PLANTED}
    - {name: HOME_NAMESPACE, valueFrom: {configMapKeyRef: {name: settings, key: PLANTED}}}
    envFrom: [{secretRef: {name: web-login}}, {configMapRef: {name: settings}}]
  initContainers:
  - {name: setup, image: example.com/setup, command: [sh, -c, "login --password PLANTED"], securityContext: {privileged: true}}
  volumes:
  - {name: data, persistentVolumeClaim: {claimName: web-data}}
  - {name: keys, csi: {driver: keys.example.com, volumeAttributes: {key: PLANTED}}}
  - {name: host, hostPath: {path: /var/lib/kubelet}}
  - name: tokens
    projected: {sources: [{serviceAccountToken: {path: api}}, {serviceAccountToken: {path: vault, audience: vault}}]}
---
apiVersion: v1
kind: Pod
metadata: {name: static-n1, namespace: kube-system, annotations: {kubernetes.io/config.mirror: PLANTED}}
spec: {nodeName: n1, containers: [{name: static, image: example.com/static}]}
status: {phase: Failed}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report, namespace: shop}
spec:
  schedule: "@yearly"
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, serviceAccountName: web, containers: [{name: report, image: example.com/report}]}}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent, namespace: shop}
spec:
  selector: {matchLabels: {app: agent}}
  template:
    metadata: {labels: {app: agent}, annotations: {note: PLANTED}}
    spec: {nodeSelector: {pool: none}, serviceAccountName: web, containers: [{name: agent, image: example.com/agent, args: [/usr/bin/agent, PLANTED]}]}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: web-data}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteOnce]
  claimRef: {namespace: shop, name: web-data}
  csi:
    driver: disks.example.com
    volumeHandle: web-data
    volumeAttributes: {key: PLANTED}
    nodeStageSecretRef: {namespace: storage, name: stage}
    nodeExpandSecretRef: {namespace: storage, name: expand}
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
  names: {kind: Kustomization, plural: kustomizations, shortNames: [ks]}
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: shop, namespace: shop}
spec: {serviceAccountName: web, postBuild: {substitute: {password: PLANTED}}}
