# Go's standard library, and common libraries for logs and configuration.
version: 1

packages:
  clients: [os/exec]
  read: [slices, maps, cmp, k8s.io/utils/ptr, k8s.io/utils/pointer, k8s.io/utils/set, github.com/samber/lo]
  skippedGenerators: [protoc-gen]

functions:
  - match: [os.Exit, "{log,k8s.io/klog,k8s.io/klog/v2,github.com/golang/glog,github.com/sirupsen/logrus,go.uber.org/zap}.{,*.}{Fatal,Exit}{,f,ln,w,Depth}",
            k8s.io/klog/v2.FlushAndExit]
    does: exit

  # A child process has the pod's token too, and its requests are in no Go code here.
  - match: ["{os,k8s.io/utils}/exec.{,Interface.}{Command,CommandContext}", os.StartProcess, "{syscall,golang.org/x/sys/unix}.{Exec,ForkExec,StartProcess}"]
    new: {command: "true"}
    requests:
      - {verbs: ["*"], client: none, group: unknown, resource: unknown, where: arg0 | each(arg1),
         is: ["{,*/}{kubectl,helm,oc,flux,kapp,istioctl}", "{,*/}{kubectl,helm} *", "* {kubectl,helm} *"],
         maybe: "runs a Kubernetes client such as kubectl or helm, which may make any request"}
      - &anyChild
        {verbs: ["*"], client: none, group: unknown, resource: unknown, where: arg0, assumption: child-processes,
         isNot: ["{,*/}{cat,cp,df,du,git,gpg,gzip,hostname,id,ip,ipset,iptables*,ip6tables*,ls,mkdir,modprobe,mount,mv,nft,openssl,rm,sysctl,tar,true,umount,uname}"],
         maybe: "starts another program, which has the account's token too"}
  - match: ["os/exec.Cmd.{Run,Start,Output,CombinedOutput}"]
    requests: [{<<: *anyChild, where: recv.Path, unless: recv.command}]
  - match: [plugin.Open]
    requests: [{verbs: ["*"], group: unknown, resource: unknown, maybe: "loads a plugin, which may make any request"}]

  - match: [fmt.Sprintf]
    does: format
    with: [arg0, arg1]
  - match: ["{strings,bytes}.{Trim,To,Split,Fields,Join,Replace,Cut,Has,Contains,EqualFold,Clone,Index,LastIndex}*",
            "{path,path/filepath}.{Join,Base,Dir,Clean}", "strconv.{Itoa,Format*,ParseBool}", fmt.Sprint]
    does: pure
  - {match: [cmp.Or], does: first-set, with: [arg0]}
  - {match: ["{os,io/ioutil}.ReadFile"], does: read-file, with: [arg0]}
  - {match: ["{os,syscall}.Setenv"], does: set-environment, with: [arg0, arg1]}
  - {match: ["{os,syscall}.Unsetenv"], does: set-environment, with: [arg0, '""']}
  - {match: ["{os,syscall}.Clearenv", "github.com/{joho/godotenv,subosito/gotenv}.*{Load,Overload}"], does: set-environment, with: [unknown, unknown]}
  - match: ["{os,syscall}.{Getenv,LookupEnv}"]
    does: environment
    with: [arg0]
  - match: ["{encoding/json,sigs.k8s.io/yaml,gopkg.in/yaml*,go.yaml.in/yaml*,github.com/ghodss/yaml,github.com/BurntSushi/toml}.Unmarshal{,Strict}"]
    does: decode
    with: [arg0, arg1]
  - match: ["github.com/{caarlos0/env*.Parse*,spf13/viper.*Unmarshal,sethvargo/go-envconfig.Process}"]
    does: decode
    with: [configured, arg0]

  - match: ["*/feature{,s,gate,gates}.{,*.}{Enabled,IsEnabled}"]
    does: feature-gate
    with: [arg0]

  - match: [context.WithValue]
    does: context-store
    with: [arg0, arg1]
  - match: [context.Context.Value]
    does: context-load
    with: [arg0]

  # reflect.New(reflect.TypeOf(x).Elem()).Interface() is another object of x's kind.
  - match: [reflect.TypeOf]
    new: {of: arg0}
  - {match: [reflect.TypeFor], new: {of: typeArgument}}
  - {match: [reflect.Type.Name], returns: typeName(recv.of)}
  - match: [reflect.ValueOf]
    new: {of: arg0}
    does: decode
    with: [configured, arg0]
  - match: ["reflect.{New,Indirect}"]
    returns: arg0
  - match: ["reflect.Value.{Elem,Type,Addr}"]
    returns: recv
  - match: [reflect.Value.Interface]
    returns: recv.of
  - {match: [reflect.Value.MethodByName], does: call-by-name, with: [recv.of, arg0]}
  - {match: ["reflect.Value.{Method,Methods}"], does: call-by-name, with: [recv.of, unknown]}
  - {match: ["reflect.Value.Call{,Slice}"], does: call-by-name, with: [recv.of, '""']}

  - {match: ["slices.{Sort,SortFunc,SortStableFunc}", "sort.{Slice,SliceStable,Strings}"], does: reorder, with: [arg0]}
  - {match: ["{maps,slices}.Clone"], does: copy, with: [arg0]}
  - {match: ["sync.Once{Func,Value,Values}"], returns: arg0}

  - {match: [reflect.DeepEqual], does: compare}

  # These keep what they are given, and leave it as it is.
  - {match: ["sync/atomic.{Value,Pointer}.{Store,Swap,CompareAndSwap}"], does: keep, with: [recv, arg0 | arg1], returns: kept(recv)}
  - {match: ["sync/atomic.{Value,Pointer}.Load"], returns: kept(recv)}
  - match: ["sync.{Map,Pool}.*", "container/*"]

  - match: ["fmt.{Print,Fprint,Sprint,Errorf,Append}*", "{errors,github.com/pkg/errors}.{New,Is,Join,Wrap*,Errorf,With*}",
            "sort.SliceIsSorted", "sync.*", "*{json,yaml}*.Marshal{,Indent}", "*json.Encoder.Encode", "github.com/google/go-cmp/*",
            "{log,log/slog,k8s.io/klog*,github.com/golang/glog,github.com/go-logr/*,github.com/sirupsen/logrus,go.uber.org/zap*,github.com/rs/zerolog*,github.com/go-kit/*log*}.*"]
    does: nothing

  - match: ["net/http.{Client.Do,RoundTripper.RoundTrip}"]
    requests:
      - {client: recv.Transport || recv, if: client.authenticates, verbsOf: arg0.method || arg0.Method || "GET", url: unknown}
  - match: ["net/http.Client.{Get,Head}"]
    requests: [&plain {client: recv.Transport || recv, if: client.authenticates, verbsOf: "GET", url: unknown}]
  - {match: [net/http.Client.Post*], requests: [{<<: *plain, verbsOf: "POST"}]}
  - match: ["net/http.NewRequest{,WithContext}"]
    new: {method: arg0}
