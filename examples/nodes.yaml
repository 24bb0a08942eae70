# Two nodes, one pod, and the binding that older clusters and some providers still have. Try:
#
#   leastwise can -f examples/nodes.yaml node:worker-2 get secrets ledger-db -n payments
#   leastwise show -f examples/nodes.yaml node:worker-2
apiVersion: v1
kind: Node
metadata: {name: worker-1}
---
apiVersion: v1
kind: Node
metadata: {name: worker-2}
---
# The Node authorizer lets worker-1, and only worker-1, read this pod's Secret.
apiVersion: v1
kind: Pod
metadata: {name: ledger, namespace: payments}
spec:
  nodeName: worker-1
  containers:
  - name: ledger
    image: example.com/ledger:2.1
    volumeMounts: [{name: db, mountPath: /etc/db}]
  volumes:
  - name: db
    secret: {secretName: ledger-db}
---
# Any one authorizer can allow a request, so with this binding every kubelet can read every Secret.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: kubelets}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:node"}
subjects:
- {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:nodes"}
