# Libraries for flags, subcommands and environment variables.
version: 1

packages:
  unread: [github.com/spf13/cobra, github.com/spf13/viper, "*alecthomas/kingpin*", "*urfave/cli*", github.com/alecthomas/kong]
  leaveFlags: [flag, github.com/spf13/pflag, github.com/spf13/cobra, github.com/spf13/viper, "k8s.io/{klog,component-base,client-go,apiserver,cli-runtime}*", sigs.k8s.io/controller-runtime*]

functions:
  - match: ["{flag,github.com/spf13/pflag}.{,FlagSet.}{Bool,String,StringSlice,StringArray,Int,Int32,Int64,Uint,Duration}Var"]
    does: flag
    with: [arg1, arg2, arg0]
  - match: ["github.com/spf13/pflag.{,FlagSet.}{Bool,String,StringSlice,StringArray,Int,Int32,Int64,Uint,Duration}VarP"]
    does: flag
    with: [arg1, arg3, arg0]
    short: arg2
  - match: ["{flag,github.com/spf13/pflag}.{,FlagSet.}{Bool,String,StringSlice,StringArray,Int,Int32,Int64,Uint,Duration}"]
    does: flag
    with: [arg0, arg1]
  - match: ["github.com/spf13/pflag.{,FlagSet.}{Bool,String,StringSlice,StringArray,Int,Int32,Int64,Uint,Duration}P"]
    does: flag
    with: [arg0, arg2]
    short: arg1
  - {match: ["{flag,github.com/spf13/pflag}.{,FlagSet.}Var"], does: flag-method, with: [arg0, arg1]}
  - {match: ["github.com/spf13/pflag.{,FlagSet.}VarP"], does: flag-method, with: [arg0, arg1], short: arg2}
  - {match: ["{flag,github.com/spf13/pflag}.{,FlagSet.}Func"], does: flag-method, with: [arg2, arg0]}
  - {match: ["github.com/spf13/pflag.FlagSet.Get{Bool,String,StringSlice,StringArray}"], does: flag-value, with: [arg0]}
  # Code may set a flag too. A flag that was looked up is known by its name.
  - {match: ["{flag,github.com/spf13/pflag}.{,FlagSet.}Set"], does: set-flag, with: [arg0]}
  - {match: ["{flag,github.com/spf13/pflag}.{,FlagSet.}Lookup"], new: {Value: arg0}}
  - {match: ["{flag,github.com/spf13/pflag}.{Value.Set,SliceValue.Append,SliceValue.Replace}"], does: set-flag, with: [recv]}
  - {match: [github.com/spf13/pflag.FlagSet.SetNormalizeFunc, github.com/spf13/cobra.Command.SetGlobalNormalizationFunc], does: set-flag, with: [arg0]}
  - {match: ["github.com/spf13/pflag.{,FlagSet.}SetInterspersed"], does: set-flag, with: [unknown]}
  - {match: ["{flag,github.com/spf13/pflag}.FlagSet.Parse{,All}", github.com/spf13/cobra.Command.SetArgs], does: parse-flags, with: [arg0]}
  - {match: ["{flag,github.com/spf13/pflag}.{,FlagSet.}{Parse,Parsed,Add*,Mark*,Changed,Arg,Args,NArg,Print*,Value.String,Value.Type}"], does: nothing}

  # cobra runs one of the commands that it holds, once.
  - {match: [github.com/spf13/cobra.Command.AddCommand], does: keep, with: [recv, each(arg0)]}
  - {match: ["github.com/spf13/cobra.Command.Execute*"], does: call-once, with: [recv]}
  - {match: [k8s.io/component-base/cli.Run*], does: call-once, with: [arg0]}
  - {match: ["github.com/spf13/cobra.Command.{*Flags,Flag,Mark*,Context,Name,Help,Usage*,Print*,OutOr*,ErrOr*,SetOut,SetErr,SetContext}",
             "github.com/spf13/cobra.Command.{Set*Template,AddGroup,CommandPath,UseLine,Has*}", k8s.io/component-base/cli/flag.SetUsageAndHelpFunc], does: nothing}

  # kingpin. Without a default, a flag leaves its variable as it is.
  - {match: ["*alecthomas/kingpin*.New"], new: {application: arg0}}
  - {match: ["*alecthomas/kingpin*.Application.DefaultEnvars"], returns: recv, does: remember, with: ['"kingpin"', '"prefix"', recv.application || unknown]}
  - {match: ["*alecthomas/kingpin*.Flag"], new: {flag: arg0, first: result, fallback: none, variable: none, short: none}}
  - {match: ["*alecthomas/kingpin*.FlagClause.Default"], new: {fallback: arg0}, sets: {recv.first.fallback: arg0}}
  - {match: ["*alecthomas/kingpin*.FlagClause.Short"], new: {short: arg0}, sets: {recv.first.short: arg0}}
  - {match: ["*alecthomas/kingpin*.FlagClause.{Envar,OverrideDefaultFromEnvar}"], new: {variable: arg0}, sets: {recv.first.variable: arg0}}
  - {match: ["*alecthomas/kingpin*.FlagClause.{Hidden,Required,PlaceHolder,Help,HintOptions}"], returns: recv}
  - &kingpin
    {match: ["*alecthomas/kingpin*.{parserMixin,FlagClause}.{String,Bool,Strings,Enum,Enums}Var"], does: flag, with: [outer(recv).flag, outer(recv).fallback || *arg0, arg0],
     short: outer(recv).short, variables: outer(recv).variable, appends: true, setsWhenParsed: true}
  - {<<: *kingpin, match: ["*alecthomas/kingpin*.{parserMixin,FlagClause}.{String,Bool,Strings,Enum,Enums}"], with: [outer(recv).flag, outer(recv).fallback]}
  - &command {match: ["*alecthomas/kingpin*.CmdClause.Command"], new: {command: recv.command + " " + arg0},
              does: remember, with: ['"program"', '"subcommands"', result.command]}
  - {<<: *command, match: ["*alecthomas/kingpin*.Command"], new: {command: arg0}}
  - {match: ["*alecthomas/kingpin*.CmdClause.FullCommand"], returns: recv.command}
  - {match: ["*alecthomas/kingpin*.CmdClause.{Default,Alias}"], returns: recv, does: remember, with: ['"program"', '"unnamed"', recv.command]}
  - {match: ["*alecthomas/kingpin*.MustParse"], returns: arg0}
  - {match: ["*alecthomas/kingpin*.Parse"], does: parse-flags, with: [arg0], setsWhenParsed: true}

  # urfave/cli. Its flags are structs, which the analyser reads itself.
  - {match: ["*urfave/cli*.{App,Command}.{Run,RunContext,RunAndExitOnError}"], does: call-once, with: [recv], setsWhenParsed: true}
  - {match: ["*urfave/cli*.NewApp"], new: {Name: unknown}}
  - {match: ["*urfave/cli*.EnvVars"], new: {variables: each(arg0)}}
  - {match: ["*urfave/cli*.{Context,Command}.{,Global}{String,Bool,StringSlice}"], does: flag-value, with: [arg0]}
  - {match: ["*urfave/cli*.{Context,Command}.{,Global}Set"], does: set-flag, with: [unknown]}

  # kong.
  - {match: ["github.com/alecthomas/kong.{Parse,New,Must}"], does: grammar, with: [arg0]}
  - {match: [github.com/alecthomas/kong.Kong.Parse], does: parse-flags, with: [arg0]}
  - {match: ["github.com/alecthomas/kong.Context.Run{,Node}"], does: run-grammar}
  - {match: [github.com/alecthomas/kong.Context.Command], returns: configured}
  - {match: ["github.com/alecthomas/kong.{DefaultEnvars,Configuration,Resolvers,FlagNamer,KindMapper,IgnoreFields,Context.AddResolver}"], does: set-flag, with: [unknown]}

  # viper.
  - {match: [github.com/spf13/viper.New], new: {viper: "true"}}
  - {match: [strings.NewReplacer], new: {pairs: arg0}}
  - {match: ["github.com/spf13/viper.{,Viper.}Get{String,Bool}"], does: viper-value, with: [arg0]}
  - {match: ["github.com/spf13/viper.{,Viper.}Set"], does: remember, with: ['"viper-set"', arg0, arg1]}
  - {match: ["github.com/spf13/viper.{,Viper.}SetDefault"], does: remember, with: ['"viper-default"', arg0, arg1]}
  - {match: ["github.com/spf13/viper.{,Viper.}BindPFlag"], does: remember, with: ['"viper-flag"', arg0, arg1.Value]}
  - {match: ["github.com/spf13/viper.{,Viper.}{,Must}BindEnv"], does: viper-variables, with: [arg0]}
  - {match: ["github.com/spf13/viper.{,Viper.}BindPFlags"], does: remember, with: ['"viper"', '"flags"', '"true"']}
  - {match: ["github.com/spf13/viper.{,Viper.}AutomaticEnv"], does: remember, with: ['"viper"', '"automatic"', '"true"']}
  - {match: ["github.com/spf13/viper.{,Viper.}SetEnvPrefix"], does: remember, with: ['"viper"', '"prefix"', arg0]}
  - {match: ["github.com/spf13/viper.{,Viper.}SetEnvKeyReplacer"], does: remember, with: ['"viper"', '"replacer"', arg0.pairs || unknown]}
  - {match: ["github.com/spf13/viper.{,Viper.}AllowEmptyEnv"], does: remember, with: ['"viper"', '"empty"', '"true"']}
  - {match: ["github.com/spf13/viper.{,Viper.}{Read,Merge,Watch}*Config*"], does: remember, with: ['"viper"', '"file"', '"true"']}
  - {match: ["github.com/spf13/viper.{,Viper.}{RegisterAlias,BindFlagValue*,Sub,NewWithOptions,Reset}"], does: remember, with: ['"viper"', '"alias"', '"true"']}

  - {match: [github.com/kelseyhightower/envconfig.*Process], does: envconfig, with: [arg0, arg1]}
