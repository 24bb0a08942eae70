# Libraries for aggregated API servers and for command-line tools.
version: 1

packages:
  unread: [k8s.io/apiserver/*, k8s.io/cli-runtime/*,
           # These are slow to follow. A client that they are given is a gap.
           "k8s.io/apiextensions-apiserver/pkg/{apiserver/,apis/apiextensions/validation}*", k8s.io/kubernetes/pkg/scheduler*,
           k8s.io/kube-scheduler/framework, sigs.k8s.io/scheduler-library/*]
  read: [k8s.io/component-base/config/options]

functions:
  - match: [k8s.io/apiserver/pkg/server/options.RecommendedOptions.ApplyTo]
    requests:
      - &clientCA {verbs: [get, list, watch], group: "", resource: "configmaps", namespace: "kube-system", name: "extension-apiserver-authentication",
                   reason: delegated authentication}
      - &authenticate {verbs: [create], group: "authentication.k8s.io", resource: "tokenreviews", reason: delegated authentication}
      - &authorize {verbs: [create], group: "authorization.k8s.io", resource: "subjectaccessreviews", reason: delegated authorization}
      - &fairness {verbs: [list, watch], group: "flowcontrol.apiserver.k8s.io", resource: '"flowschemas" | "prioritylevelconfigurations"',
                   reason: API priority and fairness}
      - &fairnessStatus {<<: *fairness, verbs: [patch], resource: "flowschemas", subresource: "status"}
      - &namespaces {verbs: [get, list, watch], group: "", resource: "namespaces", reason: admission,
                     when: {kind: other, name: its own API server runs the admission plugin that reads them}}
      - &policies
        <<: *namespaces
        verbs: [list, watch]
        group: "admissionregistration.k8s.io"
        resource: >-
          "mutatingwebhookconfigurations" | "validatingwebhookconfigurations" | "validatingadmissionpolicies" |
          "validatingadmissionpolicybindings" | "mutatingadmissionpolicies" | "mutatingadmissionpolicybindings"
  - match: [k8s.io/apiserver/pkg/server/options.DelegatingAuthenticationOptions.ApplyTo]
    requests: [*clientCA, *authenticate]
  - match: [k8s.io/apiserver/pkg/authentication/authenticatorfactory.DelegatingAuthenticatorConfig.New]
    requests: [*authenticate]
  - match: [k8s.io/apiserver/pkg/server/options.DelegatingAuthorizationOptions.ApplyTo, k8s.io/apiserver/pkg/authorization/authorizerfactory.DelegatingAuthorizerConfig.New]
    requests: [*authorize]
  - match: [k8s.io/apiserver/pkg/server/options.FeatureOptions.ApplyTo]
    requests:
      - {<<: *fairness, when: &fair {kind: other, name: its own API server has priority and fairness on}}
      - {<<: *fairnessStatus, when: *fair}
  - match: [k8s.io/apiserver/pkg/server/options.AdmissionOptions.ApplyTo]
    requests: [*namespaces, *policies]
  # These run the server with what the options have made. Its loopback client talks to the server itself.
  - match: ["k8s.io/apiserver/pkg/server.{Config,RecommendedConfig,CompletedConfig,completedConfig,GenericAPIServer,preparedGenericAPIServer}.*",
            "k8s.io/apiserver/pkg/server/options.{ServerRun,Etcd,SecureServing}Options*.Apply*"]
  - match: [k8s.io/apiserver/pkg/server/dynamiccertificates.NewDynamicCAFromConfigMapController]
    requests: [{verbs: [list, watch], client: arg4, group: "", resource: "configmaps", namespace: arg1, name: arg2}]

  - {match: [k8s.io/cli-runtime/pkg/genericclioptions.*.ToRESTConfig], new: {}}
  - {match: ["k8s.io/cli-runtime/pkg/resource.{Helper.Get,Info.Get}"], requests: [&manifest {verbs: [get], client: none, object: unknown}]}
  - {match: [k8s.io/cli-runtime/pkg/resource.Helper.List], requests: [{<<: *manifest, verbs: [list]}]}
  - {match: ["k8s.io/cli-runtime/pkg/resource.{Helper.Watch*,Result.Watch,Info.Watch,Selector.Watch}"], requests: [{<<: *manifest, verbs: [watch]}]}
  - {match: [k8s.io/cli-runtime/pkg/resource.Helper.Create*], requests: [{<<: *manifest, verbs: [create]}]}
  - {match: [k8s.io/cli-runtime/pkg/resource.Helper.Replace], requests: [{<<: *manifest, verbs: [update]}]}
  - {match: [k8s.io/cli-runtime/pkg/resource.Helper.Patch], requests: [{<<: *manifest, verbs: [patch], applies: arg2}]}
  - {match: [k8s.io/cli-runtime/pkg/resource.Helper.Delete*], requests: [{<<: *manifest, verbs: [delete]}]}
  - {match: ["k8s.io/cli-runtime/pkg/resource.Builder.{ResourceType*,ResourceNames,Latest}"], requests: [{<<: *manifest, verbs: [get, list]}]}

  # Its transport refuses every write.
  - match: [sigs.k8s.io/scheduler-library/pkg/simulator.NewReadonlyClient]
    requests: [{verbs: [get, list, watch], client: arg0, group: unknown, resource: unknown, maybe: lets the scheduler's plugins read what they need}]
  - match: [sigs.k8s.io/scheduler-library/pkg/simulator.NewSchedulingSimulator]

  - match: ["*/cli-utils/pkg/flowcontrol.IsEnabled"]
    requests: [{verbs: [head], client: arg0, url: "/livez/ping", reason: probe for API priority and fairness}]
