# The bindings that a cloud or a distribution puts in every cluster. A record matches only if the binding's name and
# namespace, the role's name and the subject all do.
#
#   bindings   have names that only this provider uses
#   shared     have names that others use too, and count only in a cluster that is known to be from this provider
#   role       is the binding's name if it is left out
#   namespace  is left out for a ClusterRoleBinding. "*" is any, and NAMESPACE in a subject stands for that one
#   for        repeats the record, with each word in place of $
#
# A wrong or missing record leaves a finding among the owner's.

# Source: the Amazon EKS User Guide for eks:addon-cluster-admin. Most other names of bindings were compared with public
# listings of clusters. Model knowledge, not checked: most roles and subjects.
- name: EKS
  bindings:
  - {binding: "eks:addon-cluster-admin", role: cluster-admin, subjects: ["user:eks:addon-manager"]}
  - binding: eks:$
    subjects: ["user:eks:$"]
    for: [addon-manager, authenticator, az-poller, cloud-controller-manager, cluster-event-watcher, coredns-autoscaler, fargate-manager,
      fargate-scheduler, k8s-metrics, network-policy-controller, node-manager, pod-identity-mutating-webhook, service-operations]
  - binding: eks:$
    namespace: kube-system
    subjects: ["user:eks:$"]
    for: [addon-manager, authenticator, az-poller, certificate-controller, coredns-autoscaler, fargate-manager, k8s-metrics,
      network-policy-controller, node-manager, service-operations]
  - {binding: "eks:certificate-controller", role: "system:controller:certificate-controller", subjects: ["user:eks:certificate-controller"]}
  - {binding: "eks:certificate-controller-$", for: [approver, signer, manager], subjects: ["user:eks:certificate-controller", "user:eks:certificate-controller-$"]}
  - {binding: "eks:nodewatcher", subjects: ["user:eks:cluster-event-watcher", "user:eks:nodewatcher"]}
  - {binding: "eks:tagging-controller", subjects: ["sa:kube-system/tagging-controller", "user:eks:cloud-controller-manager"]}
  - {binding: "eks:kube-proxy", role: "system:node-proxier", subjects: ["sa:kube-system/kube-proxy"]}
  - {binding: "eks:kube-proxy-fargate", role: "system:node-proxier", subjects: ["group:system:node-proxier"]}
  - {binding: "eks:kube-proxy-windows", role: "system:node-proxier", subjects: ["group:eks:kube-proxy-windows"]}
  - {binding: "eks:node-bootstrapper", subjects: ["group:system:bootstrappers", "group:system:nodes"]}
  - {binding: "eks:podsecuritypolicy:authenticated", role: "eks:podsecuritypolicy:privileged", subjects: ["group:system:authenticated"]}
  - {binding: vpc-resource-controller-rolebinding, role: vpc-resource-controller-role, subjects: ["user:eks:vpc-resource-controller", "sa:kube-system/vpc-resource-controller"]}
  - {binding: eks-vpc-resource-controller-rolebinding, namespace: kube-system, role: eks-vpc-resource-controller-role, subjects: ["user:eks:vpc-resource-controller", "sa:kube-system/eks-vpc-resource-controller"]}
  shared:
  - {binding: aws-node, subjects: ["sa:kube-system/aws-node"]}
  - &coredns {binding: "system:coredns", subjects: ["sa:kube-system/coredns"]}

# The names of the cluster-wide bindings and their roles were compared with a public listing of a cluster.
# Model knowledge, not checked: the subjects, and the service agent.
- name: GKE
  bindings:
  - binding: system:$
    subjects: ["user:system:$"]
    for: [clustermetrics, gcp-controller-manager, gke-common-webhooks, kubestore-collector, managed-certificate-controller, resource-tracker]
  - {binding: "system:gke-$", for: [controller, master-resourcequota], subjects: ["user:system:gke-$"]}
  - {binding: "system:gke-hpa-$", for: [actor, service-reader], subjects: ["user:system:vpa-recommender"]}
  - {binding: "system:gke-uas-$", for: [collection-reader, metrics-reader], subjects: ["user:system:vpa-recommender"]}
  - {binding: "system:gke-uas-hpa-controller", role: "system:controller:horizontal-pod-autoscaler", subjects: ["user:system:vpa-recommender"]}
  - {binding: "system:glbc-status", subjects: ["user:system:controller:glbc", "user:system:l7-lb-controller"]}
  - {binding: master-monitoring-role-binding, role: "system:master-monitoring-role", subjects: ["user:system:master-prom-to-sd-monitor"]}
  - {binding: "gce:gke-metadata-server-reader", subjects: ["sa:kube-system/gke-metadata-server"]}
  - {binding: gke-metrics-agent, subjects: ["sa:kube-system/gke-metrics-agent"]}
  - {binding: fluentbit-gke-pod-label-reader, subjects: ["sa:kube-system/fluentbit-gke"]}
  - {binding: roles/container.serviceAgent, subjects: ["user:service-*@container-engine-robot.iam.gserviceaccount.com"]}
  shared:
  - {binding: "gce:beta:kubelet-certificate-bootstrap", subjects: ["user:kubelet"]}
  - {binding: "gce:beta:kubelet-certificate-rotation", subjects: ["group:system:nodes"]}
  - {binding: "gce:cloud-provider", subjects: ["sa:kube-system/cloud-provider"]}
  - {binding: "gmp-system:$", for: [collector, operator], subjects: ["sa:gmp-system/$"]}
  - {binding: $, for: [netd, konnectivity-agent-cpha, maintenance-handler], subjects: ["sa:kube-system/$"]}
  - {binding: "system:$", for: [kube-dns-autoscaler, metrics-server], subjects: ["sa:kube-system/$"]}
  - {binding: "system:cloud-controller-manager", subjects: ["user:system:cloud-controller-manager", "sa:kube-system/cloud-controller-manager"]}
  - {binding: "system:kube-proxy", role: "system:node-proxier", subjects: ["sa:kube-system/kube-proxy"]}
  - {binding: "system:konnectivity-server", role: "system:auth-delegator", subjects: ["user:system:konnectivity-server"]}
  - {binding: cluster-autoscaler, subjects: ["user:system:cluster-autoscaler"]}
  - {binding: event-exporter-rb, role: view, subjects: ["sa:kube-system/event-exporter-sa"]}
  - {binding: kube-apiserver-kubelet-api-admin, role: kubelet-api-admin, subjects: ["user:kube-apiserver"]}
  - {binding: kubelet-bootstrap, role: "system:node-bootstrapper", subjects: ["user:kubelet"]}
  - {binding: kubelet-bootstrap-node-bootstrapper, role: "system:node-bootstrapper", subjects: ["user:kubelet-bootstrap"]}
  - {binding: kubelet-bootstrap-certificate-bootstrap, role: "gce:beta:kubelet-certificate-bootstrap", subjects: ["user:kubelet-bootstrap"]}
  - {binding: kubelet-cluster-admin, role: "system:node", subjects: ["user:kubelet"]}
  - {binding: kubelet-user-npd-binding, role: "system:node-problem-detector", subjects: ["user:kubelet", "group:system:nodes"]}
  - {binding: npd-binding, role: "system:node-problem-detector", subjects: ["user:system:node-problem-detector"]}
  - {binding: pdcsi-controller-$-binding, role: pdcsi-$-role, for: [attacher, provisioner, resizer], subjects: ["user:system:pdcsi-controller"]}
  - {binding: pdcsi-snapshotter-binding, role: pdcsi-snapshotter-role, subjects: ["user:system:pdcsi-controller"]}
  - {binding: snapshot-controller-role, role: snapshot-controller-runner, subjects: ["user:system:snapshot-controller"]}
  - &metricsAuth {binding: "metrics-server:system:auth-delegator", role: "system:auth-delegator", subjects: ["sa:kube-system/metrics-server"]}

# The names of the first four bindings and their roles were compared with public listings of clusters.
# Model knowledge, not checked: the subjects, and the other records.
# The groups in aks-cluster-admin-binding-aad are the owner's choice, so that binding has no record.
- name: AKS
  bindings:
  - {binding: aks-cluster-admin-binding, role: cluster-admin, subjects: ["user:clusterAdmin", "user:clusterUser"]}
  - {binding: aks-service-rolebinding, role: aks-service, subjects: ["user:aks-support"]}
  - {binding: "system:aks-client-node-proxier", role: "system:node-proxier", subjects: ["group:system:nodes", "user:nodeclient"]}
  - {binding: "system:aks-client-nodes", role: "system:node", subjects: ["group:system:nodes", "user:nodeclient"]}
  shared:
  - {binding: auto-approve-csrs-for-group, role: "system:certificates.k8s.io:certificatesigningrequests:nodeclient", subjects: ["group:system:bootstrappers"]}
  - {binding: auto-approve-renewals-for-nodes, role: "system:certificates.k8s.io:certificatesigningrequests:selfnodeclient", subjects: ["group:system:nodes"]}
  - {binding: create-csrs-for-bootstrapping, role: "system:node-bootstrapper", subjects: ["group:system:bootstrappers"]}
  - {binding: cloud-node-manager, subjects: ["sa:kube-system/cloud-node-manager"]}
  - {binding: container-health-read-logs-global, role: container-health-log-reader, subjects: ["user:clusterUser", "user:clusterMonitoringUser"]}
  - {binding: csi-$-node-secret-binding, role: csi-$-node-secret-role, for: [azuredisk, azurefile], subjects: ["sa:kube-system/csi-$-node-sa"]}
  - {binding: "system:$", for: [coredns, coredns-autoscaler, metrics-server], subjects: ["sa:kube-system/$"]}
  - *metricsAuth

# Source, from cluster-admins to system:node-bootstrapper: pkg/bootstrappolicy in github.com/openshift/openshift-apiserver.
# Model knowledge, not checked: the controllers, the operators and the bindings of each project.
- name: OpenShift
  bindings:
  - {binding: cluster-admins, role: cluster-admin, subjects: ["group:system:cluster-admins", "user:system:admin"]}
  - {binding: cluster-readers, role: cluster-reader, subjects: ["group:system:cluster-readers"]}
  - {binding: "system:node-admins", role: "system:node-admin", subjects: ["group:system:node-admins", "user:system:master"]}
  - {binding: "system:sdn-readers", role: "system:sdn-reader", subjects: ["group:system:nodes"]}
  - {binding: "system:node-proxiers", role: "system:node-proxier", subjects: ["group:system:nodes"]}
  - {binding: self-provisioners, role: self-provisioner, subjects: ["group:system:authenticated:oauth"]}
  - {binding: $s, role: $, for: [basic-user, self-access-reviewer, "system:oauth-token-deleter", "system:webhook"],
     subjects: &everyone ["group:system:authenticated", "group:system:unauthenticated"]}
  - {binding: $-binding, role: $, for: [cluster-status, "system:build-strategy-docker", "system:build-strategy-source", "system:build-strategy-jenkinspipeline"],
     subjects: ["group:system:authenticated"]}
  - {binding: "system:$", for: ["openshift:discovery", scope-impersonation], subjects: *everyone}
  - {binding: "system:node-bootstrapper", subjects: ["sa:openshift-infra/node-bootstrapper"]}
  - binding: system:openshift:controller:$
    subjects: ["sa:openshift-infra/$"]
    for: [build-config-change-controller, build-controller, cluster-quota-reconciliation-controller, default-rolebindings-controller,
      deployer-controller, deploymentconfig-controller, image-import-controller, image-trigger-controller, ingress-to-route-controller,
      namespace-security-allocation-controller, origin-namespace-controller, pv-recycler-controller, resourcequota-controller,
      service-ingress-ip-controller, service-serving-cert-controller, serviceaccount-controller, serviceaccount-pull-secrets-controller,
      template-instance-controller, template-instance-finalizer-controller, template-service-broker, unidling-controller]
  - binding: system:openshift:operator:$
    role: cluster-admin
    subjects: ["sa:openshift-$/$"]
    for: [etcd-operator, kube-apiserver-operator, kube-controller-manager-operator, kube-storage-version-migrator-operator, service-ca-operator]
  - binding: system:openshift:operator:openshift-$
    role: cluster-admin
    subjects: ["sa:openshift-$/openshift-$"]
    for: [apiserver-operator, config-operator, controller-manager-operator]
  - {binding: "system:openshift:operator:authentication", role: cluster-admin, subjects: ["sa:openshift-authentication-operator/authentication-operator"]}
  - {binding: "system:openshift:operator:cluster-kube-scheduler-operator", role: cluster-admin, subjects: ["sa:openshift-kube-scheduler-operator/openshift-kube-scheduler-operator"]}
  - {binding: "system:openshift:operator:openshift-$-installer", role: cluster-admin, for: [etcd, kube-apiserver, kube-controller-manager, kube-scheduler],
     subjects: ["sa:openshift-$/installer-sa"]}
  - {binding: "system:openshift:operator:$-recovery", role: cluster-admin, for: [kube-apiserver, kube-controller-manager, kube-scheduler],
     subjects: ["sa:openshift-$/localhost-recovery-client"]}
  - {binding: "system:openshift:openshift-apiserver", role: cluster-admin, subjects: ["sa:openshift-apiserver/openshift-apiserver-sa"]}
  - {binding: "system:openshift:oauth-apiserver", role: cluster-admin, subjects: ["sa:openshift-oauth-apiserver/oauth-apiserver-sa"]}
  - {binding: "system:openshift:openshift-authentication", role: cluster-admin, subjects: ["sa:openshift-authentication/oauth-openshift"]}
  - {binding: cluster-version-operator, role: cluster-admin, subjects: ["sa:openshift-cluster-version/default"]}
  - {binding: cluster-network-operator, role: cluster-admin, subjects: ["sa:openshift-network-operator/cluster-network-operator"]}
  - {binding: cluster-storage-operator-role, role: cluster-admin, subjects: ["sa:openshift-cluster-storage-operator/cluster-storage-operator"]}
  - {binding: "system:image-pullers", namespace: "*", role: "system:image-puller", subjects: ["group:system:serviceaccounts:NAMESPACE"]}
  - {binding: "system:image-builders", namespace: "*", role: "system:image-builder", subjects: ["sa:NAMESPACE/builder"]}
  - {binding: "system:deployers", namespace: "*", role: "system:deployer", subjects: ["sa:NAMESPACE/deployer"]}

# Source of the first two: manifests/rolebindings.yaml in github.com/k3s-io/k3s.
# Model knowledge, not checked: the other records, and group:system:nodes in the second.
- name: k3s
  bindings:
  - {binding: kube-apiserver-kubelet-admin, role: "system:kubelet-api-admin", subjects: ["user:kube-apiserver"]}
  - {binding: "system:k3s-controller", subjects: ["user:system:k3s-controller", "group:system:nodes"]}
  - {binding: k3s-cloud-controller-manager, subjects: &k3sCloud ["user:k3s-cloud-controller-manager"]}
  - {binding: k3s-cloud-controller-manager-auth-delegator, role: "system:auth-delegator", subjects: *k3sCloud}
  shared:
  - {binding: helm-kube-system-$, role: cluster-admin, for: [traefik, traefik-crd], subjects: ["sa:kube-system/helm-$"]}
  - {binding: local-path-provisioner-bind, role: local-path-provisioner-role, subjects: ["sa:kube-system/local-path-provisioner-service-account"]}
  - {binding: clustercidrs-node, subjects: ["group:system:nodes"]}
  - {binding: "system:metrics-server", subjects: ["sa:kube-system/metrics-server"]}
  - *metricsAuth
  - *coredns

# Model knowledge of cmd/kubeadm/app/phases in Kubernetes. It was compared with another project's list, and not with kubeadm itself.
- name: kubeadm
  bindings:
  - {binding: "kubeadm:cluster-admins", role: cluster-admin, subjects: ["group:kubeadm:cluster-admins"]}
  - {binding: "kubeadm:get-nodes", subjects: [&joining "group:system:bootstrappers:kubeadm:default-node-token"]}
  - {binding: "kubeadm:kubelet-bootstrap", role: "system:node-bootstrapper", subjects: [*joining]}
  - {binding: "kubeadm:node-autoapprove-bootstrap", role: "system:certificates.k8s.io:certificatesigningrequests:nodeclient", subjects: [*joining]}
  - {binding: "kubeadm:node-autoapprove-certificate-rotation", role: "system:certificates.k8s.io:certificatesigningrequests:selfnodeclient", subjects: ["group:system:nodes"]}
  - {binding: "kubeadm:node-proxier", role: "system:node-proxier", subjects: ["sa:kube-system/kube-proxy"]}
  - {binding: "kubeadm:apiserver-kubelet-client", role: "system:kubelet-api-admin", subjects: ["user:kube-apiserver-kubelet-client"]}
  - {binding: "kubeadm:$", namespace: kube-system, for: [kubelet-config, nodes-kubeadm-config], subjects: [*joining, "group:system:nodes"]}
  - {binding: "kubeadm:kubeadm-certs", namespace: kube-system, subjects: [*joining]}
  - {binding: "kubeadm:bootstrap-signer-clusterinfo", namespace: kube-public, subjects: ["user:system:anonymous"]}
  shared:
  - {binding: kube-proxy, namespace: kube-system, subjects: [*joining]}
  - *coredns
