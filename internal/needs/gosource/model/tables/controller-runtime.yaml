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

  # Managers and caches.
  - match: [sigs.k8s.io/controller-runtime/pkg/manager.New]
    new:
      main: "true"
      config: arg0
      namespaces: keys(arg1.Cache.DefaultNamespaces) | each(arg1.Cache.Namespaces) | arg1.Namespace
      byObject: arg1.Cache.ByObject
      cache: arg1.NewCache(arg0, arg1.Cache) || result
      disableFor: each(arg1.Client.Cache.DisableFor) | each(arg1.ClientDisableCacheFor) | arg1.ClientBuilder.disableFor
      unstructured: arg1.Client.Cache.Unstructured
      # The manager gives NewClient its cache, and cache options to add to.
      arg1.Client.managed: result
      arg1.Client.Cache: result
      custom: arg1.NewClient(arg0, arg1.Client, result)
    requests:
      - &lease
        {client: arg0, if: arg1.LeaderElection, unless: arg1.LeaderElectionResourceLockInterface, reason: leader election,
         verbs: [get, create, update], group: "coordination.k8s.io", resource: "leases",
         namespace: arg1.LeaderElectionNamespace || setting, name: arg1.LeaderElectionID}
      - {<<: *lease, verbs: [create, patch], group: "", resource: "events", name: none}
      - {<<: *lease, group: "", resource: "configmaps", where: arg1.LeaderElectionResourceLock, is: [configmaps*]}
      - {<<: *lease, group: "", resource: "endpoints", where: arg1.LeaderElectionResourceLock, is: [endpoints*]}
      - {<<: *lease, group: "", resource: "configmaps", where: arg1.LeaderElectionResourceLock || "default", is: [default], before: v0.12.0}
  - match: [sigs.k8s.io/controller-runtime/pkg/cluster.New]
    new: {config: arg0, cache: result}
  - match: [sigs.k8s.io/controller-runtime/pkg/cache.New]
    new:
      config: arg0
      cache: result
      namespaces: keys(arg1.DefaultNamespaces) | each(arg1.Namespaces) | arg1.Namespace
      byObject: arg1.ByObject | arg1.SelectorsByObject
  - match: [sigs.k8s.io/controller-runtime/pkg/cache.MultiNamespacedCacheBuilder]
    new: {cache: result, namespaces: each(arg0)}
  - match: [sigs.k8s.io/controller-runtime/pkg/cache.BuilderWithOptions]
    new: {cache: result, namespaces: arg0.Namespace, byObject: arg0.ByObject | arg0.SelectorsByObject}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/{manager,cluster}.*.WithUncached"], new: {disableFor: each(arg0)}}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/{manager,cluster}.*.GetConfig"], returns: recv.config}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/{manager,cluster}.*.{GetCache,GetFieldIndexer}"], returns: recv.cache}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/{manager,cluster}.*.GetAPIReader"], new: {cache: none}}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/{manager,cluster}.*.{GetScheme,GetRESTMapper,GetWebhookServer}"], returns: unknown}
  - match: ["sigs.k8s.io/controller-runtime/pkg/{manager,cluster}.*.GetClient"]
    new: {uncached: recv.disableFor}
    returns: recv.custom || result

  # Clients.
  - match: ["sigs.k8s.io/controller-runtime/pkg/client.{New,NewWithWatch}"]
    new:
      config: arg0
      cache: arg1.Cache.Reader.cache | arg1.managed.cache
      uncached: each(arg1.Cache.DisableFor) | arg1.managed.disableFor
      unstructured: arg1.Cache.Unstructured
  - match: [sigs.k8s.io/controller-runtime/pkg/client.NewDelegatingClient]
    new:
      config: arg0.Client.config
      cache: arg0.CacheReader.cache
      uncached: each(arg0.UncachedObjects) | arg0.CacheReader.disableFor
      unstructured: arg0.CacheUnstructured
  - {match: [sigs.k8s.io/controller-runtime/pkg/cluster.DefaultNewClient], new: {uncached: arg0.disableFor | each(arg3)}}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.NewNamespacedClient], new: {confined: arg1}}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/client.{NewDryRunClient,WithFieldOwner,WithFieldValidation,ApplyConfigurationFromUnstructured}"], returns: arg0}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.ObjectKeyFromObject], new: {Name: name(arg0) || unknown, Namespace: namespace(arg0) || watched}}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.RawPatch], new: {patchType: arg0}}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/client.{MergeFrom*,StrategicMergeFrom,Patch.*}"], does: nothing}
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
      namespace: &listed recv.confined || each(arg1).(InNamespace) | each(arg1).(ListOptions).Namespace | each(arg1).(DeleteAllOfOptions).Namespace
    requests: [{verbs: [list], via: cache-if-any, object: arg0, namespace: *listed, unlock: *readLive}]
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.WithWatch.Watch], requests: [{verbs: [watch], object: arg0, namespace: *listed}]}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.Writer.DeleteAllOf], requests: [{verbs: [deletecollection], object: arg0, namespace: *listed}]}
  - match: [sigs.k8s.io/controller-runtime/pkg/client.Writer.Create]
    requests: [&write {verbs: [create], object: arg0, namespace: recv.confined || namespace(object), name: name(object)}]
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.Writer.Update], requests: [{<<: *write, verbs: [update]}]}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.Writer.Delete], requests: [{<<: *write, verbs: [delete]}]}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.Writer.Patch], requests: [{<<: *write, verbs: [patch], applies: arg1 | arg1.patchType}]}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.Writer.Apply], requests: [{<<: *write, verbs: [patch], applies: "apply"}]}

  - {match: [sigs.k8s.io/controller-runtime/pkg/client.*.Status], new: {subresource: "status"}}
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.*.SubResource], new: {subresource: arg0}}
  - match: [sigs.k8s.io/controller-runtime/pkg/client.SubResourceReader.Get]
    fills: {object: arg1}
    requests: [&part {<<: *write, verbs: [get], subresource: recv.subresource || "status"}]
  - {match: [sigs.k8s.io/controller-runtime/pkg/client.SubResourceWriter.Create], requests: [{<<: *part, verbs: [create]}]}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/client.{SubResource,Status}Writer.Update"], requests: [{<<: *part, verbs: [update]}]}
  - {match: ["sigs.k8s.io/controller-runtime/pkg/client.{SubResource,Status}Writer.{Patch,Apply}"], requests: [{<<: *part, verbs: [patch]}]}

  # Read from its code, this would always seem to patch the status.
  - match: [sigs.k8s.io/controller-runtime/pkg/controller/controllerutil.CreateOrPatch]
    requests:
      - &upsert {verbs: [create, patch], client: arg0, object: arg1, namespace: client.confined || namespace(object), name: name(object)}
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
  - {match: [sigs.k8s.io/controller-runtime/pkg/source.NewKindWithCache], new: {watches: arg0}}
  - match: ["sigs.k8s.io/controller-runtime/pkg/source.{,Typed}Kind"]
    requests: [{<<: *watch, client: arg0, object: arg1, reason: source.Kind}]
  - match: ["sigs.k8s.io/controller-runtime/pkg/{builder.*Builder.Watches,builder.*Builder.WatchesMetadata,*.IndexField,cache*.GetInformer,cache*.GetInformerForKind}"]
    requests: [*watch]

  - match: [sigs.k8s.io/controller-runtime/pkg/controller/controllerutil.SetControllerReference]
    requests:
      - &blocking
        {verbs: [update], object: outer(arg0), subresource: "finalizers", namespace: namespace(object), reason: blocking owner reference,
         when: {kind: admission-plugin, name: OwnerReferencesPermissionEnforcement}}
  - {match: [sigs.k8s.io/controller-runtime/pkg/controller/controllerutil.WithBlockOwnerDeletion], new: {blocks: arg0}}
  - {match: [sigs.k8s.io/controller-runtime/pkg/controller/controllerutil.SetOwnerReference], requests: [{<<: *blocking, if: each(arg3).blocks}]}

  - match: [sigs.k8s.io/controller-runtime/pkg/metrics/filters.WithAuthenticationAndAuthorization]
    requests:
      - {verbs: [create], group: "authentication.k8s.io", resource: "tokenreviews", reason: metrics authentication}
      - {verbs: [create], group: "authorization.k8s.io", resource: "subjectaccessreviews", reason: metrics authorization}
