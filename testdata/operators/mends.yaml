# Model-labelled. README.md explains the fields.

- folder: before/trust-manager-3df6932
  repository: cert-manager/trust-manager
  commit: "54fc59905083"
  arguments: -f deploy/charts/trust-manager --install-namespace cert-manager --source cmd/trust-manager
  mendedBy: "3df6932b2249"
  added: ["create,patch events.events.k8s.io"]
  found: "certain"

- folder: before/cloudnative-pg-efaa764
  repository: cloudnative-pg/cloudnative-pg
  commit: "88db1b2d6a6a"
  arguments: -f config/default --source cmd/manager
  mendedBy: "efaa76413957"
  added: ["update databaseroles.postgresql.cnpg.io/finalizers"]
  found: "conditional"

- folder: before/keda-5b81441
  repository: kedacore/keda
  commit: "2f4cb43278f0"
  arguments: -f config/default --source cmd/operator
  mendedBy: "5b81441313ff"
  added: ["create,patch events"]
  found: "conditional"

- folder: before/spark-operator-f750974
  repository: kubeflow/spark-operator
  commit: "3acd0f1a900a"
  arguments: -f charts/spark-operator-chart --install-namespace spark-operator --set controller.uiIngress.enable=true --set controller.uiIngress.urlFormat=spark.example.com --source cmd
  mendedBy: "f75097449d7c"
  added: ["list,watch ingresses.networking.k8s.io"]
  found: "conditional"

- folder: before/spark-operator-bd2eda2
  repository: kubeflow/spark-operator
  commit: "a73374905276"
  arguments: -f charts/spark-operator-chart --install-namespace spark-operator --set replicaCount=2 --source .
  mendedBy: "bd2eda216b79"
  added: ["get,create,update leases.coordination.k8s.io"]
  found: "certain"

- folder: before/cluster-api-a5d89ed
  repository: kubernetes-sigs/cluster-api
  commit: "64c0753ba6b8"
  arguments: -f controlplane/kubeadm/config/default --source controlplane/kubeadm
  mendedBy: "a5d89ed25207"
  added: ["delete secrets"]
  found: "no"

- folder: before/descheduler-5a201a3
  repository: kubernetes-sigs/descheduler
  commit: "fc484030b9ca"
  arguments: -f charts/descheduler --install-namespace kube-system --set kind=Deployment --source cmd/descheduler
  mendedBy: "5a201a32d945"
  added: ["list,watch poddisruptionbudgets.policy"]
  found: "conditional"

- folder: before/jobset-1baccd1
  repository: kubernetes-sigs/jobset
  commit: "4e5f73b4061f"
  arguments: -f config/default --source .
  mendedBy: "1baccd15c883"
  added: ["patch events"]
  found: "conditional"

- folder: before/external-dns-fb87e34
  repository: kubernetes-sigs/external-dns
  commit: "8dd49cc8b261"
  arguments: -f charts/external-dns --install-namespace external-dns --set sources={gateway-grpcroute} --source .
  mendedBy: "fb87e344db34"
  added: ["list,watch namespaces"]
  found: "conditional"

- folder: before/external-dns-070b2c5
  repository: kubernetes-sigs/external-dns
  commit: "c88150b1c773"
  arguments: -f charts/external-dns --install-namespace external-dns --set sources={f5-transportserver} --source .
  mendedBy: "070b2c5f8a5b"
  added: ["list,watch transportservers.cis.f5.com"]
  found: "conditional"

- folder: before/kueue-7b27445
  repository: kubernetes-sigs/kueue
  commit: "62f7f55f627e"
  arguments: -f config/default --source cmd/kueue
  mendedBy: "7b27445988de"
  added: ["update cohorts.kueue.x-k8s.io/status"]
  found: "certain"

- folder: before/metallb-df8e7ed
  repository: metallb/metallb
  commit: "4a6b00c04967"
  arguments: -f config/manifests/metallb-native.yaml --source controller
  mendedBy: "df8e7ed342ec"
  added: ["watch validatingwebhookconfigurations.admissionregistration.k8s.io", "watch customresourcedefinitions.apiextensions.k8s.io"]
  found: "certain"

- folder: before/metallb-bd07d3d
  repository: metallb/metallb
  commit: "4fea26829d98"
  arguments: -f config/manifests/metallb-frr-k8s.yaml --source speaker
  mendedBy: "bd07d3dbd537"
  added: ["delete frrconfigurations.frrk8s.metallb.io"]
  found: "certain"

- folder: before/prometheus-operator-ce2b016
  repository: prometheus-operator/prometheus-operator
  commit: "f7f07bcdfb41"
  arguments: -f example/rbac/prometheus-operator --source cmd/operator
  mendedBy: "ce2b016682b5"
  added: ["create,patch events.events.k8s.io"]
  found: "conditional"

- folder: before/local-path-provisioner-7c486ae
  repository: rancher/local-path-provisioner
  commit: "964c10d96f30"
  arguments: -f deploy/chart/local-path-provisioner --install-namespace local-path-storage --source .
  mendedBy: "7c486aed66f5"
  added: ["update persistentvolumeclaims"]
  found: "conditional"
