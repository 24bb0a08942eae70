# The access policies of EKS. A policy has the rules of the one that it includes too.
# Source: "Review access policy permissions" in the Amazon EKS User Guide (github.com/awsdocs/amazon-eks-user-guide, December 2024).
# The guide gives no rules for the policies of Auto Mode, so they are not here, and each is a gap.

- name: AmazonEKSClusterAdminPolicy
  rules:
  - {apiGroups: ["*"], resources: ["*"], verbs: ["*"]}
  - {nonResourceURLs: ["*"], verbs: ["*"]}

- name: AmazonEKSAdminViewPolicy
  rules:
  - {apiGroups: ["*"], resources: ["*"], verbs: &read [get, list, watch]}

- name: AmazonEKSViewPolicy
  rules:
  - apiGroups: [""]
    resources: [bindings, configmaps, endpoints, events, limitranges, namespaces, namespaces/status, persistentvolumeclaims,
      persistentvolumeclaims/status, pods, pods/log, pods/status, replicationcontrollers, replicationcontrollers/scale,
      replicationcontrollers/status, resourcequotas, resourcequotas/status, serviceaccounts, services, services/status]
    verbs: *read
  - apiGroups: [apps]
    resources: [controllerrevisions, daemonsets, daemonsets/status, deployments, deployments/scale, deployments/status, replicasets,
      replicasets/scale, replicasets/status, statefulsets, statefulsets/scale, statefulsets/status]
    verbs: *read
  - apiGroups: [extensions]
    resources: [daemonsets, daemonsets/status, deployments, deployments/scale, deployments/status, ingresses, ingresses/status,
      networkpolicies, replicasets, replicasets/scale, replicasets/status, replicationcontrollers/scale]
    verbs: *read
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers, horizontalpodautoscalers/status], verbs: *read}
  - {apiGroups: [batch], resources: [cronjobs, cronjobs/status, jobs, jobs/status], verbs: *read}
  - {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: *read}
  - {apiGroups: [networking.k8s.io], resources: [ingresses, ingresses/status, networkpolicies], verbs: *read}
  - {apiGroups: [policy], resources: [poddisruptionbudgets, poddisruptionbudgets/status], verbs: *read}

- name: AmazonEKSEditPolicy
  includes: AmazonEKSViewPolicy
  rules:
  - {apiGroups: [""], resources: [pods/attach, pods/exec, pods/portforward, pods/proxy, secrets, services/proxy], verbs: *read}
  - {apiGroups: [""], resources: [serviceaccounts], verbs: [impersonate]}
  - apiGroups: [""]
    resources: [configmaps, events, persistentvolumeclaims, pods, pods/attach, pods/exec, pods/portforward, pods/proxy,
      replicationcontrollers, replicationcontrollers/scale, secrets, serviceaccounts, services, services/proxy]
    verbs: &write [create, delete, deletecollection, patch, update]
  - apiGroups: [apps]
    resources: [daemonsets, deployments, deployments/rollback, deployments/scale, replicasets, replicasets/scale, statefulsets, statefulsets/scale]
    verbs: *write
  - apiGroups: [extensions]
    resources: [daemonsets, deployments, deployments/rollback, deployments/scale, ingresses, networkpolicies, replicasets,
      replicasets/scale, replicationcontrollers/scale]
    verbs: *write
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: *write}
  - {apiGroups: [batch], resources: [cronjobs, jobs], verbs: *write}
  - {apiGroups: [networking.k8s.io], resources: [ingresses, networkpolicies], verbs: *write}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: *write}

- name: AmazonEKSAdminPolicy
  includes: AmazonEKSEditPolicy
  rules:
  - {apiGroups: [authorization.k8s.io], resources: [localsubjectaccessreviews], verbs: [create]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings, roles], verbs: [create, delete, deletecollection, get, list, patch, update, watch]}

- name: AmazonEKSHybridPolicy
  rules:
  - {apiGroups: ["*"], resources: [nodes], verbs: [list]}
