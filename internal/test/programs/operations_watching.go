package programs

// These operations hand the client to a library, which sends the requests in the background.

const (
	runInformer = `
		go informer.Run(ctx.Done())
		toolscache.WaitForCacheSync(ctx.Done(), informer.HasSynced)
		return nil`
	startFactory = "\nfactory.Start(ctx.Done())\nfactory.WaitForCacheSync(ctx.Done())\n"
	newFactory   = "factory := informers.NewSharedInformerFactoryWithOptions(c, 0, informers.WithNamespace(ns))\n"
	newRecorder  = `broadcaster := record.NewBroadcaster()
		broadcaster.StartRecordingToSink(&corev1client.EventSinkImpl{Interface: c.CoreV1().Events("")})
		recorder := broadcaster.NewRecorder(scheme.Scheme, corev1.EventSource{Component: "operator"})
		`
	elect = `
		leading := make(chan struct{})
		go leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{
			Lock: lock, LeaseDuration: time.Minute, RenewDeadline: 40 * time.Second, RetryPeriod: time.Second,
			Callbacks: leaderelection.LeaderCallbacks{OnStartedLeading: func(context.Context) { close(leading) }, OnStoppedLeading: func() {}},
		})
		<-leading
		return nil`
	reconciler = `type reconciler# struct {
			client.Client
			name string
		}

		func (r *reconciler#) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
			obj := &$TYPE{}
			if err := r.Get(ctx, req.NamespacedName, obj); err != nil || req.Name != r.name {
				return ctrl.Result{}, client.IgnoreNotFound(err)
			}
			return ctrl.Result{}, r.Patch(ctx, obj, client.RawPatch(types.MergePatchType, $PATCH))
		}`
	cacheIfNamespace = `cfg, cacheOptions := c, cache.Options{}
		if ns != "" {
			cacheOptions.DefaultNamespaces = map[string]cache.Config{ns: {}}
		}
		`
	forKind  = `err = ctrl.NewControllerManagedBy(mgr).Named("task#-" + ns).For(&$TYPE{})`
	complete = ".Complete(&reconciler#{mgr.GetClient(), name})\n$CHECK\n" + startManager + "return nil"
)

var (
	listAndWatch = list("list", "watch")
	holdLease    = list("get", "create", "update")
)

var watchingOperations = []operation{
	{row: row{"informer factory", 8}, sends: listAndWatch, collection: true, code: code{
		clientset: newFactory + "lister := factory.$INFORMER.Lister()" + startFactory + result("lister.List(labels.Everything())"),
		dynamicRoot: "factory := dynamicinformer.NewFilteredDynamicSharedInformerFactory(c, 0, ns, nil)\nfactory.ForResource($GVR)" +
			startFactory + "return nil",
		metadataRoot: "informer := metadatainformer.NewFilteredMetadataInformer(c, $GVR, ns, 0, nil, nil).Informer()" + runInformer,
	}},
	{row: row{"informer factory, confined if there is a namespace", 2}, sends: listAndWatch, collection: true, code: code{
		clientset: `var factoryOptions []informers.SharedInformerOption
			if ns != "" {
				factoryOptions = append(factoryOptions, informers.WithNamespace(ns))
			}
			factory := informers.NewSharedInformerFactoryWithOptions(c, 0, factoryOptions...)
			factory.$INFORMER.Informer()` + startFactory + "return nil",
	}},
	{row: row{"informer for one name", 1}, sends: listAndWatch, collection: true, code: code{
		clientset: `factory := informers.NewSharedInformerFactoryWithOptions(c, 0, informers.WithNamespace(ns),
				informers.WithTweakListOptions(func(o *metav1.ListOptions) { o.FieldSelector = "metadata.name=" + name }))
			factory.$INFORMER.Informer()` + startFactory + "return nil",
	}},
	{row: row{"informer by resource name", 1}, sends: listAndWatch, collection: true, code: code{
		clientset: newFactory + "_, err := factory.ForResource($GVR)\n$CHECK" + startFactory + "return nil",
	}},
	{row: row{"informer whose handler writes", 2}, sends: listAndWatch, later: list("delete"), collection: true, code: code{
		clientset: newFactory + `_, err := factory.$INFORMER.Informer().AddEventHandler(toolscache.ResourceEventHandlerFuncs{AddFunc: func(added any) {
				if obj := added.(*$TYPE); obj.Name == name {
					ns := obj.Namespace
					log.Println(ns, $API.Delete(ctx, name, metav1.DeleteOptions{}))
				}
			}})
			$CHECK` + startFactory + "return nil",
	}},
	{row: row{"list-watch", 3}, sends: listAndWatch, collection: true, code: code{
		typed: `informer := toolscache.NewSharedInformer(&toolscache.ListWatch{
				ListFunc:  func(o metav1.ListOptions) (runtime.Object, error) { return $API.List(ctx, o) },
				WatchFunc: func(o metav1.ListOptions) (watch.Interface, error) { return $API.Watch(ctx, o) },
			}, &$TYPE{}, 0)` + runInformer,
	}},
	{row: row{"list-watch from a REST client", 2}, sends: listAndWatch, collection: true, code: code{
		handBuilt: `informer := toolscache.NewSharedInformer(toolscache.NewListWatchFromClient(c, "$RESOURCE", ns, fields.Everything()), &$TYPE{}, 0)` + runInformer,
	}},
	{row: row{"controller", 8}, sends: listAndWatch, later: list("patch"), collection: true, declare: reconciler, code: code{
		restConfig: cacheIfNamespace + newManager("Cache: cacheOptions,") + forKind + complete,
	}},
	{row: row{"controller that owns a kind", 3}, sends: list("list", "watch", "list secrets", "watch secrets"), later: list("patch"),
		kinds: list("Widget", "Deployment"), names: list("secrets"), declare: reconciler, code: code{
			restConfig: "cfg := c\n" + newManager(namespaceCache) + forKind + ".Owns(&corev1.Secret{})" + complete,
		}},
	{row: row{"event recorder", 3}, sends: list("create", "patch"), kinds: list("Event"), names: list("pods"), code: code{
		clientset:  newRecorder + "for range 2 {\nrecorder.Event(&corev1.Pod{$META}, \"Normal\", \"Synced\", \"synced\")\n}\nreturn nil",
		restConfig: "cfg := c\n" + newManager("") + startManager + "for range 2 {\nmgr.GetEventRecorderFor(\"operator\").Event(&corev1.Pod{$META}, \"Normal\", \"Synced\", \"synced\")\n}\nreturn nil",
	}},
	{row: row{"events.k8s.io recorder", 1}, sends: list("create"), kinds: list("Event"), names: list("pods"), code: code{
		clientset: `broadcaster := events.NewBroadcaster(&events.EventSinkImpl{Interface: c.EventsV1()})
			broadcaster.StartRecordingToSink(ctx.Done())
			broadcaster.NewRecorder(scheme.Scheme, "operator").Eventf(&corev1.Pod{$META}, nil, "Normal", "Synced", "Sync", "synced")
			return nil`,
	}},
	{row: row{"manager's event recorder", 2}, sends: list("create"), kinds: list("Event"), names: list("pods"), code: code{
		restConfig: "cfg := c\n" + newManager("") + startManager +
			"mgr.GetEventRecorder(\"operator\").Eventf(&corev1.Pod{$META}, nil, \"Normal\", \"Synced\", \"Sync\", \"synced\")\nreturn nil",
	}},
	{row: row{"event about a node", 1}, later: list("create"), kinds: list("Event"), names: list("nodes"), implied: new(unstated(Computed, inDefault)), code: code{
		clientset: newRecorder + "recorder.Event(&corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}, \"Normal\", \"Synced\", \"synced\")\nreturn nil",
	}},
	{row: row{"leader election", 3}, sends: holdLease, kinds: list("Lease"), creates: true, code: code{
		clientset: `lock := &resourcelock.LeaseLock{
				LeaseMeta: metav1.ObjectMeta{Namespace: ns, Name: name}, Client: c.CoordinationV1(),
				LockConfig: resourcelock.ResourceLockConfig{Identity: "one"},
			}` + elect,
	}},
	{row: row{"leader election with resourcelock.New", 1}, sends: holdLease, kinds: list("Lease"), creates: true, code: code{
		clientset: `lock, err := resourcelock.New(resourcelock.LeasesResourceLock, ns, name, c.CoreV1(), c.CoordinationV1(), resourcelock.ResourceLockConfig{Identity: "one"})
			$CHECK` + elect,
	}},
	{row: row{"manager's leader election", 2}, sends: holdLease, later: list("create events"), kinds: list("Lease"), names: list("events"), creates: true, code: code{
		restConfig: "cfg := c\n" + newManager("LeaderElection: true, LeaderElectionID: name, LeaderElectionNamespace: ns,") + startManager + "return nil",
	}},
	{row: row{"manager with a lock of its own", 1}, sends: holdLease, kinds: list("Lease"), creates: true, code: code{
		restConfig: `cfg, lock := c, &resourcelock.LeaseLock{LeaseMeta: metav1.ObjectMeta{Namespace: ns, Name: name},
				Client: kubernetes.NewForConfigOrDie(c).CoordinationV1(), LockConfig: resourcelock.ResourceLockConfig{Identity: name}}
			` + newManager("LeaderElection: true, LeaderElectionResourceLockInterface: lock,") + startManager + "return nil",
	}},
	{row: row{"manager's leader election, default namespace", 2}, sends: holdLease, later: list("create events"), kinds: list("Lease"), names: list("events"),
		creates: true, implied: new(unstated(Own, own)), code: code{
			restConfig: "cfg := c\n" + newManager("LeaderElection: true, LeaderElectionID: name,") + startManager + "return nil",
		}},
}
