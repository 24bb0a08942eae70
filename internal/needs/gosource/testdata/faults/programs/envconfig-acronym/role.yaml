apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: envconfig-acronym}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: envconfig-acronym, namespace: ops}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: envconfig-acronym, namespace: ops}
spec:
  template:
    spec:
      serviceAccountName: envconfig-acronym
      containers:
      - name: main
        image: ko://example.com/cases/envconfig-acronym
        command: [/envconfig-acronym]
        env: [{name: APP_ENABLE_E_C2, value: "true"}, {name: APP_WATCH_N_SS, value: "team"}]
