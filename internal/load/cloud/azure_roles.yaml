# What Azure's built-in roles allow on a cluster. Each action is under Microsoft.ContainerService/managedClusters/.
# A definition of the role under --cloud takes the place of its record.
# Source of the first five: "Azure built-in roles for Containers" (github.com/MicrosoftDocs/azure-docs).

- id: b1ff04bb-8a4e-4dc4-8eb5-8693973ce19b
  name: Azure Kubernetes Service RBAC Cluster Admin
  actions: [listClusterUserCredential/action]
  dataActions: ["*"]

- id: 3498e952-d568-435e-9b2c-8d77e338d7f7
  name: Azure Kubernetes Service RBAC Admin
  actions: [listClusterUserCredential/action]
  dataActions: ["*"]
  notDataActions: [namespaces/write, namespaces/delete, resourcequotas/write, resourcequotas/delete]

- id: a7ffa36f-339b-4b5c-8bdf-e2c188b2c0eb
  name: Azure Kubernetes Service RBAC Writer
  dataActions: [configmaps/*, endpoints/*, events/*, persistentvolumeclaims/*, pods/*, replicationcontrollers/*, secrets/*,
    serviceaccounts/*, services/*, limitranges/read, namespaces/read, resourcequotas/read,
    apps/daemonsets/*, apps/deployments/*, apps/replicasets/*, apps/statefulsets/*, apps/controllerrevisions/read,
    autoscaling/horizontalpodautoscalers/*, batch/cronjobs/*, batch/jobs/*,
    coordination.k8s.io/leases/read, coordination.k8s.io/leases/write, coordination.k8s.io/leases/delete,
    discovery.k8s.io/endpointslices/read, events.k8s.io/events/read,
    extensions/daemonsets/*, extensions/deployments/*, extensions/ingresses/*, extensions/networkpolicies/*, extensions/replicasets/*,
    metrics.k8s.io/nodes/read, metrics.k8s.io/pods/read, networking.k8s.io/ingresses/*, networking.k8s.io/networkpolicies/*,
    policy/poddisruptionbudgets/*]

- id: 7f6c6a51-bcf8-42ba-9220-52d62157d7db
  name: Azure Kubernetes Service RBAC Reader
  dataActions: [configmaps/read, endpoints/read, events/read, limitranges/read, namespaces/read, persistentvolumeclaims/read, pods/read,
    replicationcontrollers/read, resourcequotas/read, serviceaccounts/read, services/read,
    apps/controllerrevisions/read, apps/daemonsets/read, apps/deployments/read, apps/replicasets/read, apps/statefulsets/read,
    autoscaling/horizontalpodautoscalers/read, batch/cronjobs/read, batch/jobs/read,
    discovery.k8s.io/endpointslices/read, events.k8s.io/events/read,
    extensions/daemonsets/read, extensions/deployments/read, extensions/ingresses/read, extensions/networkpolicies/read, extensions/replicasets/read,
    metrics.k8s.io/nodes/read, metrics.k8s.io/pods/read, networking.k8s.io/ingresses/read, networking.k8s.io/networkpolicies/read,
    policy/poddisruptionbudgets/read]

- id: 0ab0b1a8-8aac-4efd-b8c2-3ee1fb270be8
  name: Azure Kubernetes Service Cluster Admin Role
  actions: [listClusterAdminCredential/action, accessProfiles/listCredential/action]

# Model knowledge, not checked. An older copy of the same page gives the first of these only read and write.
- {id: ed7f3fbd-7b88-4dd4-9017-9adb7ce333f8, name: Azure Kubernetes Service Contributor Role, actions: ["*"]}
- {id: 4abbcc35-e782-43d8-92c5-2d3f1bd2253f, name: Azure Kubernetes Service Cluster User Role, actions: [listClusterUserCredential/action]}
- {id: 8e3af657-a8ff-443c-a75c-2fe8c4bcb635, name: Owner, actions: ["*"]}
- {id: b24988ac-6180-42a0-ab88-20f7382dd24c, name: Contributor, actions: ["*"]}
- {id: acdd72a7-3385-48ef-bd42-f606fba81ae7, name: Reader}
