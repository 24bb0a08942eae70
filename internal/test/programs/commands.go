package programs

// command is a way to parse the command line. Its code ends main, and calls run.
type command struct {
	row
	// flags is what flags are registered on.
	flags      string
	binding    binding
	subcommand string
	code       string
}

func (command) table() string { return "command" }

// binding is where a flag's value is kept.
type binding int

const (
	toOptions binding = iota // a field of the options struct
	toPointer                // var x = flag.String(...)
	toGlobal                 // a package variable, registered in init
)

const (
	runOrDie     = "\nif err := run(ctx, opts); err != nil {\nlog.Fatal(err)\n}"
	executeOrDie = "\nif err := root.ExecuteContext(ctx); err != nil {\nlog.Fatal(err)\n}"
)

var commands = []command{
	{row: row{"flag, into a struct", 10}, flags: "flag", code: "$REGISTER\nflag.Parse()" + runOrDie},
	{row: row{"flag, package pointers", 6}, flags: "flag", binding: toPointer, code: "flag.Parse()" + runOrDie},
	{row: row{"flag, registered in init", 4}, flags: "flag", binding: toGlobal, code: "flag.Parse()" + runOrDie},
	{row: row{"flag.FlagSet", 2}, flags: "set", code: `set := flag.NewFlagSet("operator", flag.ExitOnError)
		$REGISTER
		_ = set.Parse(os.Args[1:])` + runOrDie},
	{row: row{"pflag, into a struct", 4}, flags: "pflag", code: "$REGISTER\npflag.Parse()" + runOrDie},
	{row: row{"pflag, package pointers", 2}, flags: "pflag", binding: toPointer, code: "pflag.Parse()" + runOrDie},
	{row: row{"flag, parsed by pflag", 2}, flags: "flag", code: `$REGISTER
		pflag.CommandLine.AddGoFlagSet(flag.CommandLine)
		pflag.Parse()` + runOrDie},
	{row: row{"cobra", 6}, flags: "root.Flags()", code: `root := &cobra.Command{
			Use:  "operator",
			RunE: func(cmd *cobra.Command, _ []string) error { return run(cmd.Context(), opts) },
		}
		$REGISTER` + executeOrDie},
	{row: row{"cobra subcommand", 3}, flags: "root.PersistentFlags()", subcommand: "serve", code: `root := &cobra.Command{Use: "operator"}
		root.AddCommand(
			&cobra.Command{Use: "version", Run: func(*cobra.Command, []string) { fmt.Println("v1") }},
			&cobra.Command{Use: "serve", RunE: func(cmd *cobra.Command, _ []string) error { return run(cmd.Context(), opts) }},
		)
		$REGISTER` + executeOrDie},
}

// config is a way to get a rest.Config. Its code is the body of a function that returns one and an error.
type config struct {
	row
	code func(*task) string
}

func (config) table() string { return "config" }

func fixed(code string) func(*task) string { return func(*task) string { return code } }

const inCluster = "cfg, err := rest.InClusterConfig()\nif err != nil {\nreturn nil, err\n}\n"

var configs = []config{
	{row{"in cluster", 30}, fixed("return rest.InClusterConfig()")},
	{row{"controller-runtime", 20}, fixed("return ctrl.GetConfigOrDie(), nil")},
	{row{"kubeconfig flag", 12}, func(t *task) string {
		return `return clientcmd.BuildConfigFromFlags("", ` + t.flag("kube-config", "") + ")"
	}},
	{row{"in cluster, else kubeconfig", 6}, fixed(`if cfg, err := rest.InClusterConfig(); err == nil {
			return cfg, nil
		}
		return clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))`)},
	{row{"loading rules", 6}, fixed("return " + deferredLoader + ".ClientConfig()")},
	{row{"tuned copy", 6}, fixed(inCluster + `cfg = rest.CopyConfig(cfg)
		cfg.QPS, cfg.Burst = 50, 100
		return rest.AddUserAgent(cfg, "operator"), nil`)},
	{row{"dereferenced copy", 2}, fixed(inCluster + "copied := *cfg\ncopied.QPS, copied.Burst = 50, 100\nreturn &copied, nil")},
	{row{"wrapped transport", 2}, func(t *task) string {
		t.declare(`type loggingTransport struct{ next http.RoundTripper }

		func (l loggingTransport) RoundTrip(r *http.Request) (*http.Response, error) {
			log.Println(r.Method, r.URL.Path)
			return l.next.RoundTrip(r)
		}`)
		return inCluster + "cfg.Wrap(func(next http.RoundTripper) http.RoundTripper { return loggingTransport{next} })\nreturn cfg, nil"
	}},
	{row{"sync.OnceValues", 2}, func(t *task) string {
		t.global("sharedConfig", "func() (*rest.Config, error)", "sync.OnceValues(rest.InClusterConfig)")
		return "return sharedConfig()"
	}},
	{row{"copied field by field", 1}, fixed(inCluster +
		"return &rest.Config{Host: cfg.Host, BearerToken: cfg.BearerToken, TLSClientConfig: cfg.TLSClientConfig}, nil")},
	{row{"anonymous plus the token", 1}, fixed(inCluster + `cfg = rest.AnonymousClientConfig(cfg)
		cfg.BearerTokenFile = "` + accountDir + `/token"
		return cfg, nil`)},
	{row{"literal", 1}, fixed(`return &rest.Config{
			Host:            ` + serverURL + `,
			BearerTokenFile: "` + accountDir + `/token",
			TLSClientConfig: rest.TLSClientConfig{CAFile: "` + accountDir + `/ca.crt"},
		}, nil`)},
	{row{"kubeconfig in memory", 1}, fixed(`kubeconfig := clientcmdapi.NewConfig()
		kubeconfig.Clusters["own"] = &clientcmdapi.Cluster{Server: ` + serverURL + `, CertificateAuthority: "` + accountDir + `/ca.crt"}
		kubeconfig.AuthInfos["own"] = &clientcmdapi.AuthInfo{TokenFile: "` + accountDir + `/token"}
		kubeconfig.Contexts["own"] = &clientcmdapi.Context{Cluster: "own", AuthInfo: "own"}
		kubeconfig.CurrentContext = "own"
		return clientcmd.NewDefaultClientConfig(*kubeconfig, &clientcmd.ConfigOverrides{}).ClientConfig()`)},
}

const (
	deferredLoader = "clientcmd.NewNonInteractiveDeferredLoadingClientConfig(clientcmd.NewDefaultClientConfigLoadingRules(), &clientcmd.ConfigOverrides{})"
	serverURL      = `"https://" + net.JoinHostPort(os.Getenv("KUBERNETES_SERVICE_HOST"), os.Getenv("KUBERNETES_SERVICE_PORT"))`
)
