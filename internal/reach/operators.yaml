# Controllers that act for whoever can write their objects. docs/escalation-paths.md has the format.
version: 1
operators:
- name: kustomize-controller
  product: Flux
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

- name: helm-controller
  product: Flux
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

- name: argocd-application-controller
  product: Argo CD
  recognise:
    names: [argocd-application-controller]
    labels: {app.kubernetes.io/part-of: argocd, app.kubernetes.io/component: application-controller}
  acts: syncs-projects
  objects:
  - {resource: applications.argoproj.io, kind: Application, editable: true}
  - {resource: applicationsets.argoproj.io, kind: ApplicationSet, editable: true}

- name: workflow-controller
  product: Argo Workflows
  recognise:
    images: [argoproj/workflow-controller, argo-workflow-controller, argo-workflowcontroller]
    names: [workflow-controller]
  acts: runs-pods
  objects:
  - {resource: workflows.argoproj.io, kind: Workflow}
  - {resource: cronworkflows.argoproj.io, kind: CronWorkflow, editable: true}
  flags:
    ownNamespace: namespaced=true
    namespace: managed-namespace
  restrictedBy: {configMap: workflow-controller-configmap, key: workflowRestrictions}

- name: tekton-pipelines-controller
  product: Tekton
  recognise:
    images: [tektoncd/pipeline/cmd/controller, tektoncd/pipeline/controller]
    names: [tekton-pipelines-controller]
  acts: runs-pods
  objects:
  - {resource: taskruns.tekton.dev, kind: TaskRun}
  - {resource: pipelineruns.tekton.dev, kind: PipelineRun}
  flags:
    namespace: namespace
