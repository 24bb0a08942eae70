# Model-labelled. README.md explains the fields.

- folder: argo-rollouts
  repository: argoproj/argo-rollouts
  commit: "b6bd3bcf8f60" # v1.9.1
  arguments: -f manifests/install.yaml --install-namespace argo-rollouts --source .
  accounts:
    sa:argo-rollouts/argo-rollouts:
      programs: [github.com/argoproj/argo-rollouts/cmd/rollouts-controller]
      definite: 56

- folder: aws-load-balancer-controller
  repository: kubernetes-sigs/aws-load-balancer-controller
  commit: "11eb202c97e4" # v3.5.0
  arguments: -f helm/aws-load-balancer-controller --install-namespace kube-system --set clusterName=demo --source .
  accounts:
    sa:kube-system/aws-load-balancer-controller:
      programs: [sigs.k8s.io/aws-load-balancer-controller/v3]
      definite: 100
      removable:
        - update pods/status
        - update services
        - update services/status
        - update,patch globalaccelerators.aga.k8s.aws/finalizers
        - update globalaccelerators.aga.k8s.aws/status
        - update targetgroupbindings.elbv2.k8s.aws
        - update targetgroupbindings.elbv2.k8s.aws/status
        - get,list,watch,update,patch ingresses.extensions
        - update,patch ingresses.extensions/status
        - update,patch listenerruleconfigurations.gateway.k8s.aws/finalizers
        - get,update listenerruleconfigurations.gateway.k8s.aws/status
        - update,patch loadbalancerconfigurations.gateway.k8s.aws/finalizers
        - get,update,patch loadbalancerconfigurations.gateway.k8s.aws/status
        - update,patch targetgroupconfigurations.gateway.k8s.aws/finalizers
        - get,update,patch targetgroupconfigurations.gateway.k8s.aws/status
        - update,patch gatewayclasses.gateway.networking.k8s.io/finalizers
        - get,update gatewayclasses.gateway.networking.k8s.io/status
        - update,patch gateways.gateway.networking.k8s.io/finalizers
        - get,update gateways.gateway.networking.k8s.io/status
        - update grpcroutes.gateway.networking.k8s.io/finalizers
        - get,update grpcroutes.gateway.networking.k8s.io/status
        - update httproutes.gateway.networking.k8s.io/finalizers
        - get,update httproutes.gateway.networking.k8s.io/status
        - update listenersets.gateway.networking.k8s.io/finalizers
        - get,update listenersets.gateway.networking.k8s.io/status
        - patch referencegrants.gateway.networking.k8s.io
        - update tcproutes.gateway.networking.k8s.io/finalizers
        - get,update tcproutes.gateway.networking.k8s.io/status
        - update tlsroutes.gateway.networking.k8s.io/finalizers
        - get,update tlsroutes.gateway.networking.k8s.io/status
        - update udproutes.gateway.networking.k8s.io/finalizers
        - get,update udproutes.gateway.networking.k8s.io/status
        - update ingresses.networking.k8s.io
        - update ingresses.networking.k8s.io/status
        - patch configmaps named aws-load-balancer-controller-leader in kube-system
        - patch leases.coordination.k8s.io named aws-load-balancer-controller-leader in kube-system
        - get albtargetcontrolconfigs.elbv2.k8s.aws, but for named aws-load-balancer-controller-alb-target-control-agent-config

- folder: cert-manager
  repository: cert-manager/cert-manager
  commit: "24e33194fb39" # v1.21.1
  arguments: -f deploy/charts/cert-manager --release cert-manager --install-namespace cert-manager --set crds.enabled=true --source .
  accounts:
    sa:cert-manager/cert-manager:
      programs: [github.com/cert-manager/cert-manager/controller-binary]
      definite: 92
      removable:
        - update challenges.acme.cert-manager.io
        - update,patch orders.acme.cert-manager.io
        - update,patch clusterissuers.cert-manager.io
        - update,patch issuers.cert-manager.io
        - patch leases.coordination.k8s.io named cert-manager-controller in kube-system
    sa:cert-manager/cert-manager-cainjector:
      programs: [github.com/cert-manager/cert-manager/cainjector-binary]
      definite: 94
      removable:
        - get,update events
        - update mutatingwebhookconfigurations.admissionregistration.k8s.io
        - update validatingwebhookconfigurations.admissionregistration.k8s.io
        - update customresourcedefinitions.apiextensions.k8s.io
        - update apiservices.apiregistration.k8s.io
        - get,update leases.coordination.k8s.io named cert-manager-cainjector-leader-election-core in kube-system
    sa:cert-manager/cert-manager-startupapicheck:
      programs: [github.com/cert-manager/cert-manager/startupapicheck-binary]
      definite: 100
    sa:cert-manager/cert-manager-webhook:
      programs: [github.com/cert-manager/cert-manager/webhook-binary]
      definite: 100

- folder: cloudnative-pg
  repository: cloudnative-pg/cloudnative-pg
  commit: "4b5e244a7d03" # v1.30.0
  arguments: -f releases/cnpg-1.30.0.yaml --source .
  accounts:
    sa:cnpg-system/cnpg-manager:
      programs: [github.com/cloudnative-pg/cloudnative-pg/cmd/manager]
      definite: 82

- folder: cluster-api
  repository: kubernetes-sigs/cluster-api
  commit: "560d4acf507b" # api/v1.14.0
  arguments: -f core/config/default --source core
  accounts:
    sa:capi-system/capi-manager:
      programs: [sigs.k8s.io/cluster-api/core]
      applier: true
      definite: 40

- folder: contour
  repository: projectcontour/contour
  commit: "b83fb6edb8c1" # v1.33.6
  arguments: -f examples/render/contour.yaml --source .
  accounts:
    sa:projectcontour/contour:
      programs: [github.com/projectcontour/contour/cmd/contour]
      definite: 82
    sa:projectcontour/contour-certgen:
      programs: [github.com/projectcontour/contour/cmd/contour]
      definite: 100
    sa:projectcontour/envoy:
      programs: [github.com/projectcontour/contour/cmd/contour]
      definite: 0

- folder: crossplane
  repository: crossplane/crossplane
  commit: "c2670a735103" # apis/v2.3.4
  arguments: -f cluster/charts/crossplane --release crossplane --install-namespace crossplane-system --source .
  accounts:
    sa:crossplane-system/crossplane:
      programs: [github.com/crossplane/crossplane/v2/cmd/crossplane]
      applier: true
      definite: 39
    sa:crossplane-system/rbac-manager:
      programs: [github.com/crossplane/crossplane/v2/cmd/crossplane]
      definite: 91
      removable:
        - get,list,watch namespaces
        - patch,deletecollection clusterrolebindings.rbac.authorization.k8s.io
        - patch clusterroles.rbac.authorization.k8s.io
        - get,list,watch,create,update,patch,escalate roles.rbac.authorization.k8s.io
        - "* clusterrolebindings.rbac.authorization.k8s.io, but for get clusterrolebindings.rbac.authorization.k8s.io; list clusterrolebindings.rbac.authorization.k8s.io; watch clusterrolebindings.rbac.authorization.k8s.io; create clusterrolebindings.rbac.authorization.k8s.io; update clusterrolebindings.rbac.authorization.k8s.io; delete clusterrolebindings.rbac.authorization.k8s.io"

- folder: descheduler
  repository: kubernetes-sigs/descheduler
  commit: "8005cdf78391" # v0.36.0
  arguments: -f kubernetes/deployment --source .
  accounts:
    sa:kube-system/descheduler-sa:
      programs: [sigs.k8s.io/descheduler/cmd/descheduler]
      definite: 73

- folder: external-dns
  repository: kubernetes-sigs/external-dns
  commit: "066a11e2158f" # v0.21.0
  arguments: -f kustomize --source .
  accounts:
    sa:default/external-dns:
      programs: [sigs.k8s.io/external-dns]
      definite: 82

- folder: external-secrets
  repository: external-secrets/external-secrets
  commit: "378bdb622ed9" # v2.9.0
  arguments: -f deploy/charts/external-secrets --install-namespace external-secrets --source .
  accounts:
    sa:external-secrets/external-secrets:
      programs: [github.com/external-secrets/external-secrets]
      definite: 43
    sa:external-secrets/external-secrets-cert-controller:
      programs: [github.com/external-secrets/external-secrets]
      definite: 63
    sa:external-secrets/external-secrets-webhook:
      programs: [github.com/external-secrets/external-secrets]
      definite: 0

- folder: external-snapshotter
  repository: kubernetes-csi/external-snapshotter
  commit: "78e32cd84e0a" # v8.6.0
  arguments: -f deploy/kubernetes/snapshot-controller --source .
  accounts:
    sa:kube-system/snapshot-controller:
      programs: [github.com/kubernetes-csi/external-snapshotter/v8/cmd/snapshot-controller]
      definite: 98
      removable:
        - list,watch,update events
        - update volumegroupsnapshotcontents.groupsnapshot.storage.k8s.io
        - patch volumegroupsnapshotcontents.groupsnapshot.storage.k8s.io/status
        - patch volumegroupsnapshots.groupsnapshot.storage.k8s.io/status
        - update volumesnapshotcontents.snapshot.storage.k8s.io
        - list,watch leases.coordination.k8s.io in kube-system

- folder: flagger
  repository: fluxcd/flagger
  commit: "15bd6ad555e6" # v1.44.0
  arguments: -f kustomize/kubernetes --source .
  accounts:
    sa:flagger-system/flagger:
      programs: [github.com/fluxcd/flagger/cmd/flagger]
      definite: 88
      removable:
        - list,watch,patch configmaps
        - get,list,watch,create,patch,delete configmaps/finalizers
        - get,list,watch,update,delete events
        - list,watch,patch secrets
        - get,list,watch,create,patch,delete secrets/finalizers
        - list,watch,patch services
        - get,list,watch,create,patch,delete services/finalizers
        - list,watch,patch apisixroutes.apisix.apache.org
        - list,watch,patch virtualnodes.appmesh.k8s.aws
        - get,list,watch,create,patch,delete virtualnodes.appmesh.k8s.aws/finalizers
        - list,watch,patch virtualrouters.appmesh.k8s.aws
        - get,list,watch,create,patch,delete virtualrouters.appmesh.k8s.aws/finalizers
        - list,watch,patch virtualservices.appmesh.k8s.aws
        - get,list,watch,create,patch,delete virtualservices.appmesh.k8s.aws/finalizers
        - list,watch,patch daemonsets.apps
        - get,list,watch,create,patch,delete daemonsets.apps/finalizers
        - list,watch deployments.apps
        - get,list,watch,create,patch,delete deployments.apps/finalizers
        - list,watch,patch horizontalpodautoscalers.autoscaling
        - get,list,watch,create,patch,delete horizontalpodautoscalers.autoscaling/finalizers
        - list,watch,patch leases.coordination.k8s.io
        - get,list,watch,create,update,patch,delete ingresses.extensions
        - get,list,watch,create,patch,delete ingresses.extensions/finalizers
        - create,update,patch,delete alertproviders.flagger.app
        - get,list,watch,create,update,patch,delete alertproviders.flagger.app/status
        - create,patch canaries.flagger.app
        - get,list,watch,create,patch,delete canaries.flagger.app/finalizers
        - get,list,watch,create,patch canaries.flagger.app/status
        - create,update,patch,delete metrictemplates.flagger.app
        - get,list,watch,create,update,patch,delete metrictemplates.flagger.app/status
        - list,watch,patch httproutes.gateway.networking.k8s.io
        - get,list,watch,create,patch,delete httproutes.gateway.networking.k8s.io/finalizers
        - list,watch,patch routetables.gateway.solo.io
        - get,list,watch,create,patch,delete routetables.gateway.solo.io/finalizers
        - list,watch,update upstreams.gloo.solo.io
        - get,list,watch,create,patch,delete upstreams.gloo.solo.io/finalizers
        - list,watch,patch scaledobjects.keda.sh
        - get,list,watch,create,patch,delete scaledobjects.keda.sh/finalizers
        - list,watch,patch trafficroutes.kuma.io
        - get,list,watch,create,patch,delete trafficroutes.kuma.io/finalizers
        - list,watch,update,patch analyses.metrics.keptn.sh
        - list,watch,update,patch keptnmetrics.metrics.keptn.sh
        - list,watch,patch destinationrules.networking.istio.io
        - get,list,watch,create,patch,delete destinationrules.networking.istio.io/finalizers
        - list,watch,patch virtualservices.networking.istio.io
        - get,list,watch,create,patch,delete virtualservices.networking.istio.io/finalizers
        - list,watch,patch ingresses.networking.k8s.io
        - get,list,watch,create,patch,delete ingresses.networking.k8s.io/finalizers
        - list,watch,patch httpproxies.projectcontour.io
        - get,list,watch,create,patch,delete httpproxies.projectcontour.io/finalizers
        - get,list,watch,create,update,patch,delete httproutegroups.specs.smi-spec.io
        - get,list,watch,create,patch,delete httproutegroups.specs.smi-spec.io/finalizers
        - list,watch,patch trafficsplits.split.smi-spec.io
        - get,list,watch,create,patch,delete trafficsplits.split.smi-spec.io/finalizers
        - get,update,delete leases.coordination.k8s.io, but for named flagger-leader-election in kube-system
        - create leases.coordination.k8s.io, but for in kube-system

- folder: flannel
  repository: flannel-io/flannel
  commit: "653531a376e6" # v0.28.8
  arguments: -f Documentation/kube-flannel.yml --source . --allow-gaps
  accounts:
    sa:kube-flannel/flannel:
      programs: [github.com/flannel-io/flannel]
      definite: 100

- folder: gatekeeper
  repository: open-policy-agent/gatekeeper
  commit: "cdf332c3f276" # v3.23.0
  arguments: -f deploy/gatekeeper.yaml --source .
  accounts:
    sa:gatekeeper-system/gatekeeper-admin:
      programs: [github.com/open-policy-agent/gatekeeper/v3]
      definite: 30

- folder: grafana-operator
  repository: grafana/grafana-operator
  commit: "4c77de5f58dd" # v5.23.0
  arguments: -f deploy/helm/grafana-operator --install-namespace grafana --source .
  accounts:
    sa:grafana/grafana-operator:
      programs: [github.com/grafana/grafana-operator/v5]
      definite: 71

- folder: ingress-nginx
  repository: kubernetes/ingress-nginx
  commit: "0a5901f3c64f" # controller-v1.15.1
  arguments: -f deploy/static/provider/cloud/deploy.yaml --source .
  accounts:
    sa:ingress-nginx/ingress-nginx:
      programs: [k8s.io/ingress-nginx/cmd/nginx]
      definite: 81
    sa:ingress-nginx/ingress-nginx-admission:
      programs: [github.com/jet/kube-webhook-certgen]
      definite: 100
      removable:
        - get,update validatingwebhookconfigurations.admissionregistration.k8s.io, but for named ingress-nginx-admission
        - get secrets in ingress-nginx, but for named ingress-nginx-admission in ingress-nginx

- folder: jobset
  repository: kubernetes-sigs/jobset
  commit: "f22e565ac3cc" # v0.12.0
  arguments: -f charts/jobset --release jobset --install-namespace jobset-system --source .
  accounts:
    sa:jobset-system/jobset-controller:
      programs: [sigs.k8s.io/jobset]
      definite: 95
      removable:
        - watch,update events
        - update,patch,delete pods
        - update,patch,delete services
        - get,patch jobs.batch/status
        - watch,update events.events.k8s.io
        - create,update,patch jobsets.jobset.x-k8s.io
        - get,patch jobsets.jobset.x-k8s.io/status
        - list,watch,patch,delete configmaps in jobset-system
        - list,watch,patch,delete leases.coordination.k8s.io in jobset-system
        - update mutatingwebhookconfigurations.admissionregistration.k8s.io, but for named jobset-mutating-webhook-configuration; named jobset-validating-webhook-configuration
        - update validatingwebhookconfigurations.admissionregistration.k8s.io, but for named jobset-mutating-webhook-configuration; named jobset-validating-webhook-configuration

- folder: keda
  repository: kedacore/keda
  commit: "68a5b5028f35" # v2.20.2
  arguments: -f config/default --source .
  accounts:
    sa:keda/keda-operator:
      programs: [github.com/kedacore/keda/v2/cmd/adapter, github.com/kedacore/keda/v2/cmd/operator, github.com/kedacore/keda/v2/cmd/webhooks]
      definite: 62
      removable:
        - list,watch configmaps/status
        - list,watch external
        - patch replicationcontrollers/scale
        - list,watch services
        - list,watch,patch *.*/scale
        - patch validatingwebhookconfigurations.admissionregistration.k8s.io
        - patch apiservices.apiregistration.k8s.io
        - patch deployments.apps/scale
        - patch replicasets.apps/scale
        - patch statefulsets.apps/scale
        - patch horizontalpodautoscalers.autoscaling
        - update,patch jobs.batch
        - patch cloudeventsources.eventing.keda.sh
        - list,watch,update cloudeventsources.eventing.keda.sh/status
        - patch clustercloudeventsources.eventing.keda.sh
        - list,watch,update clustercloudeventsources.eventing.keda.sh/status
        - patch clustertriggerauthentications.keda.sh
        - list,watch,update clustertriggerauthentications.keda.sh/status
        - patch scaledjobs.keda.sh
        - list,watch,patch scaledjobs.keda.sh/finalizers
        - list,watch,update scaledjobs.keda.sh/status
        - patch scaledobjects.keda.sh
        - list,watch,patch scaledobjects.keda.sh/finalizers
        - list,watch,update scaledobjects.keda.sh/status
        - patch triggerauthentications.keda.sh
        - list,watch,update triggerauthentications.keda.sh/status
        - patch,delete secrets in keda
        - list,watch,patch,delete leases.coordination.k8s.io in keda
        - create,patch events, but for in keda
        - update validatingwebhookconfigurations.admissionregistration.k8s.io, but for named keda-admission; named v1beta1.external.metrics.k8s.io
        - update apiservices.apiregistration.k8s.io, but for named keda-admission; named v1beta1.external.metrics.k8s.io
        - update secrets in keda, but for named kedaorg-certs in keda
        - update leases.coordination.k8s.io in keda, but for named operator.keda.sh in keda

- folder: knative-serving
  repository: knative/serving
  commit: "7ed4aa2ab601" # knative-v1.23.0
  arguments: -f config/core --source .
  accounts:
    sa:knative-serving/activator:
      programs: [knative.dev/serving/cmd/activator]
      definite: 100
    sa:knative-serving/controller:
      programs: [knative.dev/serving/cmd/autoscaler, knative.dev/serving/cmd/controller, knative.dev/serving/cmd/webhook]
      definite: 78
      removable:
        - create,update,patch,delete configmaps
        - patch endpoints
        - update,delete events
        - create,update,patch,delete namespaces
        - update,patch,delete pods
        - create,patch,delete secrets
        - create,update,patch,delete serviceaccounts
        - patch services
        - create,update,patch,delete challenges.acme.cert-manager.io
        - create,patch mutatingwebhookconfigurations.admissionregistration.k8s.io
        - create,patch validatingwebhookconfigurations.admissionregistration.k8s.io
        - create,update,patch,delete customresourcedefinitions.apiextensions.k8s.io
        - create,update,patch,delete customresourcedefinitions.apiextensions.k8s.io/status
        - patch deployments.apps
        - create,patch,delete deployments.apps/finalizers
        - create,update,patch,delete horizontalpodautoscalers.autoscaling
        - deletecollection *.autoscaling.internal.knative.dev
        - create,patch,delete,deletecollection *.autoscaling.internal.knative.dev/finalizers
        - create,patch,deletecollection *.autoscaling.internal.knative.dev/status
        - patch,deletecollection metrics.autoscaling.internal.knative.dev
        - patch metrics.autoscaling.internal.knative.dev/status
        - patch,deletecollection podautoscalers.autoscaling.internal.knative.dev
        - patch podautoscalers.autoscaling.internal.knative.dev/status
        - update,patch,delete images.caching.internal.knative.dev
        - create,update,patch,delete certificaterequests.cert-manager.io
        - patch certificates.cert-manager.io
        - create,update,patch,delete clusterissuers.cert-manager.io
        - create,update,patch,delete issuers.cert-manager.io
        - patch leases.coordination.k8s.io
        - patch endpointslices.discovery.k8s.io
        - deletecollection *.networking.internal.knative.dev
        - create,patch,delete,deletecollection *.networking.internal.knative.dev/finalizers
        - create,patch,deletecollection *.networking.internal.knative.dev/status
        - patch,deletecollection certificates.networking.internal.knative.dev
        - patch certificates.networking.internal.knative.dev/status
        - update,patch,deletecollection clusterdomainclaims.networking.internal.knative.dev
        - update,patch clusterdomainclaims.networking.internal.knative.dev/status
        - patch,deletecollection ingresses.networking.internal.knative.dev
        - update,patch ingresses.networking.internal.knative.dev/status
        - patch,deletecollection serverlessservices.networking.internal.knative.dev
        - patch serverlessservices.networking.internal.knative.dev/status
        - delete clusterroles.rbac.authorization.k8s.io named knative-serving-certmanager
        - deletecollection *.serving.knative.dev
        - create,patch,delete,deletecollection *.serving.knative.dev/finalizers
        - create,patch,deletecollection *.serving.knative.dev/status
        - deletecollection configurations.serving.knative.dev
        - patch configurations.serving.knative.dev/status
        - create,update,deletecollection domainmappings.serving.knative.dev
        - patch domainmappings.serving.knative.dev/status
        - update,deletecollection revisions.serving.knative.dev
        - patch revisions.serving.knative.dev/status
        - deletecollection routes.serving.knative.dev
        - patch routes.serving.knative.dev/status
        - create,update,patch,delete,deletecollection services.serving.knative.dev
        - patch services.serving.knative.dev/status
        - create *.autoscaling.internal.knative.dev, but for create metrics.autoscaling.internal.knative.dev; create podautoscalers.autoscaling.internal.knative.dev
        - update *.autoscaling.internal.knative.dev, but for update *.autoscaling.internal.knative.dev/finalizers; update metrics.autoscaling.internal.knative.dev; update metrics.autoscaling.internal.knative.dev/status; update podautoscalers.autoscaling.internal.knative.dev; update podautoscalers.autoscaling.internal.knative.dev/status
        - patch *.autoscaling.internal.knative.dev, but for patch *.autoscaling.internal.knative.dev/scale
        - delete *.autoscaling.internal.knative.dev, but for delete metrics.autoscaling.internal.knative.dev; delete metrics.autoscaling.internal.knative.dev/status; delete podautoscalers.autoscaling.internal.knative.dev; delete podautoscalers.autoscaling.internal.knative.dev/status
        - update *.autoscaling.internal.knative.dev/status, but for update metrics.autoscaling.internal.knative.dev/status; update podautoscalers.autoscaling.internal.knative.dev/status
        - delete *.autoscaling.internal.knative.dev/status, but for delete metrics.autoscaling.internal.knative.dev/status; delete podautoscalers.autoscaling.internal.knative.dev/status
        - create,update,delete leases.coordination.k8s.io, but for in knative-serving
        - create *.networking.internal.knative.dev, but for create certificates.networking.internal.knative.dev; create clusterdomainclaims.networking.internal.knative.dev; create ingresses.networking.internal.knative.dev; create serverlessservices.networking.internal.knative.dev
        - update *.networking.internal.knative.dev, but for update *.networking.internal.knative.dev/finalizers; update certificates.networking.internal.knative.dev; update certificates.networking.internal.knative.dev/status; update ingresses.networking.internal.knative.dev; update serverlessservices.networking.internal.knative.dev; update serverlessservices.networking.internal.knative.dev/status
        - patch *.networking.internal.knative.dev, but for patch *.networking.internal.knative.dev/scale
        - delete *.networking.internal.knative.dev, but for delete certificates.networking.internal.knative.dev; delete certificates.networking.internal.knative.dev/status; delete clusterdomainclaims.networking.internal.knative.dev; delete ingresses.networking.internal.knative.dev; delete serverlessservices.networking.internal.knative.dev; delete serverlessservices.networking.internal.knative.dev/status
        - update *.networking.internal.knative.dev/status, but for update certificates.networking.internal.knative.dev/status; update serverlessservices.networking.internal.knative.dev/status
        - delete *.networking.internal.knative.dev/status, but for delete certificates.networking.internal.knative.dev/status; delete serverlessservices.networking.internal.knative.dev/status
        - create *.serving.knative.dev, but for create configurations.serving.knative.dev; create revisions.serving.knative.dev; create routes.serving.knative.dev
        - update *.serving.knative.dev, but for update *.serving.knative.dev/finalizers; update configurations.serving.knative.dev; update configurations.serving.knative.dev/status; update domainmappings.serving.knative.dev/status; update revisions.serving.knative.dev/status; update routes.serving.knative.dev; update routes.serving.knative.dev/status; update services.serving.knative.dev/status
        - patch *.serving.knative.dev, but for patch *.serving.knative.dev/scale; patch configurations.serving.knative.dev; patch domainmappings.serving.knative.dev; patch revisions.serving.knative.dev; patch routes.serving.knative.dev
        - delete *.serving.knative.dev, but for delete configurations.serving.knative.dev; delete configurations.serving.knative.dev/status; delete domainmappings.serving.knative.dev; delete domainmappings.serving.knative.dev/status; delete revisions.serving.knative.dev; delete revisions.serving.knative.dev/status; delete routes.serving.knative.dev; delete routes.serving.knative.dev/status; delete services.serving.knative.dev/status
        - update *.serving.knative.dev/status, but for update configurations.serving.knative.dev/status; update domainmappings.serving.knative.dev/status; update revisions.serving.knative.dev/status; update routes.serving.knative.dev/status; update services.serving.knative.dev/status
        - delete *.serving.knative.dev/status, but for delete configurations.serving.knative.dev/status; delete domainmappings.serving.knative.dev/status; delete revisions.serving.knative.dev/status; delete routes.serving.knative.dev/status; delete services.serving.knative.dev/status

- folder: kube-state-metrics
  repository: kubernetes/kube-state-metrics
  commit: "4ffeda2ef866" # v2.20.0
  arguments: -f examples/standard --source .
  accounts:
    sa:kube-system/kube-state-metrics:
      programs: [k8s.io/kube-state-metrics/v2]
      definite: 100

- folder: kubernetes-replicator
  repository: mittwald/kubernetes-replicator
  commit: "44dc6db78c58" # v2.12.4
  arguments: -f deploy/deployment.yaml -f deploy/rbac.yaml --source .
  accounts:
    sa:kube-system/replicator-kubernetes-replicator:
      programs: [github.com/mittwald/kubernetes-replicator]
      definite: 100

- folder: kueue
  repository: kubernetes-sigs/kueue
  commit: "8eab68778fc1" # v0.19.2
  arguments: -f charts/kueue --release kueue --install-namespace kueue-system --source .
  accounts:
    sa:kueue-system/kueue-controller-manager:
      programs: [sigs.k8s.io/kueue/cmd/kueue]
      definite: 72

- folder: kured
  repository: kubereboot/kured
  commit: "ef3c90b2bd58" # 1.23.0
  arguments: -f kured-rbac.yaml -f kured-ds.yaml --source .
  accounts:
    sa:kube-system/kured:
      programs: [github.com/kubereboot/kured/cmd/kured]
      definite: 100

- folder: kustomize-controller
  repository: fluxcd/kustomize-controller
  commit: "1324b615da01" # api/v1.9.4
  arguments: -f $LEASTWISE_CORPUS/installs/flux.yaml --source .
  accounts:
    sa:flux-system/kustomize-controller:
      programs: [github.com/fluxcd/kustomize-controller]
      applier: true
      definite: 5

- folder: local-path-provisioner
  repository: rancher/local-path-provisioner
  commit: "49b2be8e26d6" # v0.0.37
  arguments: -f deploy/local-path-storage.yaml --source .
  accounts:
    sa:local-path-storage/local-path-provisioner-service-account:
      programs: [github.com/rancher/local-path-provisioner]
      definite: 100
      removable:
        - watch configmaps
        - list,watch nodes
        - update persistentvolumes
        - watch pods
        - list,watch pods/log
        - watch,update,patch pods in local-path-storage

- folder: metallb
  repository: metallb/metallb
  commit: "791dfcc63ced" # v0.16.1
  arguments: -f config/manifests/metallb-native.yaml --source .
  accounts:
    sa:metallb-system/controller:
      programs: [go.universe.tf/metallb/controller]
      definite: 86
      denied:
        - create tokenreviews.authentication.k8s.io
        - create subjectaccessreviews.authorization.k8s.io
      removable:
        - create,patch validatingwebhookconfigurations.admissionregistration.k8s.io named metallb-webhook-configuration
        - create,patch customresourcedefinitions.apiextensions.k8s.io named bfdprofiles.metallb.io
        - create,patch customresourcedefinitions.apiextensions.k8s.io named bgpadvertisements.metallb.io
        - create,patch customresourcedefinitions.apiextensions.k8s.io named bgppeers.metallb.io
        - create,patch customresourcedefinitions.apiextensions.k8s.io named communities.metallb.io
        - create,patch customresourcedefinitions.apiextensions.k8s.io named configurationstates.metallb.io
        - create,patch customresourcedefinitions.apiextensions.k8s.io named ipaddresspools.metallb.io
        - create,patch customresourcedefinitions.apiextensions.k8s.io named l2advertisements.metallb.io
        - update configurationstates.metallb.io
        - get,update configurationstates.metallb.io/status
        - get,list,watch configmaps in metallb-system
        - list pods in metallb-system
        - patch secrets in metallb-system
        - get,list,watch bfdprofiles.metallb.io in metallb-system
        - watch bgpadvertisements.metallb.io in metallb-system
        - watch bgppeers.metallb.io in metallb-system
        - watch l2advertisements.metallb.io in metallb-system
        - get,list,watch,create,update,patch,delete,deletecollection,* servicebgpstatuses.metallb.io in metallb-system
        - get,update,patch,* servicebgpstatuses.metallb.io/status in metallb-system
        - create configurationstates.metallb.io, but for in metallb-system
        - patch,delete configurationstates.metallb.io, but for named controller in metallb-system
        - patch configurationstates.metallb.io/status, but for named controller in metallb-system
        - update,delete secrets in metallb-system, but for named metallb-webhook-cert in metallb-system
    sa:metallb-system/speaker:
      programs: [go.universe.tf/metallb/speaker]
      definite: 94
      denied:
        - create tokenreviews.authentication.k8s.io
        - create subjectaccessreviews.authorization.k8s.io
      removable:
        - get,list,watch endpoints
        - update,deletecollection configurationstates.metallb.io
        - get,update configurationstates.metallb.io/status
        - update,deletecollection servicel2statuses.metallb.io
        - get,update servicel2statuses.metallb.io/status
        - update,deletecollection servicebgpstatuses.metallb.io in metallb-system
        - get,update servicebgpstatuses.metallb.io/status in metallb-system
        - "* configurationstates.metallb.io, but for get configurationstates.metallb.io; list configurationstates.metallb.io; watch configurationstates.metallb.io; create configurationstates.metallb.io in metallb-system; patch configurationstates.metallb.io in metallb-system; delete configurationstates.metallb.io in metallb-system"
        - "* configurationstates.metallb.io/status, but for patch configurationstates.metallb.io/status in metallb-system; delete configurationstates.metallb.io/status in metallb-system"
        - "* servicel2statuses.metallb.io, but for get servicel2statuses.metallb.io; list servicel2statuses.metallb.io; watch servicel2statuses.metallb.io; create servicel2statuses.metallb.io; patch servicel2statuses.metallb.io; delete servicel2statuses.metallb.io"
        - "* servicel2statuses.metallb.io/status, but for patch servicel2statuses.metallb.io/status; delete servicel2statuses.metallb.io/status"
        - "* servicebgpstatuses.metallb.io in metallb-system, but for get servicebgpstatuses.metallb.io in metallb-system; list servicebgpstatuses.metallb.io in metallb-system; watch servicebgpstatuses.metallb.io in metallb-system; create servicebgpstatuses.metallb.io in metallb-system; patch servicebgpstatuses.metallb.io in metallb-system; delete servicebgpstatuses.metallb.io in metallb-system"
        - "* servicebgpstatuses.metallb.io/status in metallb-system, but for patch servicebgpstatuses.metallb.io/status in metallb-system; delete servicebgpstatuses.metallb.io/status in metallb-system"

- folder: metrics-server
  repository: kubernetes-sigs/metrics-server
  commit: "2a7c4b2c7d46" # v0.9.0
  arguments: -f manifests/overlays/release --source .
  accounts:
    sa:kube-system/metrics-server:
      programs: [sigs.k8s.io/metrics-server/cmd/metrics-server]
      definite: 91

- folder: notification-controller
  repository: fluxcd/notification-controller
  commit: "0b6fcb118ea6" # api/v1.9.3
  arguments: -f config/default --source .
  accounts:
    sa:notification-system/default:
      programs: [github.com/fluxcd/notification-controller]
      definite: 60
      denied:
        - head /livez/ping
      removable:
        - update imagerepositories.image.fluxcd.io
        - get imagerepositories.image.fluxcd.io/status
        - create,update alerts.notification.toolkit.fluxcd.io
        - create,update providers.notification.toolkit.fluxcd.io
        - create,update receivers.notification.toolkit.fluxcd.io
        - get,update receivers.notification.toolkit.fluxcd.io/status
        - update buckets.source.fluxcd.io
        - get buckets.source.fluxcd.io/status
        - update gitrepositories.source.fluxcd.io
        - get gitrepositories.source.fluxcd.io/status
        - update helmrepositories.source.fluxcd.io
        - get helmrepositories.source.fluxcd.io/status
        - update ocirepositories.source.fluxcd.io
        - get ocirepositories.source.fluxcd.io/status
        - create,update,delete configmaps in notification-system
        - get,update configmaps/status in notification-system
        - delete leases.coordination.k8s.io in notification-system
        - update leases.coordination.k8s.io in notification-system, but for named notification-controller-leader-election in notification-system

- folder: opentelemetry-operator
  repository: open-telemetry/opentelemetry-operator
  commit: "543148991f8f" # apis/v0.156.0
  arguments: -f config/default --source .
  accounts:
    sa:opentelemetry-operator-system/opentelemetry-operator-controller-manager:
      programs: [github.com/open-telemetry/opentelemetry-operator]
      definite: 72

- folder: postgres-operator
  repository: zalando/postgres-operator
  commit: "a2585e3ee147" # v2.0.1
  arguments: -f charts/postgres-operator --install-namespace postgres --source .
  accounts:
    sa:postgres/postgres-operator:
      programs: [github.com/zalando/postgres-operator/cmd]
      definite: 68

- folder: prometheus-operator
  repository: prometheus-operator/prometheus-operator
  commit: "afb8164ad75c" # pkg/apis/monitoring/v0.92.0
  arguments: -f example/rbac/prometheus-operator --source .
  accounts:
    sa:default/prometheus-operator:
      programs: [github.com/prometheus-operator/prometheus-operator/cmd/operator]
      definite: 83
      removable:
        - patch,deletecollection configmaps
        - watch nodes
        - patch,deletecollection secrets
        - get,create,delete services/finalizers
        - deletecollection statefulsets.apps
        - create,update,patch,delete,deletecollection alertmanagerconfigs.monitoring.coreos.com
        - create,patch,delete,deletecollection alertmanagers.monitoring.coreos.com
        - get,list,watch,create,patch,delete,deletecollection alertmanagers.monitoring.coreos.com/finalizers
        - create,deletecollection alertmanagers.monitoring.coreos.com/status
        - create,update,patch,delete,deletecollection podmonitors.monitoring.coreos.com
        - get,list,watch,create,deletecollection podmonitors.monitoring.coreos.com/status
        - create,update,patch,delete,deletecollection probes.monitoring.coreos.com
        - get,list,watch,create,deletecollection probes.monitoring.coreos.com/status
        - create,deletecollection prometheusagents.monitoring.coreos.com
        - get,list,watch,create,patch,delete,deletecollection prometheusagents.monitoring.coreos.com/finalizers
        - create,deletecollection prometheusagents.monitoring.coreos.com/status
        - create,deletecollection prometheuses.monitoring.coreos.com
        - get,list,watch,create,patch,delete,deletecollection prometheuses.monitoring.coreos.com/finalizers
        - create,deletecollection prometheuses.monitoring.coreos.com/status
        - create,update,patch,delete,deletecollection prometheusrules.monitoring.coreos.com
        - get,list,watch,create,deletecollection prometheusrules.monitoring.coreos.com/status
        - create,update,patch,delete,deletecollection scrapeconfigs.monitoring.coreos.com
        - get,list,watch,create,deletecollection scrapeconfigs.monitoring.coreos.com/status
        - create,update,patch,delete,deletecollection servicemonitors.monitoring.coreos.com
        - get,list,watch,create,deletecollection servicemonitors.monitoring.coreos.com/status
        - create,deletecollection thanosrulers.monitoring.coreos.com
        - get,list,watch,create,patch,delete,deletecollection thanosrulers.monitoring.coreos.com/finalizers
        - create,deletecollection thanosrulers.monitoring.coreos.com/status
        - get,list,watch ingresses.networking.k8s.io
        - "* configmaps, but for get configmaps; list configmaps; watch configmaps; create configmaps; update configmaps; delete configmaps"
        - get,update,delete endpoints, but for named kubelet in kube-system
        - create endpoints, but for in kube-system
        - "* secrets, but for get secrets; list secrets; watch secrets; create secrets; update secrets; delete secrets"
        - "* statefulsets.apps, but for get statefulsets.apps; list statefulsets.apps; watch statefulsets.apps; create statefulsets.apps; update statefulsets.apps; patch statefulsets.apps; delete statefulsets.apps"
        - "* alertmanagerconfigs.monitoring.coreos.com, but for get alertmanagerconfigs.monitoring.coreos.com; list alertmanagerconfigs.monitoring.coreos.com; watch alertmanagerconfigs.monitoring.coreos.com"
        - "* alertmanagers.monitoring.coreos.com, but for get alertmanagers.monitoring.coreos.com; list alertmanagers.monitoring.coreos.com; watch alertmanagers.monitoring.coreos.com; update alertmanagers.monitoring.coreos.com"
        - "* alertmanagers.monitoring.coreos.com/finalizers, but for update alertmanagers.monitoring.coreos.com/finalizers"
        - "* alertmanagers.monitoring.coreos.com/status, but for get alertmanagers.monitoring.coreos.com/status; list alertmanagers.monitoring.coreos.com/status; watch alertmanagers.monitoring.coreos.com/status; update alertmanagers.monitoring.coreos.com/status; patch alertmanagers.monitoring.coreos.com/status; delete alertmanagers.monitoring.coreos.com/status"
        - "* podmonitors.monitoring.coreos.com, but for get podmonitors.monitoring.coreos.com; list podmonitors.monitoring.coreos.com; watch podmonitors.monitoring.coreos.com"
        - "* podmonitors.monitoring.coreos.com/status, but for update podmonitors.monitoring.coreos.com/status; patch podmonitors.monitoring.coreos.com/status; delete podmonitors.monitoring.coreos.com/status"
        - "* probes.monitoring.coreos.com, but for get probes.monitoring.coreos.com; list probes.monitoring.coreos.com; watch probes.monitoring.coreos.com"
        - "* probes.monitoring.coreos.com/status, but for update probes.monitoring.coreos.com/status; patch probes.monitoring.coreos.com/status; delete probes.monitoring.coreos.com/status"
        - "* prometheusagents.monitoring.coreos.com, but for get prometheusagents.monitoring.coreos.com; list prometheusagents.monitoring.coreos.com; watch prometheusagents.monitoring.coreos.com; update prometheusagents.monitoring.coreos.com; patch prometheusagents.monitoring.coreos.com; delete prometheusagents.monitoring.coreos.com"
        - "* prometheusagents.monitoring.coreos.com/finalizers, but for update prometheusagents.monitoring.coreos.com/finalizers"
        - "* prometheusagents.monitoring.coreos.com/status, but for get prometheusagents.monitoring.coreos.com/status; list prometheusagents.monitoring.coreos.com/status; watch prometheusagents.monitoring.coreos.com/status; update prometheusagents.monitoring.coreos.com/status; patch prometheusagents.monitoring.coreos.com/status; delete prometheusagents.monitoring.coreos.com/status"
        - "* prometheuses.monitoring.coreos.com, but for get prometheuses.monitoring.coreos.com; list prometheuses.monitoring.coreos.com; watch prometheuses.monitoring.coreos.com; update prometheuses.monitoring.coreos.com; patch prometheuses.monitoring.coreos.com; delete prometheuses.monitoring.coreos.com"
        - "* prometheuses.monitoring.coreos.com/finalizers, but for update prometheuses.monitoring.coreos.com/finalizers"
        - "* prometheuses.monitoring.coreos.com/status, but for get prometheuses.monitoring.coreos.com/status; list prometheuses.monitoring.coreos.com/status; watch prometheuses.monitoring.coreos.com/status; update prometheuses.monitoring.coreos.com/status; patch prometheuses.monitoring.coreos.com/status; delete prometheuses.monitoring.coreos.com/status"
        - "* prometheusrules.monitoring.coreos.com, but for get prometheusrules.monitoring.coreos.com; list prometheusrules.monitoring.coreos.com; watch prometheusrules.monitoring.coreos.com"
        - "* prometheusrules.monitoring.coreos.com/status, but for update prometheusrules.monitoring.coreos.com/status; patch prometheusrules.monitoring.coreos.com/status; delete prometheusrules.monitoring.coreos.com/status"
        - "* scrapeconfigs.monitoring.coreos.com, but for get scrapeconfigs.monitoring.coreos.com; list scrapeconfigs.monitoring.coreos.com; watch scrapeconfigs.monitoring.coreos.com"
        - "* scrapeconfigs.monitoring.coreos.com/status, but for update scrapeconfigs.monitoring.coreos.com/status; patch scrapeconfigs.monitoring.coreos.com/status; delete scrapeconfigs.monitoring.coreos.com/status"
        - "* servicemonitors.monitoring.coreos.com, but for get servicemonitors.monitoring.coreos.com; list servicemonitors.monitoring.coreos.com; watch servicemonitors.monitoring.coreos.com"
        - "* servicemonitors.monitoring.coreos.com/status, but for update servicemonitors.monitoring.coreos.com/status; patch servicemonitors.monitoring.coreos.com/status; delete servicemonitors.monitoring.coreos.com/status"
        - "* thanosrulers.monitoring.coreos.com, but for get thanosrulers.monitoring.coreos.com; list thanosrulers.monitoring.coreos.com; watch thanosrulers.monitoring.coreos.com; update thanosrulers.monitoring.coreos.com; patch thanosrulers.monitoring.coreos.com; delete thanosrulers.monitoring.coreos.com"
        - "* thanosrulers.monitoring.coreos.com/finalizers, but for update thanosrulers.monitoring.coreos.com/finalizers"
        - "* thanosrulers.monitoring.coreos.com/status, but for get thanosrulers.monitoring.coreos.com/status; list thanosrulers.monitoring.coreos.com/status; watch thanosrulers.monitoring.coreos.com/status; update thanosrulers.monitoring.coreos.com/status; patch thanosrulers.monitoring.coreos.com/status; delete thanosrulers.monitoring.coreos.com/status"

- folder: rabbitmq-cluster-operator
  repository: rabbitmq/cluster-operator
  commit: "03e0b49c077a" # v2.22.3
  arguments: -f config/installation --source .
  accounts:
    sa:rabbitmq-system/rabbitmq-cluster-operator:
      programs: [github.com/rabbitmq/cluster-operator/v2/cmd]
      definite: 82

- folder: reloader
  repository: stakater/Reloader
  commit: "392be733e05b" # v1.4.21
  arguments: -f deployments/kubernetes/chart/reloader --release reloader --install-namespace reloader --source .
  accounts:
    sa:reloader/reloader-reloader:
      programs: [github.com/stakater/Reloader]
      definite: 100
      removable:
        - update configmaps in reloader, but for named reloader-meta-info in reloader

- folder: risingwave-operator
  repository: risingwavelabs/risingwave-operator
  commit: "33ddf1c476ff" # v0.17.2
  arguments: -f config/risingwave-operator.yaml --source .
  accounts:
    sa:risingwave-operator-system/risingwave-operator-controller-manager:
      programs: [github.com/risingwavelabs/risingwave-operator/cmd/manager]
      definite: 97
      removable:
        - patch configmaps
        - create,update pods
        - patch deployments.apps
        - patch statefulsets.apps
        - patch clonesets.apps.kruise.io
        - patch statefulsets.apps.kruise.io
        - patch servicemonitors.monitoring.coreos.com
        - create,update,delete risingwaves.risingwave.risingwavelabs.com
        - get,patch risingwaves.risingwave.risingwavelabs.com/status
        - create,update,patch,delete risingwavescaleviews.risingwave.risingwavelabs.com
        - get,patch risingwavescaleviews.risingwave.risingwavelabs.com/status
        - patch configmaps in risingwave-operator-system
        - list,watch,patch,delete leases.coordination.k8s.io in risingwave-operator-system
        - get,update leases.coordination.k8s.io in risingwave-operator-system, but for named 02bd7444.risingwavelabs.com in risingwave-operator-system

- folder: sealed-secrets
  repository: bitnami-labs/sealed-secrets
  commit: "6dc880366d1c" # v0.36.6
  arguments: -f helm/sealed-secrets --release sealed-secrets --install-namespace kube-system --source .
  accounts:
    sa:kube-system/sealed-secrets:
      programs: [github.com/bitnami-labs/sealed-secrets/cmd/controller]
      definite: 100
      removable:
        - get services named sealed-secrets in kube-system
        - "get,create services/proxy named http:sealed-secrets: in kube-system"
        - "get,create services/proxy named http:sealed-secrets:http in kube-system"
        - get,create services/proxy named sealed-secrets in kube-system

- folder: seaweedfs-operator
  repository: seaweedfs/seaweedfs-operator
  commit: "5424d10d8cb1"
  arguments: -f deploy/helm --release seaweedfs-operator --install-namespace seaweedfs-operator-system --source .
  accounts:
    sa:seaweedfs-operator-system/seaweedfs-operator:
      programs: [github.com/seaweedfs/seaweedfs-operator/cmd]
      definite: 96
      removable:
        - patch configmaps
        - patch services
        - patch deployments.apps
        - patch statefulsets.apps
        - watch,patch certificates.cert-manager.io
        - list,watch,patch issuers.cert-manager.io
        - get,list,watch,create,update,patch,delete ingresses.extensions
        - patch servicemonitors.monitoring.coreos.com
        - patch ingresses.networking.k8s.io
        - create,delete buckets.seaweed.seaweedfs.com
        - update buckets.seaweed.seaweedfs.com/finalizers
        - get buckets.seaweed.seaweedfs.com/status
        - create,update,patch,delete seaweeds.seaweed.seaweedfs.com
        - get,patch seaweeds.seaweed.seaweedfs.com/status
        - patch configmaps in seaweedfs-operator-system
        - get,update,patch configmaps/status in seaweedfs-operator-system
        - list leases.coordination.k8s.io in seaweedfs-operator-system
        - get,update leases.coordination.k8s.io in seaweedfs-operator-system, but for named 674006ec.seaweedfs.com in seaweedfs-operator-system

- folder: secondary-scheduler-operator
  repository: openshift/secondary-scheduler-operator
  commit: "d906e112dc3d"
  arguments: -f deploy --source .
  accounts:
    sa:openshift-secondary-scheduler-operator/secondary-scheduler-operator:
      programs: [github.com/openshift/secondary-scheduler-operator/cmd/secondary-scheduler-operator]
      definite: 25

- folder: source-controller
  repository: fluxcd/source-controller
  commit: "092bcff3c9c3" # api/v1.9.1
  arguments: -f config/default --source .
  accounts:
    sa:source-system/default:
      programs: [github.com/fluxcd/source-controller]
      definite: 37
      denied:
        - head /livez/ping

- folder: spark-operator
  repository: kubeflow/spark-operator
  commit: "43afb8bbd324" # v2.5.2
  arguments: -f charts/spark-operator-chart --release spark-operator --install-namespace spark-operator --source .
  accounts:
    sa:spark-operator/spark-operator-controller:
      programs: [github.com/kubeflow/spark-operator/v2/cmd/operator]
      definite: 88
    sa:spark-operator/spark-operator-webhook:
      programs: [github.com/kubeflow/spark-operator/v2/cmd/operator]
      definite: 100
      removable:
        - list,watch pods in default
        - get,list,watch scheduledsparkapplications.sparkoperator.k8s.io in default
        - update events in spark-operator

- folder: trust-manager
  repository: cert-manager/trust-manager
  commit: "75590d07c8b5" # v0.24.0
  arguments: -f deploy/charts/trust-manager --release trust-manager --install-namespace cert-manager --source .
  accounts:
    sa:cert-manager/trust-manager:
      programs: [github.com/cert-manager/trust-manager/cmd/trust-manager]
      definite: 88
