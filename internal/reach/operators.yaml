# Controllers that act for whoever can write their objects. docs/escalation-paths.md has the format.
version: 1
operators:
- name: kustomize-controller
  product: Flux
  sourceRead: v1.9.4
  recognise:
    images: [kustomize-controller]
    names: [kustomize-controller]
  acts: applies
  objects:
  - {resource: kustomizations.kustomize.toolkit.fluxcd.io, kind: Kustomization, editable: true}
  accountField: spec.serviceAccountName
  remoteFields: [spec.kubeConfig.secretRef.name, spec.kubeConfig.configMapRef.name]
  sources: &flux-sources
  - gitrepositories.source.toolkit.fluxcd.io
  - ocirepositories.source.toolkit.fluxcd.io
  - helmrepositories.source.toolkit.fluxcd.io
  - buckets.source.toolkit.fluxcd.io
  flags: &flux-flags
    defaultAccount: default-service-account
    ownNamespace: watch-all-namespaces=false
    localSources: no-cross-namespace-refs=true
  lockdown:
  - &default-account
    flag: --default-service-account=default
    effect: an object that names no service account is applied as the default service account of its namespace, not as the controller
  - &local-sources
    flag: --no-cross-namespace-refs=true
    effect: a tenant cannot use sources in another namespace
  - flag: --no-remote-bases=true
    effect: a build cannot fetch bases from outside its source
  actions:
  - acts: supplies-manifests
    objects:
    - &git {resource: gitrepositories.source.toolkit.fluxcd.io, kind: GitRepository, includeField: spec.include.repository.name}
    - &oci {resource: ocirepositories.source.toolkit.fluxcd.io, kind: OCIRepository}
    - &bucket {resource: buckets.source.toolkit.fluxcd.io, kind: Bucket}
    - &artifact {resource: externalartifacts.source.toolkit.fluxcd.io, kind: ExternalArtifact}
    referenceFields: [spec.sourceRef]

- name: helm-controller
  product: Flux
  sourceRead: v1.6.3
  recognise:
    images: [helm-controller]
    names: [helm-controller]
    notImages: [rancher/, k3s-io/]
  acts: applies
  objects:
  - {resource: helmreleases.helm.toolkit.fluxcd.io, kind: HelmRelease, editable: true}
  accountField: spec.serviceAccountName
  remoteFields: [spec.kubeConfig.secretRef.name, spec.kubeConfig.configMapRef.name]
  sources: *flux-sources
  flags: *flux-flags
  lockdown: [*default-account, *local-sources]
  actions:
  - acts: supplies-manifests
    objects:
    - *git
    - *oci
    - *bucket
    - *artifact
    - {resource: helmrepositories.source.toolkit.fluxcd.io, kind: HelmRepository}
    - {resource: helmcharts.source.toolkit.fluxcd.io, kind: HelmChart, relays: true, generatedFrom: spec.chart.spec.sourceRef}
    referenceFields: [spec.chartRef, spec.chart.spec.sourceRef]
    verifyFields: [spec.chart.spec.verify]

- name: argocd-application-controller
  product: Argo CD
  sourceRead: v3.5.1
  recognise:
    names: [argocd-application-controller]
    labels: {app.kubernetes.io/part-of: argocd, app.kubernetes.io/component: application-controller}
  acts: syncs-projects
  objects:
  - {resource: applications.argoproj.io, kind: Application, editable: true}
  - {resource: applicationsets.argoproj.io, kind: ApplicationSet, editable: true}
  actions:
  # Each of these decides who is an administrator of Argo CD, and an administrator can change any project:
  # by the default role, by another identity provider, or by turning authentication off.
  - acts: creates-objects
    objects: [{resource: configmaps, kind: ConfigMap, names: [argocd-rbac-cm]}]
    watches: {own: true}
    assuming: the subject can log in to Argo CD's API server
  - acts: creates-objects
    objects: [{resource: configmaps, kind: ConfigMap, names: [argocd-cm]}]
    watches: {own: true}
    assuming: &argo-server the subject can connect to Argo CD's API server
  # It has the administrator's password, and the key that signs sessions.
  - acts: creates-objects
    objects: [{resource: secrets, kind: Secret, names: [argocd-secret]}]
    watches: {own: true}
    assuming: *argo-server
  - acts: creates-objects
    objects: [{resource: configmaps, kind: ConfigMap, names: [argocd-cmd-params-cm]}]
    watches: {own: true}
    assuming: the subject can connect to Argo CD's API server, and that server restarts

- name: argocd-applicationset-controller
  product: Argo CD
  sourceRead: v3.5.1
  recognise:
    names: [argocd-applicationset-controller]
  actions:
  # A generator sends the Secret that it names to its own address. The controller does not start with
  # other namespaces unless those addresses are limited.
  - acts: reads-secrets
    objects: [{resource: applicationsets.argoproj.io, kind: ApplicationSet, editable: true}]
    watches: {own: true}
    offWith: token-ref-strict-mode=true
    assuming: Argo CD's settings allow the generator, and the controller can connect to a server of the subject

- name: workflow-controller
  product: Argo Workflows
  sourceRead: v4.1.2
  recognise:
    images: [argoproj/workflow-controller, argo-workflow-controller, argo-workflowcontroller]
    names: [workflow-controller]
  acts: runs-pods
  # A Workflow has no status subresource, so whoever changes one can also start it again.
  objects: &workflows
  - {resource: workflows.argoproj.io, kind: Workflow, editable: true}
  - {resource: cronworkflows.argoproj.io, kind: CronWorkflow, editable: true}
  flags:
    ownNamespace: namespaced=true
    namespace: managed-namespace
  restrictedBy: {configMap: workflow-controller-configmap, nameFlag: configmap, key: workflowRestrictions}
  actions:
  # The restrictions allow any workflow that refers to a template.
  - acts: runs-pods
    objects:
    - {resource: workflowtemplates.argoproj.io, kind: WorkflowTemplate, editable: true}
    - {resource: clusterworkflowtemplates.argoproj.io, kind: ClusterWorkflowTemplate, editable: true, clusterScoped: true}
    with: *workflows
  - acts: runs-pods
    objects:
    - {resource: workflowtemplates.argoproj.io, kind: WorkflowTemplate, editOnly: true}
    - {resource: clusterworkflowtemplates.argoproj.io, kind: ClusterWorkflowTemplate, editOnly: true, clusterScoped: true}
    assuming: a workflow in that namespace uses the template later

- name: tekton-pipelines-controller
  product: Tekton
  sourceRead: v1.15.0
  recognise:
    images: [tektoncd/pipeline/cmd/controller, tektoncd/pipeline/controller]
    names: [tekton-pipelines-controller]
  acts: runs-pods
  # Its webhook refuses a change to the spec of a run.
  objects:
  - {resource: taskruns.tekton.dev, kind: TaskRun}
  - {resource: pipelineruns.tekton.dev, kind: PipelineRun}
  flags:
    namespace: namespace
  actions:
  # A run chooses the service account, and these choose the code.
  - acts: runs-pods
    objects:
    - {resource: tasks.tekton.dev, kind: Task, editOnly: true}
    - {resource: pipelines.tekton.dev, kind: Pipeline, editOnly: true}
    - {resource: stepactions.tekton.dev, kind: StepAction, editOnly: true}
    assuming: a later run uses the object, with that service account

- name: argo-rollouts
  product: Argo Rollouts
  sourceRead: v1.9.1
  recognise:
    images: ["/argo-rollouts:"]
    names: [argo-rollouts, rollouts-controller]
  flags:
    ownNamespace: namespaced=true
    namespace: namespace
  actions:
  - acts: runs-pods
    creates: replicasets.apps
    objects:
    - {resource: rollouts.argoproj.io, kind: Rollout, editable: true}
    - {resource: experiments.argoproj.io, kind: Experiment, editable: true}
  - acts: runs-pods
    creates: jobs.batch
    objects: [{resource: analysisruns.argoproj.io, kind: AnalysisRun, editable: true}]
  - acts: runs-pods
    creates: jobs.batch
    objects:
    - {resource: analysistemplates.argoproj.io, kind: AnalysisTemplate, editOnly: true}
    - {resource: clusteranalysistemplates.argoproj.io, kind: ClusterAnalysisTemplate, editOnly: true, clusterScoped: true}
    assuming: a rollout in that namespace uses the template later

- name: kyverno-admission-controller
  product: Kyverno
  sourceRead: v1.19.0
  recognise:
    images: ["/kyverno:"]
    names: [kyverno-admission-controller]
  actions:
  - acts: changes-pods
    objects:
    - &policy {resource: policies.kyverno.io, kind: Policy, editable: true}
    - &namespaced-mutating {resource: namespacedmutatingpolicies.policies.kyverno.io, kind: NamespacedMutatingPolicy, editable: true}
    watches:
      exceptIn: {configMap: kyverno, nameVariable: INIT_CONFIG, key: resourceFilters, pattern: '\[(?:\*/\*|\*|Pod),([^,\]]+),\*\]'}
  # A policy of any type can send GET and POST requests to the API server as the controller.
  - acts: creates-objects
    objects:
    - &cluster-policy {resource: clusterpolicies.kyverno.io, kind: ClusterPolicy, editable: true, clusterScoped: true}
    - &mutating {resource: mutatingpolicies.policies.kyverno.io, kind: MutatingPolicy, editable: true, clusterScoped: true}
    - {resource: validatingpolicies.policies.kyverno.io, kind: ValidatingPolicy, editable: true, clusterScoped: true}
  - acts: creates-objects
    confined: true
    objects: [*policy]
    # A filter is for the request that triggers a rule, and any kind or subresource can be the trigger.
    watches: &unfiltered
      exceptIn: {configMap: kyverno, nameVariable: INIT_CONFIG, key: resourceFilters, pattern: '\[\*/\*,([^,\]]+),\*\]'}
  - acts: reads-secrets
    objects: [*policy]
    watches: *unfiltered
  # Older releases put their own token in a policy's call to any service.
  - acts: sends-token
    objects: [*policy]
    watches: *unfiltered
    fixedIn: [v1.16.4, v1.17.2]
    assuming: &connects the controller can connect to a server of the subject

- name: kyverno-background-controller
  product: Kyverno
  sourceRead: v1.19.0
  recognise:
    images: [kyverno/background-controller, kyverno-background-controller]
    names: [kyverno-background-controller]
  actions:
  - acts: creates-objects
    objects:
    - *cluster-policy
    - *mutating
    - {resource: generatingpolicies.policies.kyverno.io, kind: GeneratingPolicy, editable: true, clusterScoped: true}
  - acts: creates-objects
    confined: true
    objects:
    - *policy
    - *namespaced-mutating
    - {resource: namespacedgeneratingpolicies.policies.kyverno.io, kind: NamespacedGeneratingPolicy, editable: true}
    watches: *unfiltered

- name: keda-operator
  product: KEDA
  sourceRead: v2.20.2
  recognise:
    images: ["/keda:"]
    names: [keda-operator]
  # ScaledObjects keep their gap: a trigger can send out a workload's variables and existing credentials.
  actions:
  - acts: runs-pods
    creates: jobs.batch
    objects:
    - &scaled-job {resource: scaledjobs.keda.sh, kind: ScaledJob, editable: true}
    watches: &keda-namespaces {variable: WATCH_NAMESPACE}
  # To log in to Vault, it sends its own token to the address that the object gives.
  - acts: sends-token
    objects:
    - {resource: triggerauthentications.keda.sh, kind: TriggerAuthentication, editable: true}
    - {resource: clustertriggerauthentications.keda.sh, kind: ClusterTriggerAuthentication, editable: true, clusterScoped: true}
    with:
    - {resource: scaledobjects.keda.sh, kind: ScaledObject, editable: true}
    - *scaled-job
    watches: *keda-namespaces
    assuming: *connects
  - acts: sends-token
    objects:
    - {resource: triggerauthentications.keda.sh, kind: TriggerAuthentication, editOnly: true}
    - {resource: clustertriggerauthentications.keda.sh, kind: ClusterTriggerAuthentication, editOnly: true, clusterScoped: true}
    watches: *keda-namespaces
    assuming: a trigger uses it, and the controller can connect to a server of the subject

- name: prometheus-operator
  product: Prometheus Operator
  sourceRead: v0.92.0
  recognise:
    images: ["/prometheus-operator:"]
    names: [prometheus-operator]
  harmless: [prometheusrules.monitoring.coreos.com]
  actions:
  - acts: runs-pods
    creates: statefulsets.apps
    objects: &prometheuses
    - {resource: prometheuses.monitoring.coreos.com, kind: Prometheus, editable: true}
    - {resource: prometheusagents.monitoring.coreos.com, kind: PrometheusAgent, editable: true}
    watches: {flags: [prometheus-instance-namespaces, namespaces], exceptFlag: deny-namespaces}
  - acts: runs-pods
    creates: statefulsets.apps
    objects: [{resource: alertmanagers.monitoring.coreos.com, kind: Alertmanager, editable: true}]
    watches: {flags: [alertmanager-instance-namespaces, namespaces], exceptFlag: deny-namespaces}
  - acts: runs-pods
    creates: statefulsets.apps
    objects: [{resource: thanosrulers.monitoring.coreos.com, kind: ThanosRuler, editable: true}]
    watches: {flags: [thanos-ruler-instance-namespaces, namespaces], exceptFlag: deny-namespaces}
  # Only a ServiceMonitor can name a file, such as Prometheus's own token, as its credential.
  - acts: sends-token
    objects: &service-monitors [{resource: servicemonitors.monitoring.coreos.com, kind: ServiceMonitor, editable: true}]
    through:
      objects: *prometheuses
      accountField: spec.serviceAccountName
      selectorField: spec.serviceMonitorSelector
      namespaceSelectorField: spec.serviceMonitorNamespaceSelector
      offWith: [spec.arbitraryFSAccessThroughSMs.deny=true, spec.automountServiceAccountToken=false]
    watches: &monitored {flags: [namespaces], exceptFlag: deny-namespaces}
    assuming: &scrapes Prometheus can connect to a server of the subject
  - acts: reads-secrets
    objects: *service-monitors
    through: {objects: *prometheuses, selectorField: spec.serviceMonitorSelector, namespaceSelectorField: spec.serviceMonitorNamespaceSelector}
    watches: *monitored
    assuming: *scrapes
  - acts: reads-secrets
    objects: [{resource: podmonitors.monitoring.coreos.com, kind: PodMonitor, editable: true}]
    through: {objects: *prometheuses, selectorField: spec.podMonitorSelector, namespaceSelectorField: spec.podMonitorNamespaceSelector}
    watches: *monitored
    assuming: *scrapes
  - acts: reads-secrets
    objects: [{resource: probes.monitoring.coreos.com, kind: Probe, editable: true}]
    through: {objects: *prometheuses, selectorField: spec.probeSelector, namespaceSelectorField: spec.probeNamespaceSelector}
    watches: *monitored
    assuming: *scrapes
  - acts: reads-secrets
    objects: [{resource: scrapeconfigs.monitoring.coreos.com, kind: ScrapeConfig, editable: true}]
    through: {objects: *prometheuses, selectorField: spec.scrapeConfigSelector, namespaceSelectorField: spec.scrapeConfigNamespaceSelector}
    watches: *monitored
    assuming: *scrapes

- name: external-secrets
  product: External Secrets
  sourceRead: v2.9.0
  recognise:
    images: ["/external-secrets:"]
    names: [external-secrets]
    notNames: [webhook, cert-controller]
  flags:
    namespace: namespace
  actions:
  # To check a store, it sends the credential that the store names to the store's server.
  - &checks-store
    acts: requests-tokens
    objects: &stores [{resource: secretstores.external-secrets.io, kind: SecretStore, editable: true}]
    offWith: &unchecked-stores enable-secret-store-reconciler=false
    assuming: *connects
  - {<<: *checks-store, acts: reads-secrets}
  - &checks-cluster-store
    acts: requests-tokens
    objects: &cluster-stores [{resource: clustersecretstores.external-secrets.io, kind: ClusterSecretStore, editable: true, clusterScoped: true}]
    offWith: &unchecked-cluster-stores enable-cluster-store-reconciler=false
    assuming: *connects
  - {<<: *checks-cluster-store, acts: reads-secrets}
  # It also sends that credential to use a store that it does not check. A PushSecret can use any such store.
  - &pushes
    acts: requests-tokens
    objects: *stores
    with: [{resource: pushsecrets.external-secrets.io, kind: PushSecret, editable: true}]
    onlyWith: *unchecked-stores
    offWith: enable-push-secret-reconciler=false
    assuming: *connects
  - {<<: *pushes, acts: reads-secrets}
  - &pushes-to-cluster-store {<<: *pushes, objects: *cluster-stores, onlyWith: *unchecked-cluster-stores, anyNamespace: true}
  - {<<: *pushes-to-cluster-store, acts: reads-secrets}
  # An ExternalSecret waits until its store is marked ready, unless the flood gate is off.
  - &pulls
    acts: requests-tokens
    objects: *stores
    with: &external-secrets [{resource: externalsecrets.external-secrets.io, kind: ExternalSecret, editable: true, partial: true}]
    onlyWith: enable-flood-gate=false
    assuming: *connects
  - {<<: *pulls, acts: reads-secrets}
  - &uses-changed-store
    acts: requests-tokens
    objects: [{resource: secretstores.external-secrets.io, kind: SecretStore, editOnly: true}]
    onlyWith: *unchecked-stores
    assuming: the store is in use, and the controller can connect to a server of the subject
  - {<<: *uses-changed-store, acts: reads-secrets}
  # Older releases write a token Secret if the template asks for one. What the stores hold is not known.
  - acts: writes-secrets
    objects: *external-secrets
    fixedIn: [v2.9.0]
  - acts: writes-secrets
    objects:
    - {resource: clusterexternalsecrets.external-secrets.io, kind: ClusterExternalSecret, editable: true, clusterScoped: true, partial: true}
    offWith: enable-cluster-external-secret-reconciler=false
    fixedIn: [v2.9.0]
  - acts: creates-objects
    confined: true
    objects: *external-secrets
    onlyWith: unsafe-allow-generic-targets=true

- name: cert-manager
  product: cert-manager
  sourceRead: v1.21.1
  recognise:
    images: [cert-manager-controller, cert-manager/controller]
    names: [cert-manager-controller]
  flags:
    namespace: namespace
  harmless: [certificates.cert-manager.io, certificaterequests.cert-manager.io]
  actions:
  # To check a Vault issuer, it sends the credential that the issuer names to the issuer's server.
  - acts: reads-secrets
    objects: &issuers [{resource: issuers.cert-manager.io, kind: Issuer, editable: true}]
    assuming: *connects
  - acts: requests-tokens
    objects: *issuers
    assuming: *connects
  - acts: reads-secrets
    objects: &cluster-issuers [{resource: clusterissuers.cert-manager.io, kind: ClusterIssuer, editable: true, clusterScoped: true}]
    namespaceFlag: cluster-resource-namespace=kube-system
    assuming: *connects
  - acts: requests-tokens
    objects: *cluster-issuers
    namespaceFlag: cluster-resource-namespace=kube-system
    assuming: *connects

- name: k3s-helm-controller
  product: k3s and RKE2
  sourceRead: v0.17.7
  recognise:
    images: [rancher/helm-controller, k3s-io/helm-controller]
    builtInto: [k3s, RKE2]
  actions:
  # Each HelmChart gets a Job, whose image it may choose, with a new account and ClusterRoleBinding.
  - acts: grants-role
    objects: [{resource: helmcharts.helm.cattle.io, kind: HelmChart, editable: true}]
    roleFlag: job-cluster-role
    watches: &chart-namespaces {flags: [namespace], variable: NAMESPACE}
  - acts: grants-role
    objects: [{resource: helmchartconfigs.helm.cattle.io, kind: HelmChartConfig, editable: true}]
    roleFlag: job-cluster-role
    watches: *chart-namespaces
    assuming: the namespace has a HelmChart whose values can add objects

- name: provider-kubernetes
  product: Crossplane
  sourceRead: v1.2.1
  recognise:
    images: ["/provider-kubernetes:"]
    names: [provider-kubernetes]
  actions:
  # An Object with a namespace is not kept to that namespace.
  - acts: creates-objects
    objects:
    - &object {resource: objects.kubernetes.crossplane.io, kind: Object, editable: true, clusterScoped: true}
    - &namespaced-object {resource: objects.kubernetes.m.crossplane.io, kind: Object, editable: true}
    assuming: &injected a ProviderConfig makes the provider use its own service account
  - acts: creates-objects
    objects: [*object]
    with: [{resource: providerconfigs.kubernetes.crossplane.io, kind: ProviderConfig, editable: true, clusterScoped: true}]
  - acts: creates-objects
    objects: [*namespaced-object]
    with:
    - {resource: providerconfigs.kubernetes.m.crossplane.io, kind: ProviderConfig, editable: true}
    - {resource: clusterproviderconfigs.kubernetes.m.crossplane.io, kind: ClusterProviderConfig, editable: true, clusterScoped: true}

- name: provider-helm
  product: Crossplane
  sourceRead: v1.4.0
  recognise:
    images: ["/provider-helm:"]
    names: [provider-helm]
  actions:
  - acts: creates-objects
    objects:
    - &release {resource: releases.helm.crossplane.io, kind: Release, editable: true, clusterScoped: true}
    - &namespaced-release {resource: releases.helm.m.crossplane.io, kind: Release, editable: true}
    assuming: *injected
  - acts: creates-objects
    objects: [*release]
    with: [{resource: providerconfigs.helm.crossplane.io, kind: ProviderConfig, editable: true, clusterScoped: true}]
  - acts: creates-objects
    objects: [*namespaced-release]
    with:
    - {resource: providerconfigs.helm.m.crossplane.io, kind: ProviderConfig, editable: true}
    - {resource: clusterproviderconfigs.helm.m.crossplane.io, kind: ClusterProviderConfig, editable: true, clusterScoped: true}

- name: velero
  product: Velero
  sourceRead: v1.18.1
  recognise:
    images: ["/velero:"]
    names: [velero]
    notNames: [node-agent, restic]
  actions:
  # A backup's hooks run commands in the pods that it covers. Backups and Restores have no status
  # subresource, so whoever changes one can also start it again.
  - acts: enters-pods
    anyNamespace: true
    objects:
    - {resource: backups.velero.io, kind: Backup, editable: true}
    - {resource: schedules.velero.io, kind: Schedule, editable: true}
    watches: &velero-namespace {flags: [namespace, n], variable: VELERO_NAMESPACE, own: true}
  - acts: creates-objects
    objects: &restores [{resource: restores.velero.io, kind: Restore, editable: true}]
    watches: *velero-namespace
    assuming: a backup has the objects that the subject needs, or the subject can add such a backup
  - acts: creates-objects
    objects: *restores
    with: [{resource: backupstoragelocations.velero.io, kind: BackupStorageLocation, editable: true}]
    watches: *velero-namespace

- name: catalog-operator
  product: OLM
  sourceRead: v0.46.0
  recognise:
    names: [catalog-operator]
  actions:
  # It installs with its own account, unless the namespace's OperatorGroup names another.
  - acts: creates-objects
    objects: &subscriptions [{resource: subscriptions.operators.coreos.com, kind: Subscription, editable: true}]
    with: [{resource: catalogsources.operators.coreos.com, kind: CatalogSource, editable: true}]
    through: &operator-groups
      objects: [{resource: operatorgroups.operators.coreos.com, kind: OperatorGroup}]
      accountField: spec.serviceAccountName
  - acts: creates-objects
    objects: *subscriptions
    through: *operator-groups
    assuming: &catalog a catalog has an operator that asks for such permissions
  - acts: creates-objects
    objects: *subscriptions
    with: &own-group [{resource: operatorgroups.operators.coreos.com, kind: OperatorGroup, editable: true}]
    assuming: *catalog
  # The manifests of an InstallPlan are in its status. It skips a plan that has none.
  - acts: creates-objects
    objects: &plans [{resource: installplans.operators.coreos.com/status, kind: InstallPlan, editOnly: true}]
    through: *operator-groups
  - acts: creates-objects
    objects: *plans
    with: *own-group

- name: olm-operator
  product: OLM
  sourceRead: v0.46.0
  recognise:
    names: [olm-operator]
  actions:
  # It creates the Deployments and webhooks of a ClusterServiceVersion, but not the roles that it asks for.
  - acts: runs-pods
    creates: deployments.apps
    objects: &service-versions
    - {resource: clusterserviceversions.operators.coreos.com, kind: ClusterServiceVersion, editable: true, partial: true}
    through: *operator-groups
    watches: &olm-namespaces {flags: [watchedNamespaces]}
  - acts: runs-pods
    creates: deployments.apps
    objects: *service-versions
    with: *own-group
    watches: *olm-namespaces
  # A webhook sees the namespaces that the OperatorGroup targets.
  - acts: changes-pods
    anyNamespace: true
    objects: *service-versions
    with: *own-group
    watches: *olm-namespaces

- name: operator-controller
  product: OLM v1
  sourceRead: v1.11.0
  recognise:
    images: [operator-framework/operator-controller, olm-operator-controller]
    names: [operator-controller-controller-manager]
  actions:
  - acts: creates-objects
    objects: &extensions [{resource: clusterextensions.olm.operatorframework.io, kind: ClusterExtension, editable: true, clusterScoped: true}]
    assuming: *catalog
  - acts: creates-objects
    objects: *extensions
    with: [{resource: clustercatalogs.olm.operatorframework.io, kind: ClusterCatalog, editable: true, clusterScoped: true}]

- name: rbac-manager
  product: RBAC Manager
  sourceRead: v1.10.0
  recognise:
    images: ["/rbac-manager:"]
    names: [rbac-manager]
  # It creates only bindings and accounts, but it may bind its own roles to anyone.
  acts: creates-objects
  objects: [{resource: rbacdefinitions.rbacmanager.reactiveops.io, kind: RBACDefinition, editable: true, clusterScoped: true}]
