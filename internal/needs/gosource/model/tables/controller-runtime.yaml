# sigs.k8s.io/controller-runtime, from v0.8. A field that a version lacks selects nothing, so one
# expression can name an option under each name that it has had.
version: 1

packages:
  unread: [sigs.k8s.io/controller-runtime/*]
  read: [sigs.k8s.io/controller-runtime, sigs.k8s.io/controller-runtime/pkg/controller/controllerutil]

functions:
  - match: [sigs.k8s.io/controller-runtime/pkg/scheme.Builder.Register]
    does: register
    with: [recv.GroupVersion, each(arg0)]
  - match: [sigs.k8s.io/controller-runtime/pkg/client/config.GetConfig*]
    new: {}

  # Managers and caches. A handle's "cache" serves its reads, and one with "namespaces" is a cache itself.
  - match: [sigs.k8s.io/controller-runtime/pkg/manager.New]
    new:
      main: "true"
      config: arg0
      namespaces: keys(arg1.Cache.DefaultNamespaces) || each(arg1.Cache.Namespaces) || arg1.Namespace || ""
      byObject: arg1.Cache.ByObject
      cache: arg1.NewCache(arg0, arg1.Cache) || result
      reader: arg1.Client.Cache.Reader || result.cache
      disableFor: arg1.Client.Cache.DisableFor || arg1.ClientDisableCacheFor || arg1.ClientBuilder.disableFor
      unstructured: arg1.Client.Cache.Unstructured
      consistent: arg1.Client.Cache.EnableReadYourWritesConsistency
      # The manager gives NewClient its cache.
      custom: arg1.NewClient(arg0, with(arg1.Client, "Cache", with(arg1.Client.Cache, "Reader", result.reader)), result.cache, result.disableFor)
    requests:
      - &lease
        {client: arg1.LeaderElectionConfig || arg0, if: arg1.LeaderElection, unless: arg1.LeaderElectionResourceLockInterface, reason: leader election,
         verbs: [get, create, update], group: "coordination.k8s.io", resource: "leases",
         namespace: arg1.LeaderElectionNamespace || ownNamespace, name: arg1.LeaderElectionID}
      - &elected {<<: *lease, verbs: [create], group: "", resource: "events", name: none}
      - {<<: *elected, verbs: [patch], when: {kind: other, name: it records the same event twice}}
      - {<<: *lease, group: "", resource: "configmaps", where: arg1.LeaderElectionResourceLock, is: [configmaps*]}
      - {<<: *lease, group: "", resource: "endpoints", where: arg1.LeaderElectionResourceLock, is: [endpoints*]}
      - {<<: *lease, group: "", resource: "configmaps", where: arg1.LeaderElectionResourceLock || "default", is: [default], before: v0.12.0}
      - &scraped
        {client: arg0, where: arg1.Metrics.FilterProvider, is: ["*/filters.WithAuthenticationAndAuthorization"], unless: arg1.Metrics.BindAddress == "0",
         verbs: [create], group: "authentication.k8s.io", resource: "tokenreviews", reason: metrics authentication}
      - {<<: *scraped, group: "authorization.k8s.io", resource: "subjectaccessreviews", reason: metrics authorization}
  - match: [sigs.k8s.io/controller-runtime/pkg/leaderelection.NewResourceLock]
    new: {}
    requests:
      - &lock {<<: *lease, client: arg0, if: arg2.LeaderElection, unless: none, namespace: arg2.LeaderElectionNamespace || ownNamespace, name: arg2.LeaderElectionID}
      - {<<: *lock, verbs: [create, patch], group: "", resource: "events", name: none, maybe: may record events about leader election}
      - {<<: *lock, group: "", resource: '"configmaps" | "endpoints"', before: v0.16.0, maybe: may use an older kind of lock}
  - match: [sigs.k8s.io/controller-runtime/pkg/cluster.New]
    new:
      config: arg0
      options: applied(arg1)
      namespaces: keys(result.options.Cache.DefaultNamespaces) || each(result.options.Cache.Namespaces) || result.options.Namespace || ""
      byObject: result.options.Cache.ByObject
      cache: result.options.NewCache(arg0, result.options.Cache) || result
      reader: result.options.Client.Cache.Reader || result.cache
      disableFor: result.options.Client.Cache.DisableFor || result.options.ClientDisableCacheFor
      unstructured: result.options.Client.Cache.Unstructured
      consistent: result.options.Client.Cache.EnableReadYourWritesConsistency
      custom: >-
        result.options.NewClient(arg0, with(result.options.Client, "Cache", with(result.options.Client.Cache, "Reader", result.reader)),
        result.cache, result.disableFor)
  - match: [sigs.k8s.io/controller-runtime/pkg/cache.New]
    new:
      config: arg0
      cache: result
      namespaces: keys(arg1.DefaultNamespaces) || each(arg1.Namespaces) || arg1.Namespace || ""
      byObject: arg1.ByObject || arg1.SelectorsByObject
  - match: [sigs.k8s.io/controller-runtime/pkg/cache.MultiNamespacedCacheBuilder]
    new: {cache: result, namespaces: each(arg0), byObject: none}
  - match: [sigs.k8s.io/controller-runtime/pkg/cache.BuilderWithOptions]
    new: {cache: result, namespaces: arg0.Namespace || "", byObject: arg0.ByObject || arg0.SelectorsByObject}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/{manager,cluster}.*.WithUncached"], new: {disableFor: arg0}}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/{manager,cluster}.*.GetConfig"], returns: recv.config}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/{manager,cluster}.*.{GetCache,GetFieldIndexer}"], returns: recv.cache}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/{manager,cluster}.*.GetAPIReader"], new: {cache: none}}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/{manager,cluster}.*.GetHTTPClient"], new: {authenticates: "true"}}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/{manager,cluster}.*.{GetScheme,GetRESTMapper,GetWebhookServer}"], returns: unknown}
  - match: ["sigs.k8s.io/controller-runtime/pkg/{manager,cluster}.*.GetClient"]
    new: {cache: recv.reader || unknown, uncached: recv.disableFor}
    returns: recv.custom || result
  # These send no request with a manager or a configuration, except as the calls on their results show.
  - match: ["sigs.k8s.io/controller-runtime/pkg/builder.{,Typed}{Controller,Webhook}ManagedBy", "sigs.k8s.io/controller-runtime/pkg/controller.New*",
            "sigs.k8s.io/controller-runtime/pkg/client/apiutil.New*Mapper", "sigs.k8s.io/controller-runtime/pkg/{manager,cluster}.*.{Add*,Start,Get*,Elected}",
            "sigs.k8s.io/controller-runtime/pkg/{builder.*Builder.Complete,builder.*Builder.Build,builder.*Builder.WatchesRawSource,handler.*,webhook*}"]

  # Clients.
  - match: ["sigs.k8s.io/controller-runtime/pkg/client.{New,NewWithWatch}"]
    new:
      config: arg0 | arg1.HTTPClient.config
      cache: arg1.Cache.Reader
      uncached: arg1.Cache.DisableFor
      unstructured: arg1.Cache.Unstructured
      consistent: arg1.Cache.EnableReadYourWritesConsistency
  - match: [sigs.k8s.io/controller-runtime/pkg/client.NewDelegatingClient]
    new:
      config: arg0.Client.config
      cache: arg0.CacheReader
      uncached: arg0.UncachedObjects
      unstructured: arg0.CacheUnstructured
  - {match: [sigs.k8s.io/controller-runtime/pkg/cluster.DefaultNewClient], new: {config: arg1, cache: arg0, uncached: arg3, unstructured: none}}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.Client.Scheme], returns: unknown}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.NewNamespacedClient], new: {confined: arg1}}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/client.{NewDryRunClient,WithFieldOwner,WithFieldValidation,ApplyConfigurationFromUnstructured}"], returns: arg0}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.ObjectKeyFromObject], new: {Name: name(arg0), Namespace: namespace(arg0)}}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.RawPatch], new: {patchType: arg0, data: arg1}}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/client.{MergeFrom*,StrategicMergeFrom}"], new: {patchType: "merge", data: none}, does: described}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.Patch.*], does: nothing}
  - match: [sigs.k8s.io/controller-runtime/pkg/client/apiutil.GVKForObject, sigs.k8s.io/controller-runtime/pkg/client.*.GroupVersionKindFor]
    does: kind-of
    with: [arg0]
  - match: [sigs.k8s.io/controller-runtime/pkg/client/apiutil.RESTClientForGVK]
    new: {config: arg2.(Config) | arg3.(Config), group: arg0.Group}

  - match: [sigs.k8s.io/controller-runtime/pkg/*.Reader.Get]
    fills: {object: arg1, namespace: arg0.Namespace, name: arg0.Name}
    requests:
      - {verbs: [get], via: cache-if-any, object: arg1, namespace: recv.confined || arg0.Namespace, name: arg0.Name,
         unlock: &readLive "read it through mgr.GetAPIReader() or list its type in client.CacheOptions.DisableFor, or confine its cache with Namespaces in cache.Options.ByObject"}
  - match: [sigs.k8s.io/controller-runtime/pkg/*.Reader.List]
    fills:
      object: arg0
      namespace: &listed recv.confined || some(arg1, item.(InNamespace) | item.(ListOptions).Namespace | item.(DeleteAllOfOptions).Namespace)
    requests: [{verbs: [list], via: cache-if-any, object: arg0, namespace: *listed, unlock: *readLive}]
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.WithWatch.Watch], requests: [{verbs: [watch], object: arg0, namespace: *listed, mapped: true}]}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.Writer.DeleteAllOf], requests: [{verbs: [deletecollection], object: arg0, namespace: *listed, mapped: true}]}
  - match: [sigs.k8s.io/controller-runtime/pkg/client.Writer.Create]
    fills: {object: arg0, name: name(arg0) || unknown, sent: true}
    requests:
      - &write {verbs: [create], object: arg0, namespace: recv.confined || namespace(object), name: name(object), mapped: true}
      - &consistent {verbs: [list, watch], via: cache, if: recv.consistent, object: arg0, reason: write that waits for the cache}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.Writer.Update], requests: [{<<: *write, verbs: [update]}, *consistent]}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.Writer.Delete], requests: [{<<: *write, verbs: [delete]}, *consistent]}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.Writer.Patch], requests: [{<<: *write, verbs: [patch], applies: arg1}, *consistent]}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.Writer.Apply], requests: [{<<: *write, verbs: [patch], applies: "apply"}, *consistent]}

  - {match: [sigs.k8s.io/controller-runtime/pkg/client.*.Status], new: {subresource: "status"}}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.*.SubResource], new: {subresource: arg0}}
  - match: [sigs.k8s.io/controller-runtime/pkg/client.SubResourceReader.Get]
    fills: {object: arg1}
    requests: [&part {<<: *write, verbs: [get], subresource: recv.subresource || "status"}]
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.SubResourceWriter.Create], requests: [{<<: *part, verbs: [create]}]}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/client.{SubResource,Status}Writer.Update"], requests: [{<<: *part, verbs: [update]}, *consistent]}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/client.{SubResource,Status}Writer.Patch"], requests: [{<<: *part, verbs: [patch], applies: arg1}, *consistent]}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.SubResourceWriter.Apply], requests: [{<<: *part, verbs: [patch], applies: "apply"}, *consistent]}

  # Read from its code, this would always seem to patch the status.
  - match: [sigs.k8s.io/controller-runtime/pkg/controller/controllerutil.CreateOrPatch]
    fills: {object: arg1, namespace: namespace(arg1), name: name(arg1)}
    requests:
      - &upsert {verbs: [create, patch], client: arg0, object: arg1, namespace: client.confined || namespace(object), name: name(object), mapped: true,
                 applies: "merge"}
      - {<<: *upsert, verbs: [get], via: cache-if-any, unlock: *readLive}
      - {<<: *upsert, verbs: [patch], subresource: "status", maybe: patches the status too if its function changes that}
  - match: [sigs.k8s.io/controller-runtime/pkg/reconcile.AsReconciler]

  # Watches. The webhook builder's For is not among them.
  - match: ["sigs.k8s.io/controller-runtime/pkg/builder.{,Typed}Builder.For"]
    requests: [{verbs: [list, watch], via: cache, object: arg0}]
  - match: ["sigs.k8s.io/controller-runtime/pkg/builder.{,Typed}Builder.Owns"]
    requests: [&watch {verbs: [list, watch], via: cache, object: arg0, unlock: confine its cache with Namespaces in cache.Options.ByObject}]
  - match: ["sigs.k8s.io/controller-runtime/pkg/{builder.Builder.Watches,*controller.Controller.Watch}"]
    before: v0.15.0
    requests: [{<<: *watch, client: arg0.cache || recv, if: arg0.(Kind) | arg0.watches, object: arg0.(Kind).Type | arg0.watches}]
  - match: ["sigs.k8s.io/controller-runtime/pkg/*controller.{,Typed}Controller.Watch"]
  - {match: [sigs.k8s.io/controller-runtime/pkg/source.NewKindWithCache], new: {watches: arg0}}
  - match: ["sigs.k8s.io/controller-runtime/pkg/source.{,Typed}Kind"]
    requests: [{<<: *watch, client: arg0, object: arg1, reason: source.Kind}]
  - match: ["sigs.k8s.io/controller-runtime/pkg/{builder.*Builder.Watches,builder.*Builder.WatchesMetadata,*.IndexField,cache*.GetInformer,cache*.GetInformerForKind}"]
    requests: [*watch]

  - match: [sigs.k8s.io/controller-runtime/pkg/controller/controllerutil.SetControllerReference]
    does: sets-owner
    with: [arg1]
    requests:
      - &blocking
        {verbs: [update], object: outer(arg0), subresource: "finalizers", namespace: namespace(object), mapped: true, reason: blocking owner reference,
         when: {kind: admission-plugin, name: OwnerReferencesPermissionEnforcement}}
  - {match: [sigs.k8s.io/controller-runtime/pkg/controller/controllerutil.WithBlockOwnerDeletion], new: {blocks: arg0}}
  - {match: [sigs.k8s.io/controller-runtime/pkg/controller/controllerutil.SetOwnerReference], does: sets-owner, with: [arg1],
     requests: [{<<: *blocking, if: 'some(arg3, item.blocks)'}]}

  - match: [sigs.k8s.io/controller-runtime/pkg/metrics/filters.WithAuthenticationAndAuthorization]
    requests:
      - {verbs: [create], group: "authentication.k8s.io", resource: "tokenreviews", reason: metrics authentication, when: &serving {kind: other, name: its metrics server is on}}
      - {verbs: [create], group: "authorization.k8s.io", resource: "subjectaccessreviews", reason: metrics authorization, when: *serving}
