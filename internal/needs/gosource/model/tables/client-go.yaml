# k8s.io/client-go, and the clients and informers that its generators write for any API.
version: 1

packages:
  clients: [k8s.io/client-go/rest]
  unread: [k8s.io/client-go/*]
  read: ["k8s.io/client-go/tools/leaderelection{,/resourcelock}", k8s.io/client-go/gentype, k8s.io/client-go/util/retry, k8s.io/client-go/util/certificate/csr]
  unreadGenerators: [client-gen, informer-gen, lister-gen, applyconfiguration-gen]

functions:
  # Configurations. One made from a kubeconfig in memory is for some other cluster.
  - match: [k8s.io/client-go/rest.InClusterConfig, k8s.io/client-go/tools/clientcmd.BuildConfigFrom*]
    new: {}
  - match: ["k8s.io/client-go/tools/clientcmd.{RESTConfigFromKubeConfig,NewClientConfigFromBytes,Load}", k8s.io/client-go/rest.AnonymousClientConfig]
    new: {remote: "true"}
  - match: ["k8s.io/client-go/tools/clientcmd.{NewDefaultClientConfig,NewNonInteractiveClientConfig}"]
    new: {remote: arg0.remote}
  - match: [k8s.io/client-go/tools/clientcmd.*.ClientConfig]
    new: {remote: recv.remote}
  - match: [k8s.io/client-go/tools/clientcmd.*.Namespace]
    returns: setting
  - match: ["k8s.io/client-go/{rest.CopyConfig,dynamic.ConfigFor,metadata.ConfigFor}"]
    does: copy
    with: [arg0]
  - match: [k8s.io/client-go/rest.AddUserAgent]
    returns: arg0
  - match: ["{client-gen,k8s.io/client-go/dynamic,k8s.io/client-go/metadata}.NewForConfigAndClient"]
    new: {config: arg0 | arg1.config}
  - match: [client-gen.New, "k8s.io/client-go/{dynamic,scale}.New"]
    new: {}
  - match: ["{client-gen,k8s.io/client-go/dynamic,k8s.io/client-go/metadata,k8s.io/client-go/scale,k8s.io/client-go/discovery}.New*ForConfig*"]
    new: {config: arg0}
  - match: ["k8s.io/client-go/rest.{HTTPClientFor,TransportFor,HTTPWrappersForConfig}"]
    new: {config: arg0, authenticates: "true"}
  - match: [k8s.io/client-go/rest.Config.TransportConfig]
    new: {config: recv}
  - match: ["k8s.io/client-go/transport.{New,HTTPWrappersForConfig}"]
    new: {authenticates: "true"}
  - {match: [k8s.io/client-go/transport.TLSConfigFor, k8s.io/client-go/rest.TLSConfigFor], does: nothing}
  - match: [k8s.io/client-go/transport.NewImpersonatingRoundTripper]
    requests: [{verbs: [impersonate], client: none, group: "", resource: '"users" | "groups" | "serviceaccounts"', maybe: impersonates whom its transport names}]

  - match: ["k8s.io/client-go/tools/{record.*.StartRecordingToSink,events.NewBroadcaster}"]
    requests: [{verbs: [create], client: arg0.Interface, group: "", resource: "events", onlyIdentity: true}]
  - {match: ["k8s.io/client-go/discovery*.{ServerGroups*,ServerResources*,ServerPreferred*,ServerSupportsVersion,IsResourceEnabled}"], discovers: true}
  - {match: [k8s.io/client-go/discovery*.ServerVersion], returns: discovered}
  # These use a client for discovery at most, which everyone may do, or only hand it on to calls that have models.
  - match: ["k8s.io/client-go/{discovery,restmapper,openapi,listers,*/*lister}*", lister-gen.*, k8s.io/client-go/scale.NewDiscoveryScaleKindResolver,
            "k8s.io/client-go/rest.{Config.Wrap,Config.String,Set*Defaults,IsConfigTransportTLS,LoadTLSFiles,DefaultServerUrlFor}",
            "k8s.io/client-go/tools/{record,events}.New{Broadcaster,EventCorrelator}*", "k8s.io/client-go/tools/{record,events}.*.Start*"]

  # Typed clients.
  - match: [client-gen.Group.Resource]
    new: {namespace: arg0}
  - match: [client-gen.Resource.Get]
    fills: {object: result, namespace: recv.namespace, name: arg0}
    requests: [&named {verbs: [get], object: recv, namespace: recv.namespace, name: arg0}]
  - match: [client-gen.Resource.List]
    fills: {object: result, namespace: recv.namespace}
    requests: [{<<: &any {verbs: [list], object: recv, namespace: recv.namespace}, name: selected(arg0.FieldSelector)}]
  - match: [client-gen.Resource.Watch]
    requests: [{<<: *any, verbs: [watch], name: selected(arg0.FieldSelector)}]
  - match: [client-gen.Resource.Create]
    fills: {object: result, namespace: recv.namespace, name: name(arg0) || unknown, sent: true}
    requests: [{<<: *any, verbs: [create], body: arg0}]
  - match: [client-gen.Resource.Update]
    fills: {object: result, namespace: recv.namespace, name: name(arg0)}
    requests: [{<<: *any, verbs: [update], body: arg0, name: name(arg0)}]
  - match: [client-gen.Resource.Patch]
    fills: {object: result, namespace: recv.namespace, name: arg0}
    requests: [{<<: *named, verbs: [patch], subresource: each(arg4), applies: arg1, body: arg2}]
  - match: [client-gen.Resource.Apply]
    fills: {object: result, namespace: recv.namespace, name: arg0.name || unknown}
    requests: [{<<: *any, verbs: [patch], name: name(arg0), applies: "apply", body: arg0}]
  - {match: [client-gen.Resource.Delete], requests: [{<<: *named, verbs: [delete]}]}
  - {match: [client-gen.Resource.DeleteCollection], requests: [{<<: *any, verbs: [deletecollection]}]}
  - {match: [client-gen.Resource.UpdateStatus], requests: [{<<: *any, verbs: [update], subresource: "status", name: name(arg0), body: arg0}]}
  - {match: ["client-gen.Resource.{Apply,Patch}Status"], requests: [{<<: *any, verbs: [patch], subresource: "status"}]}
  - {match: [client-gen.Resource.GetScale], requests: [{<<: *named, subresource: "scale"}]}
  - {match: [client-gen.Resource.UpdateScale], requests: [{<<: *named, verbs: [update], subresource: "scale"}]}
  - {match: [client-gen.Resource.ApplyScale], requests: [{<<: *named, verbs: [patch], subresource: "scale"}]}
  - {match: [client-gen.Resource.UpdateEphemeralContainers], requests: [{<<: *named, verbs: [update], subresource: "ephemeralcontainers"}]}
  - {match: [client-gen.Resource.UpdateResize], requests: [{<<: *named, verbs: [update], subresource: "resize"}]}
  - {match: [client-gen.Resource.CreateToken], requests: [{<<: *named, verbs: [create], subresource: "token"}]}
  - match: [client-gen.Resource.UpdateApproval]
    requests: [{<<: *any, verbs: [update], subresource: "approval"}]
  - match: [k8s.io/client-go/kubernetes/typed/*.GetLogs]
    new: {}
    requests: [{<<: *named, subresource: "log"}]
  - match: [k8s.io/client-go/kubernetes/typed/*.ProxyGet]
    new: {}
    requests: [{<<: *any, verbs: [get], subresource: "proxy"}]
  - match: [k8s.io/client-go/kubernetes/typed/*.Evict*]
    requests: [{verbs: [create], group: "", resource: "pods", subresource: "eviction", namespace: namespace(arg0) | recv.namespace}]
  - {match: [k8s.io/client-go/kubernetes/typed/*.Bind], requests: [{<<: *any, verbs: [create], subresource: "binding"}]}
  - {match: [k8s.io/client-go/kubernetes/typed/*.Finalize], requests: [{<<: *any, verbs: [update], subresource: "finalize"}]}
  - {match: [k8s.io/client-go/kubernetes/typed/*.CreateWithEventNamespace*], requests: [{verbs: [create], object: recv, namespace: namespace(arg0)}]}
  - {match: [k8s.io/client-go/kubernetes/typed/*.UpdateWithEventNamespace*], requests: [{verbs: [update], object: recv, namespace: namespace(arg0)}]}
  - {match: [k8s.io/client-go/kubernetes/typed/*.PatchWithEventNamespace*], requests: [{verbs: [patch], object: recv, namespace: namespace(arg0)}]}
  - {match: [k8s.io/client-go/kubernetes/typed/*.EventSinkImpl.Create], requests: [&sink {verbs: [create], client: recv.Interface, object: arg0, namespace: namespace(arg0)}]}
  - {match: [k8s.io/client-go/kubernetes/typed/*.EventSinkImpl.Update], requests: [{<<: *sink, verbs: [update]}]}
  - {match: [k8s.io/client-go/kubernetes/typed/*.EventSinkImpl.Patch], requests: [{<<: *sink, verbs: [patch]}]}
  - {match: [k8s.io/client-go/kubernetes/typed/*.Search*], requests: [*any]}
  - {match: [k8s.io/client-go/kubernetes/typed/*.GetFieldSelector]}
  - match: [client-gen.Resource.*]
    requests:
      - {<<: *any, verbs: ["*"], subresource: '"" | unknown', maybe: calls a method of a generated client that has no model}

  - {match: [applyconfiguration-gen.Other.WithName], returns: recv, sets: {recv.name: arg0}}
  - {match: [applyconfiguration-gen.Other.WithNamespace], returns: recv, sets: {recv.namespace: arg0}}
  - {match: [applyconfiguration-gen.Other.WithOwnerReferences], returns: recv, does: sets-owner, with: [recv]}
  - {match: [k8s.io/client-go/applyconfigurations/core/v1.*.WithServiceAccountName], returns: recv, does: runs-pod, with: [arg0]}
  - {match: [applyconfiguration-gen.Other.*]}
  - {match: [applyconfiguration-gen.Extract*], new: {name: name(arg0), namespace: namespace(arg0)}}
  - {match: [applyconfiguration-gen.*], new: {name: arg0, namespace: arg1}}

  # Informers. A lister reads what its informer has fetched.
  - match: [informer-gen.NewSharedInformerFactoryWithOptions]
    new: {namespace: 'some(arg2, item.namespace)', selector: 'some(arg2, item.selector)'}
  - match: [informer-gen.NewFilteredSharedInformerFactory, "k8s.io/client-go/{dynamic/dynamicinformer,metadata/metadatainformer}.NewFiltered*Factory"]
    new: {namespace: arg2, selector: tweaked(arg3)}
  - match: [informer-gen.NewSharedInformerFactory, "k8s.io/client-go/{dynamic/dynamicinformer,metadata/metadatainformer}.New*Factory*"]
    new: {namespace: none}
  - {match: [informer-gen.WithNamespace], new: {namespace: 'arg0 || ""'}}
  - {match: [informer-gen.WithTweakListOptions], new: {selector: 'tweaked(arg0) || ""'}}
  - {match: ["informer-gen.With{CustomResyncConfig,Transform,InformerName}"], new: {}}
  - {match: [informer-gen.New], new: {namespace: arg1, selector: tweaked(arg2)}}
  - match: ["informer-gen.Resource.{Informer,Lister,TypedInformer}"]
    requests: [&informer {verbs: [list, watch], object: recv, namespace: recv.namespace, name: selected(recv.selector), reason: informer,
                          unlock: confine the informer's factory with WithNamespace}]
  - match: [informer-gen.Other.ForResource, "k8s.io/client-go/{dynamic/dynamicinformer,metadata/metadatainformer}.*.ForResource"]
    requests: [{<<: *informer, object: arg0}]
  - match: ["k8s.io/client-go/{dynamic/dynamicinformer,metadata/metadatainformer}.NewFiltered*Informer"]
    requests: [{verbs: [list, watch], client: arg0, object: arg1, namespace: arg2, reason: informer}]
  - match: [informer-gen.New*Informer*]
    requests: [{verbs: [list, watch], client: arg0, object: callee, namespace: arg1, reason: informer}]
  - match: ["k8s.io/client-go/tools/cache.New{,Filtered}ListWatchFromClient"]
    requests: [{verbs: [list, watch], client: arg0, group: client.group, resource: arg1, namespace: arg2, name: selected(arg3), reason: informer}]
  - match: [k8s.io/client-go/tools/cache.SplitMetaNamespaceKey]
    does: split-key
    with: [arg0]
  - match: ["k8s.io/client-go/{tools/cache.*,tools/watch.*,tools/pager.New,util/workqueue.*.Add*,util/workqueue.*.Done,util/workqueue.*.Forget}"]

  # Dynamic, metadata and scale clients.
  - match: ["k8s.io/client-go/{dynamic,metadata}.*.Resource"]
    new: {of: arg0, namespace: none}
  - match: ["k8s.io/client-go/{dynamic,metadata}.*.Namespace", k8s.io/client-go/scale.*.Scales]
    new: {namespace: arg0}
  - match: ["k8s.io/client-go/{dynamic,metadata}.*.Get"]
    fills: {object: result, namespace: recv.namespace, name: arg0}
    sets: {result.of: recv.of}
    requests: [&one {verbs: [get], object: recv.of, subresource: each(arg2), namespace: recv.namespace, name: arg0}]
  - match: ["k8s.io/client-go/{dynamic,metadata}.*.List"]
    fills: {object: result, namespace: recv.namespace}
    sets: {result.of: recv.of}
    requests: [&all {verbs: [list], object: recv.of, namespace: recv.namespace}]
  - {match: ["k8s.io/client-go/{dynamic,metadata}.*.Watch"], requests: [{<<: *all, verbs: [watch]}]}
  - {match: ["k8s.io/client-go/{dynamic,metadata}.*.Delete"], requests: [{<<: *one, verbs: [delete]}]}
  - {match: ["k8s.io/client-go/{dynamic,metadata}.*.DeleteCollection"], requests: [{<<: *all, verbs: [deletecollection]}]}
  - {match: ["k8s.io/client-go/{dynamic,metadata}.*.Patch"], requests: [{<<: *one, verbs: [patch], subresource: each(arg4), applies: arg1, body: arg2}]}
  - {match: [k8s.io/client-go/dynamic.*.Create], requests: [{<<: *one, verbs: [create], name: none, body: arg0}]}
  - {match: [k8s.io/client-go/dynamic.*.Update], requests: [{<<: *one, verbs: [update], name: name(arg0), body: arg0}]}
  - {match: [k8s.io/client-go/dynamic.*.UpdateStatus], requests: [{<<: *one, verbs: [update], subresource: "status", name: name(arg0)}]}
  - {match: [k8s.io/client-go/dynamic.*.Apply], requests: [{<<: *one, verbs: [patch], subresource: each(arg3), applies: "apply", body: arg1}]}
  - {match: [k8s.io/client-go/dynamic.*.ApplyStatus], requests: [{<<: *one, verbs: [patch], subresource: "status"}]}
  - {match: [k8s.io/client-go/scale.*.Get], requests: [&scale {verbs: [get], object: arg0, subresource: "scale", namespace: recv.namespace, name: arg1}]}
  - {match: [k8s.io/client-go/scale.*.Update], requests: [{<<: *scale, verbs: [update], name: none}]}
  - {match: [k8s.io/client-go/scale.*.Patch], requests: [{<<: *scale, verbs: [patch]}]}

  # Requests built by hand.
  - {match: [client-gen.Other.RESTClient], new: {group: callee}}
  - {match: ["k8s.io/client-go/rest.{,Unversioned}RESTClientFor*"], new: {config: arg0, group: arg0.GroupVersion.Group}}
  - {match: ["k8s.io/client-go/rest.{Interface,RESTClient}.Get"], new: {method: "GET", first: result}}
  - {match: ["k8s.io/client-go/rest.{Interface,RESTClient}.Post"], new: {method: "POST", first: result}}
  - {match: ["k8s.io/client-go/rest.{Interface,RESTClient}.Put"], new: {method: "PUT", first: result}}
  - {match: ["k8s.io/client-go/rest.{Interface,RESTClient}.Patch"], new: {method: "PATCH", first: result, patchType: arg0}}
  - {match: ["k8s.io/client-go/rest.{Interface,RESTClient}.Delete"], new: {method: "DELETE", first: result}}
  - {match: ["k8s.io/client-go/rest.{Interface,RESTClient,Request}.Verb"], new: {method: arg0, first: result}, sets: {recv.first.method: arg0}}
  - {match: [k8s.io/client-go/rest.NewRequest*], new: {method: unknown, first: result}}
  # The result certainly has the new part. The request that it was called on, which is the same one, may have it.
  - {match: [k8s.io/client-go/rest.Request.Namespace], new: {namespace: arg0}, sets: {(recv | recv.first).namespace: arg0}}
  - {match: [k8s.io/client-go/rest.Request.NamespaceIfScoped], new: {namespace: 'arg0 | ""'}, sets: {(recv | recv.first).namespace: arg0}}
  - {match: [k8s.io/client-go/rest.Request.Resource], new: {resource: arg0}, sets: {(recv | recv.first).resource: arg0}}
  - {match: [k8s.io/client-go/rest.Request.Name], new: {name: arg0}, sets: {(recv | recv.first).name: arg0}}
  - {match: [k8s.io/client-go/rest.Request.SubResource], new: {subresource: join(arg0)}, sets: {(recv | recv.first).subresource: join(arg0)}}
  - {match: [k8s.io/client-go/rest.Request.Suffix], new: {suffix: join(arg0)}, sets: {(recv | recv.first).suffix: join(arg0)}}
  - {match: [k8s.io/client-go/rest.Request.AbsPath], new: {path: join(arg0)}, sets: {(recv | recv.first).path: join(arg0)}}
  - {match: [k8s.io/client-go/rest.Request.RequestURI], new: {path: arg0}, sets: {(recv | recv.first).path: arg0}}
  - {match: [k8s.io/client-go/rest.Request.Prefix], new: {path: unknown}, sets: {(recv | recv.first).path: unknown}}
  - {match: [k8s.io/client-go/rest.Request.Param], returns: recv, sets: {(recv | recv.first).watch: arg0}}
  - {match: [k8s.io/client-go/rest.Request.*VersionedParams], returns: recv, sets: {(recv | recv.first).watch: arg0.(ListOptions).Watch}}
  - {match: ["k8s.io/client-go/rest.Request.{Body,SetHeader,Timeout,MaxRetries}"], returns: recv}
  - match: ["k8s.io/client-go/rest.Request.{DoRaw,Stream}"]
    requests: &sent
      - &built {verbsOf: recv.method, if: recv.resource, group: recv.group, prefix: recv.path, resource: recv.resource,
                subresource: recv.subresource || recv.suffix, namespace: recv.namespace, name: recv.name, watch: recv.watch,
                applies: recv.patchType || unknown, reason: REST request}
      - {<<: *built, if: recv.subresource | recv.suffix, where: recv.name, is: [""], name: unknown, subresource: '"" | "status"',
         maybe: "has no name, so the next part of its path is one"}
      - {verbsOf: recv.method, if: recv.path, unless: recv.resource, url: recv.path, suffix: recv.suffix | recv.namespace, watch: recv.watch, reason: REST request}
  - {match: [k8s.io/client-go/rest.Request.Do], new: {}, requests: *sent}
  - match: [k8s.io/client-go/rest.Request.Watch*]
    requests: [{verbs: [watch], group: recv.group, prefix: recv.path, resource: recv.resource || unknown, namespace: recv.namespace, reason: REST request}]
  # The URL is for exec, attach or port-forward, which take create whatever method they are sent with.
  - match: [k8s.io/client-go/rest.Request.URL]
    new: {built: recv.subresource}
    requests: [{<<: *built, verbsOf: "POST", if: recv.subresource, group: "", subresource: recv.subresource || "exec", reason: streaming request}]
  - match: [k8s.io/client-go/tools/remotecommand.NewSPDYExecutor]
    requests: [&stream {verbs: [get, create], client: arg0, group: "", resource: "pods", subresource: '"exec" | "attach"', unless: arg2.built,
                        maybe: streams from a URL that is known only at run time}]
  - match: [k8s.io/client-go/tools/remotecommand.NewSPDYExecutorFor*]
    requests: [{<<: *stream, client: none, unless: arg3.built}]
  - match: [k8s.io/client-go/tools/remotecommand.NewWebSocketExecutor*]
    requests: [&socket {verbs: [get, create], client: arg0, group: "", resource: "pods", subresource: '"exec" | "attach"', maybe: may stream over a WebSocket}]
  - match: [k8s.io/client-go/tools/portforward.NewSPDYOverWebsocketDialer*]
    requests: [{<<: *socket, client: arg1, subresource: "portforward"}]
  - match: [k8s.io/client-go/transport/spdy.NewDialer*]
    requests: [{<<: *stream, client: none, subresource: "portforward", unless: arg3.built}]
  - match: ["k8s.io/client-go/transport/{spdy,websocket}.RoundTripperFor"]
    new: {config: arg0}

  - match: [k8s.io/client-go/util/certificate.NewManager]
    requests: [{verbs: [create, get, list, watch], client: none, group: "certificates.k8s.io", resource: "certificatesigningrequests", reason: certificate manager}]

  # Events are recorded in the namespace of the object that they are about.
  - match: ["k8s.io/client-go/tools/record.*.{Event,Eventf,AnnotatedEventf,PastEventf}"]
    requests: [&event {verbs: [create, patch], group: "", resource: "events", namespace: namespace(arg0), ifNoNamespace: default,
                       body: arg0, reason: event}]
  - match: ["{k8s.io/client-go/tools/events,k8s.io/client-go/tools/internal/events,sigs.k8s.io/controller-runtime/pkg/recorder}.*.{Eventf,AnnotatedEventf}"]
    requests: [{<<: *event, group: "events.k8s.io"}]
  - match: [k8s.io/client-go/tools/events.NewEventBroadcasterAdapter*]
  - match: ["k8s.io/client-go/tools/reference.Get{,Partial}Reference"]
    new: {name: name(arg1), namespace: namespace(arg1)}
