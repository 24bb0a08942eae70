package programs

// family is a set of client interfaces. An operation has code for some of them.
type family int

const (
	typed     family = 1 << iota // $API is a typed client for the kind
	clientset                    // c is a whole clientset
	dynamic                      // $API is a dynamic client for the kind
	dynamicRoot
	metadata // $API is a metadata client for the kind
	metadataRoot
	handBuilt  // c is a rest.Interface for the kind's group
	reader     // c is a controller-runtime reader
	writer     // and a writer
	watcher    // and can watch
	rawHTTP    // c sends a method and a path
	restConfig // c is the rest.Config, and the operation builds the rest
)

type caching int

const (
	uncached caching = iota
	cachesAll
	cachesNamespace
)

// client is a way to make a client. Its code has ctx, cfg and ns, and defines c.
type client struct {
	row
	family family
	goType string
	// api is $API, where it is not the usual expression for the family.
	api   string
	cache caching
	// scoped clients take one namespace, which cannot be empty.
	scoped       bool
	impersonates bool
	declare      string
	code         string
}

func (client) table() string { return "client" }

const (
	// The API server lets these two do anything. Their bindings are not part of any install.
	impersonatedUser    = "tenant-admin"
	impersonatedAccount = "system:serviceaccount:billing:deployer"

	newClientset = "c, err := kubernetes.NewForConfig(cfg)\n$CHECK"
	newScheme    = `func newScheme() *runtime.Scheme {
		s := runtime.NewScheme()
		utilruntime.Must(scheme.AddToScheme(s))
		utilruntime.Must(widgetsv1.AddToScheme(s))
		return s
	}`
	newClient    = "direct, err := client.New(cfg, client.Options{Scheme: $SCHEME})\n$CHECK\n"
	startManager = `go func() {
			if err := mgr.Start(ctx); err != nil {
				log.Fatal(err)
			}
		}()
		<-mgr.Elected()
		`
	namespaceCache = "Cache: cache.Options{DefaultNamespaces: map[string]cache.Config{ns: {}}},"
)

func newManager(options string) string {
	return "mgr, err := ctrl.NewManager(cfg, ctrl.Options{\n" +
		lines(`Scheme: $SCHEME,`, `Metrics: metricsserver.Options{BindAddress: "0"},`, options) + "\n})\n$CHECK\n"
}

var clients = []client{
	{row: row{"clientset", 30}, family: typed | clientset, goType: "kubernetes.Interface", code: newClientset},
	{row: row{"concrete clientset", 10}, family: typed | clientset, goType: "*kubernetes.Clientset", code: "c := kubernetes.NewForConfigOrDie(cfg)"},
	{row: row{"clientset on a shared HTTP client", 2}, family: typed | clientset, goType: "kubernetes.Interface", code: `httpClient, err := rest.HTTPClientFor(cfg)
		$CHECK
		c, err := kubernetes.NewForConfigAndClient(cfg, httpClient)
		$CHECK`},
	{row: row{"embedded clientset", 3}, family: typed | clientset, goType: "*kubeClient",
		declare: "type kubeClient struct{ kubernetes.Interface }", code: "c := &kubeClient{kubernetes.NewForConfigOrDie(cfg)}"},
	{row: row{"group client", 5}, family: typed, goType: "$GROUPCLIENT", api: "c.$GETTER",
		code: "c, err := $CLIENTS.NewForConfig(cfg)\n$CHECK"},
	{row: row{"resource client", 5}, family: typed, goType: "$KINDCLIENT", api: "c",
		code: "c := kubernetes.NewForConfigOrDie(cfg).$GROUP().$GETTER"},
	{row: row{"impersonating a user", 1}, family: typed | clientset, goType: "kubernetes.Interface", impersonates: true, code: `other := rest.CopyConfig(cfg)
		other.Impersonate = rest.ImpersonationConfig{UserName: "` + impersonatedUser + `", Groups: []string{"tenants"}}
		c := kubernetes.NewForConfigOrDie(other)`},
	{row: row{"impersonating an account", 1}, family: reader | writer, goType: "client.Client", impersonates: true, code: `other := *cfg
		other.Impersonate.UserName = "` + impersonatedAccount + `"
		c, err := client.New(&other, client.Options{Scheme: $SCHEME})
		$CHECK`},
	{row: row{"impersonating in the transport", 1}, family: typed, goType: "kubernetes.Interface", impersonates: true, code: `other := rest.CopyConfig(cfg)
		other.Wrap(func(next http.RoundTripper) http.RoundTripper {
			return transport.NewImpersonatingRoundTripper(transport.ImpersonationConfig{UserName: "` + impersonatedUser + `"}, next)
		})
		c := kubernetes.NewForConfigOrDie(other)`},
	{row: row{"dynamic", 10}, family: dynamic | dynamicRoot, goType: "dynamic.Interface", api: "c.Resource($GVR)$NAMESPACED",
		code: "c, err := dynamic.NewForConfig(cfg)\n$CHECK"},
	{row: row{"dynamic resource", 3}, family: dynamic, goType: "dynamic.ResourceInterface", api: "c",
		code: "c := dynamic.NewForConfigOrDie(cfg).Resource($GVR)$NAMESPACED"},
	{row: row{"dynamic through a REST mapper", 2}, family: dynamic, goType: "dynamic.NamespaceableResourceInterface", api: "c$NAMESPACED",
		code: `mapper := restmapper.NewDeferredDiscoveryRESTMapper(memory.NewMemCacheClient(discovery.NewDiscoveryClientForConfigOrDie(cfg)))
		mapping, err := mapper.RESTMapping($GVK.GroupKind(), "v1")
		$CHECK
		c := dynamic.NewForConfigOrDie(cfg).Resource(mapping.Resource)`},
	{row: row{"metadata", 4}, family: metadata | metadataRoot, goType: "metadata.Interface", api: "c.Resource($GVR)$NAMESPACED",
		code: "c := metadata.NewForConfigOrDie(cfg)"},
	{row: row{"REST client of a clientset", 4}, family: handBuilt, goType: "rest.Interface", code: "c := kubernetes.NewForConfigOrDie(cfg).$GROUP().RESTClient()"},
	{row: row{"RESTClientFor", 2}, family: handBuilt, goType: "*rest.RESTClient", code: `own := rest.CopyConfig(cfg)
		own.GroupVersion, own.APIPath = &$PACKAGE.SchemeGroupVersion, "$APIPATH"
		own.NegotiatedSerializer = scheme.Codecs.WithoutConversion()
		c, err := rest.RESTClientFor(own)
		$CHECK`},
	{row: row{"net/http", 1}, family: rawHTTP, goType: "*apiClient", code: `httpClient, err := rest.HTTPClientFor(cfg)
		$CHECK
		c := &apiClient{host: cfg.Host, client: httpClient}`,
		declare: `type apiClient struct {
			host   string
			client *http.Client
		}

		func (a *apiClient) send(ctx context.Context, method, path string) error {
			request, err := http.NewRequestWithContext(ctx, method, a.host+path, nil)
			$CHECK
			response, err := a.client.Do(request)
			$CHECK
			defer response.Body.Close()
			if response.StatusCode >= 300 {
				return errors.New(response.Status)
			}
			return nil
		}`},
	{row: row{"controller-runtime", 16}, family: reader | writer, goType: "client.Client",
		code: "c, err := client.New(cfg, client.Options{Scheme: $SCHEME})\n$CHECK"},
	{row: row{"controller-runtime with watch", 2}, family: reader | writer | watcher, goType: "client.WithWatch",
		code: "c, err := client.NewWithWatch(cfg, client.Options{Scheme: $SCHEME})\n$CHECK"},
	{row: row{"namespaced client", 3}, family: reader | writer, goType: "client.Client", scoped: true, code: newClient + "c := client.NewNamespacedClient(direct, ns)"},
	{row: row{"client with a field owner", 2}, family: reader | writer, goType: "client.Client", code: newClient + `c := client.WithFieldOwner(direct, "operator")`},
	{row: row{"decorated client", 2}, family: reader | writer, goType: "client.Client", code: newClient + "c := loggingClient{direct}",
		declare: `type loggingClient struct{ client.Client }

		func (l loggingClient) Get(ctx context.Context, key client.ObjectKey, obj client.Object, opts ...client.GetOption) error {
			log.Println("reading", key.Name)
			return l.Client.Get(ctx, key, obj, opts...)
		}`},
	{row: row{"manager's client", 10}, family: reader | writer, goType: "client.Client", cache: cachesAll,
		code: newManager("") + startManager + "c := mgr.GetClient()"},
	{row: row{"manager's client, cache in one namespace", 6}, family: reader | writer, goType: "client.Client", cache: cachesNamespace, scoped: true,
		code: newManager(namespaceCache) + startManager + "c := mgr.GetClient()"},
	{row: row{"manager's cache, confined by kind", 2}, family: reader, goType: "client.Reader", cache: cachesNamespace, scoped: true,
		code: newManager("Cache: cache.Options{ByObject: map[client.Object]cache.ByObject{&$TYPE{}: {Namespaces: map[string]cache.Config{ns: {}}}}},") +
			startManager + "c := mgr.GetCache()"},
	{row: row{"manager's client, cache disabled for the kind", 2}, family: reader, goType: "client.Client",
		code: newManager("Client: client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{&$TYPE{}}}},") + startManager + "c := mgr.GetClient()"},
	{row: row{"manager's APIReader", 4}, family: reader, goType: "client.Reader", code: newManager("") + "c := mgr.GetAPIReader()"},
	{row: row{"built by the operation", 1}, family: restConfig, goType: "*rest.Config", code: "c := cfg"},
}
