# Go's standard library, and common libraries for flags, logs and configuration.
version: 1

packages:
  read: [slices, maps, cmp, k8s.io/utils/ptr, k8s.io/utils/pointer, k8s.io/utils/set, github.com/samber/lo]
  skippedGenerators: [protoc-gen]

functions:
  - match: [os.Exit, "{log,k8s.io/klog,k8s.io/klog/v2,github.com/golang/glog,github.com/sirupsen/logrus,go.uber.org/zap}.{,*.}{Fatal,Exit}{,f,ln,w,Depth}"]
    does: exit

  # A child process has the pod's token too, and its requests are in no Go code here.
  - match: ["{os,k8s.io/utils}/exec.{,Interface.}{Command,CommandContext,LookPath}"]
    requests:
      - {verbs: ["*"], group: unknown, resource: unknown, where: arg0 | each(arg1),
         is: ["{,*/}{kubectl,helm,oc,flux,kapp,istioctl}", "{,*/}{kubectl,helm} *", "* {kubectl,helm} *"],
         maybe: "runs a Kubernetes client such as kubectl or helm, which may make any request"}

  - match: [fmt.Sprintf]
    does: format
    with: [arg0, arg1]
  - match: ["{strings,bytes}.{Trim,To,Split,Fields,Join,Replace}*", "{path,path/filepath}.{Join,Base,Dir,Clean}", "strconv.{Itoa,Format*}", fmt.Sprint]
    does: pure
  - match: ["{os,io/ioutil}.ReadFile", os.Hostname]
    returns: setting
  - match: ["{os,syscall}.{Getenv,LookupEnv}"]
    does: environment
    with: [arg0]
  - match: ["{encoding/json,sigs.k8s.io/yaml,gopkg.in/yaml*,go.yaml.in/yaml*,github.com/ghodss/yaml,github.com/BurntSushi/toml}.Unmarshal{,Strict}"]
    does: decode
    with: [arg0, arg1]
  - match: [github.com/kelseyhightower/envconfig.*Process]
    does: decode
    with: [setting, arg1]
  - match: ["github.com/{caarlos0/env*.Parse*,spf13/viper.*Unmarshal,sethvargo/go-envconfig.Process}"]
    does: decode
    with: [setting, arg0]

  - match: ["{flag,github.com/spf13/pflag}.{,FlagSet.}{Bool,String,StringSlice,StringArray}Var"]
    does: flag
    with: [arg1, arg2, arg0]
  - match: ["github.com/spf13/pflag.{,FlagSet.}{Bool,String,StringSlice,StringArray}VarP"]
    does: flag
    with: [arg1, arg3, arg0]
  - match: ["{flag,github.com/spf13/pflag}.{,FlagSet.}{Bool,String,StringSlice,StringArray}"]
    does: flag
    with: [arg0, arg1]
  - match: ["github.com/spf13/pflag.{,FlagSet.}{Bool,String,StringSlice,StringArray}P"]
    does: flag
    with: [arg0, arg2]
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
  - match: [reflect.ValueOf]
    new: {of: arg0}
    does: decode
    with: [unknown, arg0]
  - match: ["reflect.{New,Indirect}"]
    returns: arg0
  - match: ["reflect.Value.{Elem,Type,Addr}"]
    returns: recv
  - match: [reflect.Value.Interface]
    returns: recv.of

  - match: ["{maps,slices}.Clone", "sync.Once{Func,Value,Values}"]
    returns: arg0

  # These keep what they are given, and leave it as it is.
  - match: ["sync.{Map,Pool}.*", "sync/atomic.{Value,Pointer}.*", "container/*"]

  - match: ["fmt.{Print,Fprint,Sprint,Errorf,Append}*", "{errors,github.com/pkg/errors}.{New,Is,Join,Wrap*,Errorf,With*}", reflect.DeepEqual,
            "slices.{Sort,SortFunc,SortStableFunc}", "sort.{Slice*,Strings}", "sync.*", "*{json,yaml}*.Marshal{,Indent}", "*json.Encoder.Encode", "github.com/google/go-cmp/*",
            "{log,log/slog,k8s.io/klog*,github.com/golang/glog,github.com/go-logr/*,github.com/sirupsen/logrus,go.uber.org/zap*,github.com/rs/zerolog*,github.com/go-kit/*log*}.*"]
    does: nothing

  - match: ["net/http.{Client.Do,Client.Get,Client.Head,Client.Post,RoundTripper.RoundTrip}"]
    requests:
      - {client: recv | recv.Transport, if: client.config, verbsOf: arg0.method || "GET", url: unknown}
  - match: ["net/http.NewRequest{,WithContext}"]
    new: {method: arg0}
