package cli

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"leastwise/internal/answer"
	"leastwise/internal/diag"
	"leastwise/internal/load/members"
	"leastwise/internal/needs/evidence"
	"leastwise/internal/textfile"
)

// notFromConfig annotates a flag for which the configuration's key is not a default.
const notFromConfig = "leastwise/not-from-config"

// memberFlags say who is in which group.
type memberFlags struct {
	files                   []string
	userPrefix, groupPrefix string
	// logs are set only by the commands that take no other evidence.
	logs evidence.Sources
}

func (f *memberFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.files, "members", nil, "who is in which group, as `[GROUP=]FILE` in CSV, YAML or JSON (repeatable)")
	flags.StringVar(&f.userPrefix, "members-user-prefix", "", "the `PREFIX` that the API server adds to the users of --members, such as oidc:")
	flags.StringVar(&f.groupPrefix, "members-group-prefix", "", "the `PREFIX` that the API server adds to the groups of --members, such as oidc:")
}

// registerLogs adds the flags that name logs, for a command that takes no other evidence.
func (f *memberFlags) registerLogs(cmd *cobra.Command, purpose string) {
	cmd.Flags().StringArrayVar(&f.logs.Logs, "audit-log", nil, "the `PATH` of an audit log, which shows "+purpose+" (repeatable)")
	cmd.Flags().StringArrayVar(&f.logs.Saved, "needs", nil, "a `FILE` that needs -o json saved from an audit log (repeatable)")
}

// registerQueryLogs is registerLogs for a quick question, which must not wait for a project's logs unless it is told to.
func (f *memberFlags) registerQueryLogs(cmd *cobra.Command, purpose string) {
	f.registerLogs(cmd, purpose)
	for _, name := range []string{"audit-log", "needs"} {
		_ = cmd.Flags().SetAnnotation(name, notFromConfig, []string{"true"}) // The flag exists.
	}
}

// parse finds the faults in the files, so call it before any slow work.
func (f *memberFlags) parse(manifests []string) (answer.MemberFiles, error) {
	parsed := answer.MemberFiles{UserPrefix: f.userPrefix, GroupPrefix: f.groupPrefix}
	if logs := slices.Concat(f.logs.Logs, f.logs.Saved); slices.Contains(logs, textfile.StdinPath) &&
		len(slices.DeleteFunc(append(logs, manifests...), func(path string) bool { return path != textfile.StdinPath })) > 1 {
		return parsed, diag.Usagef("standard input can be read only once")
	}
	for _, value := range f.files {
		group, path := cutGroup(value)
		if path == textfile.StdinPath {
			return parsed, diag.Usagef("--members cannot read standard input").WithRemedy("name a file")
		}
		text, err := readTable(path)
		if err != nil {
			return parsed, err
		}
		file, err := members.Parse(path, group, text)
		if err != nil {
			return parsed, err
		}
		parsed.Files = append(parsed.Files, file)
	}
	return parsed, nil
}

// cutGroup reads [GROUP=]FILE. Both may hold an "=", so the file is what exists.
func cutGroup(value string) (group, path string) {
	for start := 0; ; {
		if _, err := os.Stat(value[start:]); err == nil {
			return value[:max(start-1, 0)], value[start:]
		}
		next := strings.IndexByte(value[start:], '=')
		if next < 0 {
			return value[:max(start-1, 0)], value[start:]
		}
		start += next + 1
	}
}

func (f *memberFlags) add(ctx context.Context, inv *invocation, in *answer.Input, files answer.MemberFiles) error {
	if err := in.AddMembers(files); err != nil {
		return err
	}
	inv.read.Evidence = withNames(inv.read.Evidence, f.logs.Logs, f.logs.Saved)
	return in.LearnMembers(ctx, f.logs)
}
