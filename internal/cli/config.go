package cli

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"leastwise/internal/answer"
	"leastwise/internal/config"
)

// configFlags choose the configuration file, whose settings are the defaults for flags that were not given.
type configFlags struct {
	path string
	none bool
}

// useConfig makes every command that reads RBAC or source read the configuration file first.
func useConfig(inv *invocation, commands []*cobra.Command) {
	for _, cmd := range commands {
		if cmd.Flags().Lookup("install-namespace") == nil && cmd.Flags().Lookup("source") == nil {
			continue
		}
		f := &configFlags{}
		cmd.Flags().StringVar(&f.path, "config", "", "the configuration `FILE` (default: "+config.FileName+" in this folder, if there is one)")
		cmd.Flags().BoolVar(&f.none, "no-config", false, "ignore "+config.FileName)
		cmd.MarkFlagsMutuallyExclusive("config", "no-config")
		cmd.PreRunE = func(cmd *cobra.Command, args []string) error { return f.apply(inv, cmd, args) }
	}
}

func (f *configFlags) apply(inv *invocation, cmd *cobra.Command, args []string) error {
	if f.none || cmd.Flags().Changed("query") {
		return nil
	}
	path := f.path
	if path == "" {
		path = config.FileName
	}
	file, err := config.Read(path)
	if errors.Is(err, fs.ErrNotExist) && f.path == "" {
		return nil
	} else if err != nil {
		return err
	}
	inv.config = *file

	given := func(names ...string) bool { return slices.ContainsFunc(names, cmd.Flags().Changed) }
	settings := map[string][]string{"models": file.Models, "operators": file.Operators, "fail-on": {file.FailOn}}
	settings["members"], settings["members-user-prefix"], settings["members-group-prefix"] = file.Members, []string{file.MembersUserPrefix}, []string{file.MembersGroupPrefix}
	inputs := file.Inputs
	// The inputs, their rendering options and their evidence belong together. If the command line names
	// another input, none of them is used.
	hasInputs := len(inputs.Files)+len(inputs.Kustomizations) > 0
	wantsCluster := !given("live") && given("kubeconfig", "context", "contexts", "cluster", "server") || slices.Contains(args, answer.Me) || cmd.GroupID == groupCluster
	if !hasInputs || !given("filename", "kustomize") && !wantsCluster {
		settings["filename"], settings["kustomize"] = inputs.Files, inputs.Kustomizations
		settings["values"], settings["set"], settings["release"] = inputs.Values, inputs.Set, []string{inputs.Release}
		settings["exclude"], settings["charts"] = inputs.Exclude, inputs.Charts
		settings["cloud"] = inputs.Cloud
		settings["repository"], settings["destination"] = inputs.Repositories, []string{inputs.Destination}
		settings["install-namespace"], settings["kube-version"] = []string{inputs.InstallNamespace}, []string{inputs.KubeVersion}
		if !given("source", "audit-log", "needs", "applies") {
			settings["source"], settings["audit-log"], settings["needs"] = file.SourceArguments(), file.AuditLogs, file.Needs
			settings["applies"] = file.Applies
			// What was accepted for these programs says nothing of others.
			settings["assume"] = file.Assume
		}
		if hasInputs && cmd.Flags().Lookup("filename") != nil {
			inv.tell("reading the inputs listed in " + path)
		}
	}
	return setUnlessGiven(cmd, settings)
}

// fromConfig annotates a flag whose value is the configuration's.
const fromConfig = "leastwise/from-config"

func setUnlessGiven(cmd *cobra.Command, settings map[string][]string) error {
	for name, values := range settings {
		if flag := cmd.Flags().Lookup(name); flag == nil || flag.Changed || flag.Annotations[notFromConfig] != nil {
			continue
		}
		for _, value := range values {
			if value == "" {
				continue
			}
			if err := cmd.Flags().Set(name, value); err != nil {
				return err
			}
			_ = cmd.Flags().SetAnnotation(name, fromConfig, []string{"true"}) // The flag exists.
		}
	}
	return nil
}
